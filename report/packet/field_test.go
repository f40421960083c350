package packet

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/severity/blame"
)

func fieldFile(t *testing.T, name string) *bytes.Reader {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../testdata/field/builds", name))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.NewReader(data)
}

func TestLogsFromTheField(t *testing.T) {
	const (
		cargoLeft = "INCONCLUSIVE TEST_ASSERTION_FAILURE b/src/lib.rs:8 zleft, 1 in all; cargo test -p b --lib zleft"
		noNewline = "INCONCLUSIVE TEST_ASSERTION_FAILURE stock/s_test.go:4 TestNoNewline, 1 in all; go test -count=1 -run ^TestNoNewline$"
	)
	for _, c := range []struct{ log, patch, want string }{
		{"gh-caret-cargo", "", "INCONCLUSIVE COMPILE_ERROR src/lib.rs:2 "},
		{"gh-caret-pytest", "", "INCONCLUSIVE TEST_ASSERTION_FAILURE tests/test_a.py:5 "},
		{"pytest-conftest", "conftest", "FAIL_PATCH_RELATED DEPENDENCY_RESOLUTION_ERROR cf/conftest.py:1 "},
		{"python-filenotfound", "", "INCONCLUSIVE "},
		{"java-filenotfound", "", "INCONCLUSIVE "},
		{"gha-eslint-warning", "eslint", "FAIL_PATCH_RELATED LINT_ERROR src/b.js:2 "},
		{"gha-nested-group", "", "INCONCLUSIVE TEST_ASSERTION_FAILURE stock/stock_test.go:30 TestLeft,"},
		{"go-NoNewline", "", noNewline},
		{"go-NoNewline-json", "", noNewline},
		{"cgo-warning", "", "INCONCLUSIVE COMPILE_ERROR plan/plan.go:14 , 1 in all"},
		{"cargo-show-output", "", cargoLeft},
		{"cargo-nocapture", "", cargoLeft},
		{"pytest-xfail", "", "INCONCLUSIVE TEST_RUNTIME_ERROR tests/test_b.py:6 test_real, 1 in all"},
		{"jest-coverage", "", "FAIL_POLICY "},
		{"gcc-space", "gcc-space", "FAIL_PATCH_RELATED COMPILE_ERROR my dir/b c.c:20 "},
		{"cargo-workspace", "", "; cargo test -p b --lib left"},
		{"go-benchmark", "", "; go test -count=1 -run ^$ -bench ^BenchmarkA$ example.com/inv/bench"},
		{"pytest-inherited", "", "; pytest tests/test_k.py::TestK::test_inh"},
	} {
		opts := buildlog.Options{ExitCode: new(1), Workspace: "/src/inv"}
		if c.patch != "" {
			var err error
			if opts.Patch, err = buildlog.ReadPatch(fieldFile(t, c.patch+".diff")); err != nil {
				t.Fatal(err)
			}
		}
		log, err := buildlog.Read(t.Context(), fieldFile(t, c.log+".log"), opts)
		if err != nil {
			t.Fatal(err)
		}
		doc := New(blame.Assess(log, blame.Evidence{Patch: opts.Patch}), Options{}).doc
		d := doc.Diagnostics[0]
		got := fmt.Sprintf("%s %s %s %s, %d in all; %s", doc.Verdict, d.Kind, d.Location, d.Location.Test, doc.Metrics.Found, strings.Join(doc.Command, " "))
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.log, got, c.want)
		}
	}
}

func TestAnUnfinishedLogDoesNotPass(t *testing.T) {
	for _, name := range []string{"unfinished-cp.log", "unfinished-cut.log", "unfinished-rspec.log"} {
		if log, err := buildlog.Read(t.Context(), fieldFile(t, name), buildlog.Options{}); err != nil || log.Passed {
			t.Errorf("%s: %+v, %v", name, log, err)
		}
	}
}

func TestEachCandidateIsAmongGitHubsTenAnnotations(t *testing.T) {
	var text strings.Builder
	for i := range maxCandidates * maxRepresentatives {
		fmt.Fprintf(&text, "f%d.c:%d:1: error: no\n", i/maxRepresentatives, i+1)
	}
	out := render(t, packetOf(t, text.String(), 1, Options{}), GitHub)
	for i := range maxCandidates {
		if strings.Count(out, "::error ") > maxAnnotations || !strings.Contains(out, fmt.Sprintf("::error file=f%d.c,", i)) {
			t.Fatal(out)
		}
	}
}

func TestTheFocusedCommandKeepsWhatMakesTheTestExist(t *testing.T) {
	for _, c := range []struct {
		given, want string
		d           buildlog.Diagnostic
	}{
		{"go test -v -tags slow ./...", "go test -count=1 -tags slow -run ^TestA$ inv", buildlog.Diagnostic{Tool: "go test", Package: "inv", Test: "TestA"}},
		{"cargo test --workspace --features=db -- --ignored", "cargo test --workspace --features=db a -- --include-ignored", buildlog.Diagnostic{Tool: "cargo test", Test: "a"}},
		{"mvn -Pslow test", "mvn test -Dtest=ATest -Dsurefire.failIfNoSpecifiedTests=false -Pslow", buildlog.Diagnostic{Tool: "surefire", Suite: "ATest"}},
		{"", "python3 -m unittest t.ATest", buildlog.Diagnostic{Tool: "unittest", Test: "t.ATest.setUpClass"}},
		{"", "", buildlog.Diagnostic{Tool: "cargo test", Test: "a", Target: "--config x"}},
		{"", "", buildlog.Diagnostic{Tool: "node --test", Suite: "lib/helper.js"}},
	} {
		if got := strings.Join(focusedCommand(&c.d, strings.Fields(c.given)), " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAPacketFromTheFirstReleaseStillMatches(t *testing.T) {
	previous, err := ReadPrevious(fieldFile(t, "go-benchmark.v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	log, err := buildlog.Read(t.Context(), fieldFile(t, "go-benchmark.log"), buildlog.Options{ExitCode: new(1)})
	if err != nil {
		t.Fatal(err)
	}
	if got := New(blame.Assess(log, blame.Evidence{}), Options{Previous: previous}).doc.Progress.String(); got != "0 fixed, 1 remaining, 0 new" {
		t.Error(got)
	}
}
