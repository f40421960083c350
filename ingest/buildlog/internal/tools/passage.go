package tools

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/cue"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

const (
	// tailLines is how much of a failed run's end is cited: about a screen.
	tailLines = 16
	// wrapperLines is enough of a script runner's closing lines to tell which script failed.
	wrapperLines = 3
	// passageLines leaves room for a message and the start of its detail.
	passageLines = 8
	// maxAnchors is how many passages of a step are in the running at a time.
	maxAnchors = 24
	// maxPassages can fill a packet's candidates even if some lie within the tail.
	maxPassages = 8
	// signReach is how many lines before a run's end a sign of trouble can explain it.
	signReach = 40
	// A passage loses a point each time its distance from the end grows by this many bits.
	distanceBits = 2
	// emphatic is the score from which a line is more than a mention of trouble.
	emphatic = 4
)

// wordWeights scores a line by the words in it. A line gets the best of its
// positive weights, and all of its negative ones.
var wordWeights = []struct {
	weight int
	cues   []string
}{
	{6, []string{
		"^error:", "^error[", "^error ", "^fatal:", "^fatal error", "^fail:", "^failure:", "^failures:", "^failed:", "^fail ", "^failed ",
		"^[error]", "^[fail", "^[fatal", "^e: ", "^not ok", "^panic:", "^traceback (most", "^exception in thread", "^** (", "^1) ",
		": error:", ": error ", ": fatal", "^✗", "^✖", "^✘", "^×", "❌", "^!!!", "^! ", "panicked at", "segmentation fault",
		"assertionerror", "assertion failed", "failed asserting", "syntaxerror", "syntax error", "parse error", " failing$", "^failing tests",
		"failed on line", "^cmake error", "==error: ", "undefined reference",
	}},
	{4, []string{
		"error:", "exception:", " failed$", " failed:", " failed.", "failed to ", "failure:", " fail$", "[fail", "aborted", "aborting",
		"^diff --git", "^offenses:", "but got", "but was", "^expected", "timed out", "core dumped",
	}},
	{2, []string{
		// The spaces keep out names such as http-errors and Text.Error.
		"^error", " error ", " error$", " error.", " error,", " errors", "error(", "^fail", " fail", "(fail", "^exception", " exception ", " exception$",
		"fatal",
		"cannot ", "can't ", "could not ", "couldn't ", "unable to ", "not found", "no such file",
		"denied", "invalid ", "undefined ", "missing ", "mismatch", "unexpected", "not installed",
	}},
	{-4, []string{"warning", "warn ", "[warn", "deprecat", "retrying", "ignored", "ignoring"}},
	{-6, []string{
		" 0 fail", " 0 error", "^0 fail", "^0 error", "failures: 0", "errors: 0", "failed: 0", "no error", "no fail", "-werror", "-wno-error",
		"^ok ", "^✓", "^✔", "^√", "^pass", "--- pass", "... ok", " ok$", " passed$", "^[+]", "^$ ", "^+ ", "^at ", "^=== ",
		"^checking ", "^compiling ", "^downloading ", "^downloaded ", "^installing ", "^[info]", "^[debug]",
	}},
}

var wordMatcher = sync.OnceValue(func() *cue.Matcher {
	groups := make([][]string, len(wordWeights))
	for i, w := range wordWeights {
		groups[i] = w.cues
	}
	return cue.New(groups)
})

// An anchor is a line that looks like an error, and the lines around it.
type anchor struct {
	score int
	line  lines.Line
	cited []lines.Line
}

// passages is the fallback for tools that no rule knows.
type passages struct {
	current []anchor // of the step being read
	failed  []anchor // of the steps that failed, best first within each
	covered int      // the last line of the latest anchor's passage
	last    int      // that anchor's score

	sign      Finding
	signLines []lines.Line
}

func passageRules() []rule {
	var cues []string
	for _, w := range wordWeights {
		if w.weight > 0 {
			cues = append(cues, w.cues...)
		}
	}
	return []rule{{cues, (*scan).passage}}
}

func weigh(text string) int {
	best, against := 0, 0
	for set := wordMatcher().Match(text); set != 0; set &= set - 1 {
		weight := wordWeights[bits.TrailingZeros64(set)].weight
		best, against = max(best, weight), against+min(weight, 0)
	}
	return best + against
}

func (s *scan) passage(text string) int {
	p, line := &s.passages, s.window[s.at]
	if line.No <= p.covered && p.last == wordWeights[0].weight { // no line can outdo it
		return 0
	}
	score := weigh(text)
	if score <= 0 || line.No <= p.covered && score <= p.last {
		return 0
	}
	from, to := 0, passageLines
	if s.line(-1) != "" && !isStepEnd(s.raw(-1)) {
		from = -1
	}
	if strings.HasPrefix(text, "Traceback") { // its message comes last
		to = s.indented() + 1
		from, line = max(0, to-passageLines), s.span(0, to)[len(s.span(0, to))-1]
	}
	for k := max(from, 0) + 1; k < to; k++ {
		if isStepEnd(s.raw(k)) {
			to = k
		}
	}
	cited := slices.Clone(s.span(from, to))
	if line.No <= p.covered && len(p.current) > 0 {
		p.current = p.current[:len(p.current)-1]
	}
	p.covered, p.last = cited[len(cited)-1].No, score
	if len(p.current) == maxAnchors {
		p.evict(line.No)
	}
	p.current = append(p.current, anchor{score, line, cited})
	return 0
}

// worth is a's score in a run that ends at line end.
func (a *anchor) worth(end int) int {
	return a.score - bits.Len(uint(max(end-a.line.No, 0)/tailLines))/distanceBits
}

func (p *passages) evict(now int) {
	worst, least := 0, math.MaxInt
	for i := range p.current {
		if worth := p.current[i].worth(now); worth < least {
			worst, least = i, worth
		}
	}
	p.current = slices.Delete(p.current, worst, worst+1)
}

func (p *passages) noteSign(f Finding, cited []lines.Line) {
	p.sign, p.signLines = f, append(p.signLines[:0], cited...)
}

// closePassages ranks the passages of a step that has failed.
func (s *scan) closePassages() {
	p := &s.passages
	if len(s.window) == 0 {
		return
	}
	end := s.window[min(s.at, len(s.window)-1)].No
	if len(p.signLines) > 0 && end-p.signLines[0].No <= signReach {
		s.keep(p.sign, p.signLines)
		s.steps.firstFinding = len(s.result.Findings)
	}
	slices.SortStableFunc(p.current, func(a, b anchor) int { return cmp.Compare(b.worth(end), a.worth(end)) })
	if len(p.failed) < maxAnchors {
		p.failed = append(p.failed, p.current...)
	}
	p.current, p.signLines = nil, p.signLines[:0]
}

var mentionedPlace = lazy(`File "([^"]+)", line (\d+)|((?:[A-Za-z]:)?[\w./\\@+-]*\w\.[A-Za-z]\w{0,5})(?::| line |\()(\d+)`)

// best turns the leading anchors into findings, one for each different line.
func (p *passages) best() []*Finding {
	var found []*Finding
	seen := map[string]bool{}
	for _, a := range p.failed {
		letters := strings.Map(dropDigit, trim(a.line.Text))
		if seen[letters] || len(found) == maxPassages {
			continue
		}
		seen[letters] = true
		f := Finding{Kind: Unknown, Standing: Passage, Tool: "unknown", Message: trim(a.line.Text), Stack: places(a.cited)}
		f.Emphatic = a.score >= emphatic
		found = append(found, own(f, a.cited))
	}
	return found
}

func dropDigit(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// places lists the project's source lines that a passage mentions, innermost first.
func places(cited []lines.Line) []Frame {
	var stack []Frame
	for _, line := range cited {
		m := mentionedPlace.find(line.Text)
		switch {
		case m == nil || isForeign(m[1]+m[3]) || strings.HasPrefix(m[3], "//") || strings.Contains(m[3], "://"):
		case m[1] != "":
			stack = slices.Insert(stack, 0, Frame{File: m[1], Line: number(m[2])})
		default:
			stack = append(stack, Frame{File: m[3], Line: number(m[4])})
		}
	}
	return stack
}

// isWrapper knows the lines with which a script runner passes on a failure.
func isWrapper(raw string) bool {
	return raw == "" || isStepEnd(raw) || strings.HasPrefix(raw, "ERROR: \"") ||
		hasPrefix(raw, "npm ERR!", "npm error", "error Command failed", "info Visit ", "make: ", "make[", "gmake", "Makefile:")
}

// Ending is the end of the failed run as a finding, short of any long goodbye from
// its wrappers, or nil for an empty log.
func (r *Result) Ending() *Finding {
	end := len(r.Tail)
	for end > 0 && isWrapper(r.Tail[end-1].Text) {
		end--
	}
	if end == 0 {
		end = len(r.Tail)
	}
	end = min(end+wrapperLines, len(r.Tail))
	tail := trimBlank(r.Tail[max(end-tailLines, 0):end])
	if len(tail) == 0 {
		return nil
	}
	return &Finding{Kind: Unknown, Standing: Passage, Tool: "unknown", Excerpt: tail, Ending: true}
}
