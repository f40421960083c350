package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// workflowCommand is what the runners look for in a line.
var workflowCommand = regexp.MustCompile(`(^|[\r\n])[\pZ\t\v\f\x{85}]*::[^\r\n]*::|##(vso)?\[`)

func TestGuardLetsNoCommandThroughHoweverItIsWritten(t *testing.T) {
	piece := rapid.SampledFrom([]string{":", "::", "#", "##", "[", "vso", "error", " ", "\u00a0", "\n", "\r", `\`})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 20).Draw(t, "pieces"), "")
		size := rapid.IntRange(1, 40).Draw(t, "size")
		guarded := func(format string, in []byte) []byte {
			var out bytes.Buffer
			g := &guard{to: &out, format: format}
			for ; len(in) > 0; in = in[min(size, len(in)):] {
				_, _ = g.Write(in[:min(size, len(in))])
			}
			if workflowCommand.Match(out.Bytes()) {
				t.Fatalf("%s: %q", format, &out)
			}
			return out.Bytes()
		}
		if out := guarded("text", []byte(text)); strings.ReplaceAll(string(out), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("more than a space was added: %q", out)
		}
		guarded("html", []byte(text))
		quoted, _ := json.Marshal(text)
		var back string
		if err := json.Unmarshal(guarded("json", quoted), &back); err != nil || back != text {
			t.Fatalf("JSON gives back %q, %v", back, err)
		}
	})
}

func TestNoCommandPrintsAWorkflowCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "::warning::a##[group].log"
	hostile := strings.Repeat("##[error]x ", 8) + "\n::error::x\n  ::add-mask::y"
	message, _ := json.Marshal(hostile)
	log := `{"level":"error","error_class":"::error::","message":` + string(message) + "}\n{\"cut\n" + "main.go:1:1: " + hostile + "\n"
	if err := os.WriteFile(name, []byte(log), 0o600); err != nil {
		t.Skip("no such file name here:", err)
	}
	for _, command := range []string{
		"scan --explain", "scan --json", "scan --format markdown", "scan --format html", "show", "show --json", "verify -", "verify --json -",
		"narrate --llm-cmd cat", "build --exit-code 1", "build --exit-code 1 --json", "build --exit-code 1 --format markdown",
	} {
		var out, errs bytes.Buffer
		status := run(t.Context(), append(strings.Fields(command), name), streams{strings.NewReader("All is well."), &out, &errs})
		if status > exitFinding || workflowCommand.Match(out.Bytes()) || workflowCommand.Match(errs.Bytes()) {
			t.Errorf("%s: exit status %d\n%.2000s%s", command, status, &out, &errs)
		}
		if first, _, _ := bytes.Cut(out.Bytes(), []byte("\n")); strings.Contains(command, "--json") && !json.Valid(first) {
			t.Errorf("%s: not JSON: %s", command, first)
		}
	}
	var out bytes.Buffer
	run(t.Context(), []string{"build", "--exit-code", "1", "--format", "github", name}, streams{nil, &out, io.Discard})
	if !strings.HasPrefix(out.String(), "::") {
		t.Errorf("--format github is disarmed: %s", &out)
	}
}

func TestABudgetHoldsAfterTheGuard(t *testing.T) {
	var out bytes.Buffer
	err := streams{out: &guard{to: &out, format: "json"}}.writeWithin(300, func(w io.Writer, budget int) error {
		_, err := io.WriteString(w, strings.Repeat("##[", budget/3))
		return err
	})
	if err != nil || out.Len() > 300 || out.Len() < 250 {
		t.Errorf("%d bytes, %v", out.Len(), err)
	}
}
