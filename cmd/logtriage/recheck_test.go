package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bytedance/sonic"
)

// faultyBuild builds the command with a fast path that drops the first letter of one class.
func faultyBuild(t *testing.T) (program string) {
	t.Helper()
	const sound, faulty = "p.Class = stack.Short(class)", `p.Class = stack.Short(class); if string(class) == "PlantedError" { p.Class = class[1:] }`
	original, _ := filepath.Abs("../../ingest/internal/parse/usual.go")
	code, err := os.ReadFile(original)
	if err != nil || !bytes.Contains(code, []byte(sound)) {
		t.Fatalf("nowhere to plant the fault in %s: %v", original, err)
	}
	dir := t.TempDir()
	planted, overlay, program := filepath.Join(dir, "usual.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "faulty.exe")
	replacement, _ := sonic.Marshal(map[string]any{"Replace": map[string]string{original: planted}})
	for path, content := range map[string][]byte{planted: bytes.Replace(code, []byte(sound), []byte(faulty), 1), overlay: replacement} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-pgo=off", "-overlay", overlay, "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

func TestEachKindOfSecondReadCatchesAFaultInTheFastPath(t *testing.T) {
	const lines = 5000
	logWith := func(from, to int) (log []byte) {
		for i := range lines {
			class := "OrdinaryError"
			if i >= from && i < to {
				class = "PlantedError"
			}
			log = fmt.Appendf(log, `{"ts":%d,"level":"error","error_class":%q,"message":"failed"}`+"\n", 1773100800+i, class)
		}
		return log
	}
	program := faultyBuild(t)
	for name, c := range map[string]struct {
		log           []byte
		flag          string
		status        int
		says, summary string
	}{
		"no fault, in part":  {logWith(0, 0), "--verify=false", exitOK, "", `"rechecked":0.02,"complete":true,"verified":false}`},
		"no fault, in full":  {logWith(0, 0), "--verify", exitOK, "", `},"complete":true,"verified":true}`},
		"one record in full": {logWith(100, 101), "--verify", exitFinding, "missing class PlantedError", `},"complete":true,"verified":false}`},
		"the end, unasked":   {logWith(lines*4/5, lines), "--json", exitFinding, "differently", `},"complete":true,"verified":false}`},
	} {
		t.Run(name, func(t *testing.T) {
			var out, warnings strings.Builder
			cmd := exec.CommandContext(t.Context(), program, "--json", "--workers", "1", "--chunk-size", "1000", c.flag)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.log), &out, &warnings
			if status := exitStatus(cmd.Run()); status != c.status || !strings.Contains(warnings.String(), c.says) || !strings.Contains(out.String(), c.summary) {
				t.Errorf("want exit status %d, %q and %s; got %d:\n%s%s", c.status, c.says, c.summary, status, &warnings, &out)
			}
		})
	}
}
