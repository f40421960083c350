package blame

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

const passed = "ok  \texample.com/inv/stock\t0.1s\n"

// goTest is a failure on line 30 of the package's test file.
func goTest(pkg, name, message string) string {
	return fmt.Sprintf("--- FAIL: %s (0.00s)\n    %s_test.go:30: %s\nFAIL\nFAIL\texample.com/inv/%[2]s\t0.1s\n", name, pkg, message)
}

// change is a patch of one hunk at line 10.
func change(file string, lines ...string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -10,9 +10,9 @@\n%s\n", file, strings.Join(lines, "\n"))
}

var (
	stockPatch = change("stock/stock.go", " func Left() int {", "-\treturn 1", "+\treturn 2")
	docsPatch  = change("README.md", "-a", "+b")
	stockFails = goTest("stock", "TestLeft", "got 2, want 1")
	mailFails  = goTest("mail", "TestSend", "got 2, want 1")
)

const (
	noMoney = "[ERROR] Failed to execute goal on project inv: Could not resolve dependencies for project io.inv:inv:jar:1: " +
		"Could not find artifact org.acme:money:jar:9.9 in central -> [Help 1]\n"
	banned = "[ERROR] Rule 0: org.apache.maven.enforcer.rules.dependency.BannedDependencies failed with message:\n" +
		"[ERROR]    org.acme:money:jar:9.9 <--- banned via the exclude/include list\n"
)

func bump(artifact string) string {
	return change("pom.xml", " <artifactId>"+artifact+"</artifactId>", "-<version>1.0</version>", "+<version>9.9</version>")
}

type build struct {
	log, patch, baseline, rerun string
	status                      int // 1 if 0
	flaky                       []string
	tree                        fstest.MapFS
}

func (b build) assess(t *testing.T) *Assessment {
	t.Helper()
	evidence := Evidence{Flaky: b.flaky}
	if b.tree != nil {
		evidence.Tree = b.tree
	}
	if b.patch != "" {
		var err error
		if evidence.Patch, err = buildlog.ReadPatch(strings.NewReader(b.patch)); err != nil {
			t.Fatal(err)
		}
	}
	read := func(text string, status *int) *buildlog.Log {
		log, err := buildlog.Read(t.Context(), strings.NewReader(text), buildlog.Options{ExitCode: status, Patch: evidence.Patch})
		if err != nil {
			t.Fatal(err)
		}
		return log
	}
	if b.baseline != "" {
		evidence.Baseline = read(b.baseline, nil)
	}
	if b.rerun != "" {
		evidence.Reruns = append(evidence.Reruns, read(b.rerun, nil))
	}
	return Assess(read(b.log, new(cmp.Or(b.status, 1))), evidence)
}

func TestVerdictAndCorrelation(t *testing.T) {
	importsStock := fstest.MapFS{"mail/mail.go": {Data: []byte("package mail\n\nimport \"example.com/inv/stock\"\n")}}
	for name, tc := range map[string]struct {
		build
		verdict     Verdict
		correlation Correlation
	}{
		"no evidence":                    {build{log: "bye\n", patch: stockPatch, baseline: passed}, Inconclusive, Unknown},
		"no patch":                       {build{log: stockFails}, Inconclusive, Unknown},
		"no patch, but a clean baseline": {build{log: stockFails, baseline: passed}, FailPatchRelated, Unknown},
		"an empty patch":                 {build{log: stockFails, patch: "\n", baseline: passed}, Inconclusive, Unknown},
		"on a changed line":              {build{log: "stock/stock.go:11:2: missing return\n", patch: stockPatch}, FailPatchRelated, NearChangedHunk},
		"in a changed file":              {build{log: "stock/stock.go:99:2: missing return\n", patch: stockPatch}, FailPatchRelated, InChangedFile},
		"a removed symbol": {
			build{log: "mail/mail.go:3:2: undefined: stock.Right\n", patch: change("stock/stock.go", "-func Right() {}")}, FailPatchRelated, DownstreamCallsite,
		},
		"a symbol missed at run time": {
			build{log: "FAILED inv/mail_check.py::test_a - NameError: name 'right' is not defined\n", patch: change("inv/stock.py", "-def right():")},
			FailPatchRelated, DownstreamCallsite,
		},
		"a removed package": {
			build{log: "mail/mail.go:3:2: no required module provides package example.com/inv/stock; to add it:\n", patch: change("stock/stock.go", "-package stock")},
			FailPatchRelated, DownstreamCallsite,
		},
		"a test of the changed package":    {build{log: stockFails, patch: stockPatch}, FailPatchRelated, DownstreamCallsite},
		"a test that imports it":           {build{log: mailFails, patch: stockPatch, tree: importsStock}, FailPatchRelated, DownstreamCallsite},
		"a test of another package":        {build{log: mailFails, patch: stockPatch}, Inconclusive, Unknown},
		"a patch of docs":                  {build{log: stockFails, patch: docsPatch}, Inconclusive, Unknown},
		"an unlinked test that was late":   {build{log: goTest("mail", "TestSend", "timed out"), patch: stockPatch, baseline: passed}, Inconclusive, Unknown},
		"changed settings":                 {build{log: "a.ts(1,1): error TS7006: no\n", patch: change("tsconfig.json", `+"strict": true`)}, FailPatchRelated, ManifestRelated},
		"an old test failure":              {build{log: stockFails, patch: stockPatch, baseline: strings.Replace(stockFails, ":30", ":21", 1)}, FailBaseline, BaselineMatch},
		"an old error on a shifted line":   {build{log: "stock/stock.go:11:2: missing return\n", patch: stockPatch, baseline: "stock/stock.go:9:2: missing return\n"}, FailBaseline, BaselineMatch},
		"a namesake in another package":    {build{log: stockFails, patch: stockPatch, baseline: goTest("mail", "TestLeft", "got 2, want 1")}, FailPatchRelated, DownstreamCallsite},
		"a baseline that never compiled":   {build{log: mailFails, patch: stockPatch, baseline: "mail/mail.go:3:2: missing return\n"}, Inconclusive, Unknown},
		"the dependency that it changed":   {build{log: noMoney, patch: bump("money")}, FailPatchRelated, ManifestRelated},
		"another dependency":               {build{log: noMoney, patch: bump("money-extras")}, FailInfrastructure, Unknown},
		"an old dependency failure":        {build{log: noMoney, patch: stockPatch, baseline: noMoney}, FailBaseline, BaselineMatch},
		"a new import":                     {build{log: "a.ts\nModule not found: Can't resolve 'money'\n", patch: change("b.ts", `+import m from "money"`)}, FailPatchRelated, NearChangedHunk},
		"a registry that is down":          {build{log: "npm error code E503\n", patch: change("package.json", `+"money": "9.9"`)}, FailInfrastructure, Unknown},
		"a banned dependency":              {build{log: banned, patch: bump("money")}, FailPolicy, ManifestRelated},
		"a coverage gate":                  {build{log: "FAIL Required test coverage of 80% not reached.\n"}, FailPolicy, Unknown},
		"killed":                           {build{log: passed, status: 137, patch: stockPatch}, FailInfrastructure, Unknown},
		"stopped":                          {build{log: passed, status: 124, patch: stockPatch, baseline: passed}, Inconclusive, Unknown},
		"stopped while it was downloading": {build{log: "go: downloading example.com/money v1.0.0\n", status: 124, patch: stockPatch}, FailInfrastructure, Unknown},
	} {
		a := tc.assess(t)
		if lead := a.Candidates[0].Errors[0]; a.Verdict != tc.verdict || lead.Correlation != tc.correlation {
			t.Errorf("%s: %s and %s (%s), want %s and %s", name, a.Verdict, lead.Correlation, lead.Reason, tc.verdict, tc.correlation)
		}
	}
}

func TestRanking(t *testing.T) {
	const oldError, newError = "stock/stock.go:90:2: missing return\n", "stock/stock.go:11:2: missing return\n"
	for name, tc := range map[string]struct {
		build
		lines []int // of the log, at which the candidates start
	}{
		"a new failure before an old one":      {build{log: mailFails + stockFails, patch: stockPatch, baseline: mailFails}, []int{5, 1}},
		"one more of an old error":             {build{log: oldError + newError, patch: stockPatch, baseline: oldError}, []int{2, 1}},
		"the patch's before another":           {build{log: mailFails + stockFails, patch: stockPatch}, []int{5, 1}},
		"a real failure before a flaky one":    {build{log: mailFails + stockFails, flaky: []string{"TestSend"}}, []int{5, 1}},
		"a compile error before a failed test": {build{log: mailFails + newError}, []int{5, 1}},
		"else the earliest":                    {build{log: mailFails + stockFails}, []int{1, 5}},
		"never a wrapper": {
			build{log: "make: *** [a] Error 1\nnpm ERR! code ELIFECYCLE\nBUILD FAILED\n" + newError}, []int{4},
		},
	} {
		var got []int
		for _, c := range tc.assess(t).Candidates {
			first, _ := c.Errors[0].Lines()
			got = append(got, first)
		}
		if fmt.Sprint(got) != fmt.Sprint(tc.lines) {
			t.Errorf("%s: candidates at lines %v, want %v", name, got, tc.lines)
		}
	}
}

func TestFlakyTests(t *testing.T) {
	late := goTest("mail", "TestSend/to_all", "no reply after 50ms")
	for name, tc := range map[string]struct {
		build
		verdict Verdict
		reasons string
	}{
		"passes on a rerun":        {build{log: late, patch: stockPatch, rerun: passed}, Inconclusive, "it passed on rerun 1; its name or message has signs of timing"},
		"passes as another fails":  {build{log: mailFails, rerun: stockFails}, Inconclusive, "it passed on rerun 1"},
		"fails again":              {build{log: mailFails, baseline: passed, rerun: mailFails}, FailPatchRelated, ""},
		"did not run again":        {build{log: mailFails, baseline: passed, rerun: "a.go:1:1: missing return\n"}, FailPatchRelated, ""},
		"listed":                   {build{log: mailFails, baseline: passed, flaky: []string{"TestSend"}}, Inconclusive, "it is on the list of flaky tests"},
		"listed by a pattern":      {build{log: mailFails, flaky: []string{"inv/mail.*"}}, Inconclusive, "it is on the list of flaky tests"},
		"a part of a name is none": {build{log: mailFails, baseline: passed, flaky: []string{"TestSe", "Send"}}, FailPatchRelated, ""},
		"related to the patch":     {build{log: stockFails, patch: stockPatch, rerun: passed, flaky: []string{"TestLeft"}}, FailPatchRelated, ""},
	} {
		a := tc.assess(t)
		var reasons []string
		for _, f := range a.Flaky {
			reasons = append(reasons, f.Reasons...)
		}
		if got := strings.Join(reasons, "; "); a.Verdict != tc.verdict || got != tc.reasons {
			t.Errorf("%s: %s because %q", name, a.Verdict, got)
		}
	}
}

func TestADependencyFailureIsPlacedInItsManifest(t *testing.T) {
	a := build{log: noMoney, patch: bump("money")}.assess(t)
	if e := a.Candidates[0].Errors[0]; e.File != "pom.xml" || e.Line != 11 || a.Log.Diagnostics[0].File != "" {
		t.Errorf("at %+v, and in the log at %+v", e.Place, a.Log.Diagnostics[0].Place)
	}
}
