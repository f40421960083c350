package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	stockLog   = "--- FAIL: TestLeft (0.00s)\n    stock_test.go:7: got 2, want 1; password=hunter2\nFAIL\nFAIL\texample.com/inv/stock\t0.1s\n"
	stockPatch = "--- a/stock/stock.go\n+++ b/stock/stock.go\n@@ -3 +3 @@\n-func Left() int { return 1 }\n+func Left() int { return 2 }\n"
)

func TestBuildRunsARealGoTest(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":         "module example.com/inv\n\ngo 1.22\n",
		"change.diff":    stockPatch,
		"stock/stock.go": "package stock\n\nfunc Left() int { return 2 }\n",
		"stock/stock_test.go": "package stock\n\nimport \"testing\"\n\nfunc TestLeft(t *testing.T) {\n" +
			"\tif got := Left(); got != 1 {\n\t\tt.Errorf(\"got %d, want 1\", got)\n\t}\n}\n",
	} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, errs bytes.Buffer
	args := []string{"build", "--json", "--workspace", dir, "--patch", filepath.Join(dir, "change.diff"), "--artifacts", t.TempDir()}
	status := run(t.Context(), append(args, "--", "go", "test", "-vet=off", "./..."), streams{nil, &out, &errs})
	for _, want := range []string{
		`"verdict":"FAIL_PATCH_RELATED"`, `"kind":"TEST_ASSERTION_FAILURE"`, `"expected":"1","actual":"2"`,
		`"location":{"file":"stock/stock_test.go","line":7,"packageName":"example.com/inv/stock","testName":"TestLeft"}`,
		`"reproductionCommand":["go","test","-vet=off","./..."]`,
	} {
		if status != 1 || !strings.Contains(out.String(), want) {
			t.Fatalf("exit status %d; want 1 and %s in\n%s%s", status, want, &out, &errs)
		}
	}
}

func TestMCPBuild(t *testing.T) {
	a := newAgent(t)
	a.write("build.log", stockLog)
	a.write("change.diff", stockPatch)
	a.write("passed.log", "ok  \texample.com/inv/stock\t0.1s\n")
	packet := a.call("build", toolArgs{"log": "build.log", "exit-code": 1, "patch": "change.diff", "profile": "unit", "command": "touch ran"})
	if !strings.Contains(packet, `"verdict":"FAIL_PATCH_RELATED"`) || !strings.Contains(packet, `"verifierProfileId":"unit"`) {
		t.Fatal(packet)
	}
	for _, dir := range []string{a.root, a.outside} {
		if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
			t.Error("the command was run")
		}
	}
	a.write("last.json", packet)
	a.expect("build", toolArgs{"log": "passed.log", "exit-code": 0, "previous": "last.json", "format": "text"}, "PASS", "1 fixed")
	a.expect("build", toolArgs{"log": "build.log", "baseline": "build.log", "workspace": "/elsewhere"}, "FAIL_BASELINE_EXISTING")
	a.expect("build", toolArgs{"log": "build.log", "rerun": []string{"passed.log"}}, `"flakyCandidates":[{"test":"TestLeft"`)

	a.expect("build", toolArgs{}, "error: ", "log is required")
	a.expect("build", toolArgs{"log": "build.log", "budget": 10}, "error: ", "too small")
	for _, name := range []string{"base", "llm-cmd", "artifacts"} {
		a.expect("build", toolArgs{"log": "build.log", name: "x"}, "error: ", "unknown argument")
	}
	for _, name := range []string{"log", "patch", "baseline", "rerun", "flaky", "previous"} {
		args := toolArgs{"log": "build.log"}
		args[name] = filepath.Join(a.outside, "hidden.jsonl")
		a.expect("build", args, "error: ", "outside the server's roots")
	}
}
