package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

const (
	// maxRunning bounds the tests whose output is held until their result is known.
	maxRunning = 5000
	// maxPackages is plenty to tell a module's path from its packages'.
	maxPackages = 200
)

type goState struct {
	running   string // the test whose output follows, under -v
	said      goMessages
	pending   []*Finding // their package is named only when it ends
	header    string     // the last "# package" line
	vetting   bool       // that line was vet's
	listing   bool       // gofmt's list of files may follow
	started   int        // how many findings there were when running started
	startedAt int        // and its first line
	told      []string   // the packages in progress that have said why they fail; "" without -json
	crashing  *Finding   // a race report, which comes before its test's name
}

type goTest struct{ pkg, name string }

func goTestRules() []rule {
	return []rule{
		{[]string{"^=== RUN", "^=== CONT", "^=== NAME", "^--- PASS", "^--- SKIP"}, (*scan).goTestProgress},
		{[]string{"^--- FAIL: ", "^=== FAIL: "}, (*scan).goTestFailure},
		{[]string{"^ok  ", "^ok \t", "^ok\t", "^FAIL\t", "^FAIL  ", "^?   "}, (*scan).goPackageEnd},
		{[]string{".go:"}, (*scan).goTestOutput},
		{[]string{"--- FAIL: ", "--- PASS: ", "--- SKIP: ", "_test.go:"}, (*scan).goUnterminated},
	}
}

var goAppended = lazy(`--- (?:FAIL|PASS|SKIP): \S+ \([\d.]+s\)$| {4,}[\w.-]+_test\.go:\d+: .*`)

// goUnterminated reads a line of package testing's that follows a test's own
// output with no newline between them.
func (s *scan) goUnterminated(text string) int {
	if indent(s.raw(0)) > 0 || !contains(text, "--- ", "    ") {
		return 0
	}
	m := goAppended.find(text)
	if m == nil || m[0][0] == ' ' && s.goTestAt("").name == "" {
		return 0
	}
	s.window[s.at].Text = m[0]
	switch text = trim(m[0]); {
	case hasPrefix(text, "--- FAIL"):
		return s.goTestFailure(text)
	case hasPrefix(text, "--- "):
		return s.goTestProgress(text)
	}
	return s.goTestOutput(text)
}

// goTestAt identifies the named test, or the one that is printing the current line.
func (s *scan) goTestAt(name string) goTest {
	if event := s.window[s.at].Event; event != nil {
		return goTest{event.Package, cmp.Or(name, event.Test)}
	}
	return goTest{name: cmp.Or(name, s.golang.running)}
}

func (s *scan) goTestProgress(text string) int {
	g := &s.golang
	_, name, _ := strings.Cut(text[len("=== "):], " ")
	if text[0] == '=' {
		g.running, g.started, g.startedAt = trim(name), len(s.result.Findings), s.window[s.at].No
		return 1
	}
	name, _, _ = strings.Cut(name, " ")
	if g.running != "" && s.outcome.troubleAt > g.startedAt {
		s.outcome.troubleAt = 0
	}
	g.said.take(s.goTestAt(name))
	if name == g.running { // a test of a tool prints that tool's errors
		for _, f := range s.result.Findings[g.started:] {
			if f.Tool != "go test" && s.window[s.at].Event == nil {
				f.Standing = Warning
			}
		}
	}
	g.running = ""
	return 1
}

func (s *scan) goTestFailure(text string) int {
	g := &s.golang
	first, rest, _ := strings.Cut(text[len("--- FAIL: "):], " ")
	test := s.goTestAt(first)
	if second, _, more := strings.Cut(rest, " "); text[0] == '=' && more { // gotestsum names the package first
		test = goTest{first, second}
	}
	s.result.Failed, g.running = true, ""
	s.goTold()
	best, end := s.goFailureMessage(test)
	f := Finding{Kind: Assertion, Tool: "go test", Test: test.name, Message: "the test failed without a message"}
	f.Suite, _, _ = strings.Cut(test.name, "/")
	cited := s.span(0, 1)
	switch {
	case g.crashing != nil:
		g.crashing.Test, g.crashing.Suite, g.crashing = ownText(f.Test), ownText(f.Suite), nil
		return end
	case best.likeness < comparing && s.goSubtestFails(end, test.name):
		return end
	case hasPrefix(s.raw(s.goParents(end, test.name)), "panic: "):
		end = s.goParents(end, test.name)
		return end + s.goPanicAt(end, test)
	case s.raw(end) == "got:":
		end = s.goExample(&f, end)
		cited = s.span(0, end)
	case len(best.cited) > 0:
		if describeGoMessage(&f, best.cited); strings.HasPrefix(f.Message, "race detected") {
			return end
		}
		if cited = best.cited; cited[0].No > s.window[s.at].No && end <= maxCited {
			cited = s.span(0, end)
		}
	}
	f.Package = test.pkg
	s.keepGo(f, cited)
	return end
}

// goParents skips the failures of a subtest's parents, which -json puts after its own.
func (s *scan) goParents(from int, name string) int {
	return s.until(from, func(raw string) bool {
		parent, ok := strings.CutPrefix(raw, "--- FAIL: ")
		parent, _, _ = strings.Cut(parent, " ")
		return !ok || !strings.HasPrefix(name, parent+"/")
	})
}

// goExample reads the output that an example got and wanted, and returns its end.
func (s *scan) goExample(f *Finding, from int) int {
	end := s.until(from, isGoTestBoundary)
	want := min(end, s.until(from, func(raw string) bool { return hasPrefix(raw, "want:", "want (unordered):") }))
	f.Message = "got " + s.joined(from+1, want) + ", want " + s.joined(want+1, end)
	return end
}

func isGoTestBoundary(raw string) bool {
	return hasPrefix(raw, "FAIL", "PASS", "ok  ", "?   ", "exit status ", "=== ", "--- ", "panic: ")
}

// goTold notes that the current package has given a reason for its failure.
func (s *scan) goTold() {
	g := &s.golang
	if pkg := s.goTestAt("").pkg; !slices.Contains(g.told, pkg) && len(g.told) < maxPackages {
		g.told = append(g.told, strings.Clone(pkg))
	}
}

// goExit reports a test binary that ended before any test had failed, as after
// log.Fatal or os.Exit. Its last words are all there is to go by.
func (s *scan) goExit(pkg string) {
	last := -1
	if hasPrefix(s.raw(last), "exit status ") {
		last--
	}
	from := last + 1
	for from > -passageLines && s.has(from-1) && !isGoTestBoundary(s.raw(from-1)) {
		from--
	}
	f := Finding{Kind: Runtime, Tool: "go test", Code: "exit", Test: s.golang.running, Message: s.line(last)}
	if from > last {
		f.Message = s.raw(-1)
	}
	if IsExhaustion(f.Message) {
		f.Kind = Infrastructure
	}
	if f.Suite, _, _ = strings.Cut(f.Test, "/"); from < 0 {
		f.Package = pkg
		s.report(f, from, 1)
	}
}

// goFailureMessage picks from what a test printed before its FAIL line, under -v,
// and after it. It also returns the end of the latter.
func (s *scan) goFailureMessage(test goTest) (best goMessage, end int) {
	best = s.golang.said.take(test)
	depth := indent(s.raw(0))
	for end = 1; end < lookAhead && indent(s.raw(end)) > depth && !hasPrefix(s.line(end), "--- "); {
		_, words, ok := cutLocation(s.line(end))
		next, likeness := s.goMessageAt(end, words)
		if ok && best.yieldsTo(likeness) {
			best = goMessage{likeness, s.span(end, next)}
		}
		end = next
	}
	return best, end
}

// goSubtestFails reports whether a test failed because one of its subtests did.
func (s *scan) goSubtestFails(from int, name string) bool {
	for k := from; k < lookAhead && indent(s.raw(k)) > indent(s.raw(0)); k++ {
		if sub, ok := strings.CutPrefix(s.line(k), "--- FAIL: "); ok && strings.HasPrefix(sub, name+"/") {
			return true
		}
	}
	// With -json, and from gotestsum, the subtests are reported first.
	for _, f := range s.result.Findings[max(len(s.result.Findings)-maxCited, 0):] {
		if len(f.Test) > len(name) && f.Test[len(name)] == '/' && strings.HasPrefix(f.Test, name) {
			return true
		}
	}
	// A long list of them goes on out of sight.
	return indent(s.raw(lookAhead-1)) > 0 && hasPrefix(s.line(lookAhead-1), "--- ") && s.indented() == lookAhead
}

// keepGo keeps a finding, to be given its package when the log names it.
func (s *scan) keepGo(f Finding, cited []lines.Line) *Finding {
	s.goTold()
	kept := s.keep(f, cited)
	if kept != nil && kept.Package == "" {
		s.golang.pending = append(s.golang.pending, kept)
	}
	return kept
}

func (s *scan) goPackageEnd(text string) int {
	status, rest := text[:strings.IndexAny(text, " \t")], text
	pkg := trim(rest[len(status):])
	if i := strings.IndexAny(pkg, " \t"); i >= 0 {
		pkg, rest = pkg[:i], trim(pkg[i:])
	}
	if indent(s.raw(0)) > 0 || rest == "" || !isDigit(rest[0]) && rest[0] != '(' && rest[0] != '[' || strings.Contains(pkg, ".test.") {
		return 0
	}
	g, r := &s.golang, &s.result
	if len(r.GoPackages) < maxPackages {
		r.GoPackages = append(r.GoPackages, ownText(pkg))
	}
	for _, f := range g.pending {
		if f.Package = ownText(pkg); status == "ok" {
			f.Standing = Warning
		}
	}
	told := slices.Index(g.told, s.goTestAt("").pkg)
	if status != "FAIL" {
		s.outcome.passedAt = s.window[s.at].No
	} else if r.Failed = true; isDigit(rest[0]) && told < 0 {
		s.goExit(pkg)
	}
	if told >= 0 {
		g.told = slices.Delete(g.told, told, told+1)
	}
	g.pending, g.crashing, g.running, g.header, s.steps.phase = nil, nil, "", "", ""
	if s.window[s.at].Event == nil {
		g.said = goMessages{}
	}
	return 1
}
