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
	running  string                // the test whose output follows, under -v
	said     map[goTest]*goMessage // each running test's likeliest failure message
	pending  []*Finding            // their package is named only when it ends
	header   string                // the last "# package" line
	vetting  bool                  // that line was vet's
	listing  bool                  // gofmt's list of files may follow
	started  int                   // how many findings there were when running started
	told     map[string]bool       // the packages in progress that have said why they fail; "" without -json
	crashing *Finding              // a race report, which comes before its test's name
}

type goTest struct{ pkg, name string }

// A goMessage is a t.Log or a t.Error: the output does not say which.
type goMessage struct {
	likeness int
	cited    []lines.Line
}

func goTestRules() []rule {
	return []rule{
		{[]string{"^=== RUN", "^=== CONT", "^=== NAME", "^--- PASS", "^--- SKIP"}, (*scan).goTestProgress},
		{[]string{"^--- FAIL: ", "^=== FAIL: "}, (*scan).goTestFailure},
		{[]string{"^ok  ", "^ok \t", "^ok\t", "^FAIL\t", "^FAIL  ", "^?   "}, (*scan).goPackageEnd},
		{[]string{".go:"}, (*scan).goTestOutput},
	}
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
		g.running, g.started = trim(name), len(s.result.Findings)
		return 1
	}
	name, _, _ = strings.Cut(name, " ")
	delete(g.said, s.goTestAt(name))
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

func (s *scan) goTestOutput(text string) int {
	test := s.goTestAt("")
	if test.name == "" || indent(s.raw(0)) == 0 {
		return 0
	}
	if where, _, ok := cutLocation(text); !ok || where.Column != 0 {
		return 0
	}
	end, likeness := s.goMessageAt(0)
	g := &s.golang
	best := g.said[test]
	if best == nil && len(g.said) < maxRunning {
		if g.said == nil {
			g.said = map[goTest]*goMessage{}
		}
		best = &goMessage{}
		g.said[goTest{strings.Clone(test.pkg), strings.Clone(test.name)}] = best
	}
	if best != nil && best.yieldsTo(likeness) {
		*best = goMessage{likeness, ownLines(s.span(0, end), maxCited, maxExcerpt)}
	}
	return end
}

// How much a message sounds like a failure.
const (
	neutral = iota
	troubled
	comparing
)

// yieldsTo prefers the first comparison, and otherwise the last word.
func (m *goMessage) yieldsTo(likeness int) bool {
	return m.likeness < comparing && likeness >= m.likeness
}

// goMessageAt measures the message that starts at offset k.
func (s *scan) goMessageAt(k int) (end, likeness int) {
	depth := indent(s.raw(k))
	end = s.until(k+1, func(raw string) bool { return indent(raw) <= depth && (raw != "" || s.raw(k+1) == "") })
	text := s.line(k) + s.line(min(k+1, end-1))
	switch {
	case contains(text, "want", "Error Trace:", "but got", ", got ", "; got ", " != ", "mismatch"):
		return end, comparing
	case contains(text, "xpected", "ailed", "rror", "should", "got "):
		return end, troubled
	}
	return end, neutral
}

func (s *scan) goTestFailure(text string) int {
	g := &s.golang
	words := strings.Fields(text)
	if len(words) < 3 {
		return 0
	}
	test := s.goTestAt(words[2])
	if text[0] == '=' && len(words) > 4 { // gotestsum names the package first
		test = goTest{words[2], words[3]}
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
	case best.cited != nil:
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
	if g := &s.golang; g.told == nil {
		g.told = map[string]bool{}
	}
	if pkg := s.goTestAt("").pkg; !s.golang.told[pkg] && len(s.golang.told) < maxRunning {
		s.golang.told[strings.Clone(pkg)] = true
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
	if said := s.golang.said[test]; said != nil {
		best = *said
		delete(s.golang.said, test)
	}
	depth := indent(s.raw(0))
	for end = 1; end < lookAhead && indent(s.raw(end)) > depth && !hasPrefix(s.line(end), "--- "); {
		next, likeness := s.goMessageAt(end)
		if _, _, ok := cutLocation(s.line(end)); ok && best.yieldsTo(likeness) {
			best = goMessage{likeness, s.span(end, next)}
		}
		end = next
	}
	return best, end
}

// goSubtestFails reports whether a test failed because one of its subtests did.
func (s *scan) goSubtestFails(from int, name string) bool {
	for k := from; k < lookAhead && indent(s.raw(k)) > indent(s.raw(0)); k++ {
		if strings.HasPrefix(s.line(k), "--- FAIL: "+name+"/") {
			return true
		}
	}
	// With -json the subtests are reported first, and in a long list out of sight.
	recent := s.result.Findings[max(len(s.result.Findings)-maxCited, 0):]
	return slices.ContainsFunc(recent, func(f *Finding) bool { return strings.HasPrefix(f.Test, name+"/") }) ||
		indent(s.raw(lookAhead-1)) > 0 && hasPrefix(s.line(lookAhead-1), "--- ")
}

func describeGoMessage(f *Finding, cited []lines.Line) {
	f.Frame, f.Message, _ = cutLocation(trim(cited[0].Text))
	var detail []string
	for _, line := range cited[1:] {
		text := trim(line.Text)
		if hasPrefix(text, "Diff:", "Test:") {
			break
		}
		if !hasPrefix(text, "Error Trace:") && !isAbsolute(text) { // testify's own stack
			detail = append(detail, trim(strings.TrimPrefix(text, "Error:")))
		}
	}
	if f.Message == "" || strings.HasSuffix(f.Message, ":") {
		f.Message = trim(f.Message + " " + strings.Join(detail, " "))
	}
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
	if status != "FAIL" {
		r.PassedAt = s.window[s.at].No
	} else if r.Failed = true; isDigit(rest[0]) && !g.told[s.goTestAt("").pkg] {
		s.goExit(pkg)
	}
	delete(g.told, s.goTestAt("").pkg)
	g.pending, g.crashing, g.running, g.header, s.steps.phase = nil, nil, "", "", ""
	if s.window[s.at].Event == nil {
		clear(g.said)
	}
	return 1
}
