package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

const (
	// passageLines leaves room for a message and the start of its detail.
	passageLines = 8
	// leadLines is how far a passage reaches back for the trouble that led up to it.
	leadLines = 4
	// maxAnchors is how many passages of a step are in the running at a time.
	maxAnchors = 32
	// signReach is how many lines before a run's end a sign of trouble can explain it.
	signReach = 40
)

// An anchor is a line that looks like an error, and the lines around it.
type anchor struct {
	line  lines.Line
	cited []lines.Line
	score int // of the line by itself
	worth int // of the passage in its step, once that has ended

	shape  uint64
	times  int  // how often the step has printed that shape
	latest int  // the line at which it last did
	first  bool // nothing before it in the step was an outright failure
	late   bool // it is in the clean-up after the failure
}

// passages is the fallback for tools that no rule knows.
type passages struct {
	current []anchor // of the step being read
	failed  []anchor // of the steps that failed
	covered int      // the last line of the latest anchor's passage
	last    int      // that anchor's score

	sign      Finding
	signLines []lines.Line
}

// shapeOf hashes a line's plain words, with FNV-1a. Lines that differ only in
// their numbers, paths and qualified names have one shape.
func shapeOf(text string) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211
	hash, before, plain := uint64(basis), uint64(basis), true
	for i := range len(text) {
		switch c := text[i]; {
		case c == ' ':
			before, plain = hash, true
		case isDigit(c) || c == '/' || c == '\\' || c == '_':
			hash, plain = before, false
		case plain:
			hash = (hash ^ uint64(c)) * prime
		}
	}
	return hash
}

func (s *scan) passage(text string) int {
	p, line := &s.passages, s.window[s.at]
	if line.No <= p.covered && p.last >= outright { // it is detail of that failure
		return 0
	}
	score := s.score(text)
	if program, _, _ := strings.Cut(text, " "); score >= emphatic || score > 0 && strings.HasSuffix(program, ":") { // as in "cp: cannot stat"
		s.outcome.troubleAt = cmp.Or(s.outcome.troubleAt, line.No)
	}
	if score <= 0 || line.No <= p.covered && score <= p.last {
		return 0
	}
	from, to := s.lead(), passageLines
	if strings.HasPrefix(text, "Traceback") { // its message comes last
		to = s.indented() + 1
		from, line = max(0, to-passageLines), s.span(0, to)[len(s.span(0, to))-1]
	}
	for k := max(from, 0) + 1; k < to; k++ {
		if isStepEnd(s.raw(k)) {
			to = k
		}
	}
	if n := len(p.current); n > 0 && line.No <= p.current[n-1].end() && score > p.current[n-1].score {
		p.current = p.current[:n-1]
	}
	cited := s.span(from, to)
	p.covered, p.last = cited[len(cited)-1].No, score
	p.add(score, line, cited)
	return 0
}

// score weighs the current line by its words, its colour and its form.
func (s *scan) score(text string) int {
	score := weigh(text)
	if s.window[s.at].Flagged && text != "" && !isStepEnd(text) {
		return max(score, outright)
	}
	if s.window[s.at].Warned {
		score = min(score-emphatic, mention)
	}
	if score < 0 || score > outright {
		return score
	}
	if s.turnsRed() {
		score = max(score, 1) + mention
	}
	if isLogRecord(text) {
		score -= mention
	}
	return min(score, outright)
}

// turnsRed reports whether the current line is red and the one before it is not:
// a tool's own way to say where to look, in any language.
func (s *scan) turnsRed() bool {
	return s.at > 0 && s.window[s.at].Red && !s.window[s.at-1].Red
}

// isLogRecord reports whether text has a date and a time near its start. The program
// under test logs its errors so, and most of them are provoked.
func isLogRecord(text string) bool {
	const reach = len("[ERROR] [2006-01-02 15:")
	head := text[:min(len(text), reach)]
	for i := len("2006-01-02 15"); i < len(head); i++ {
		if head[i] == ':' && isDigit(head[i-1]) && isDigit(head[i-4]) && head[i-6] == head[i-9] && !isDigit(head[i-6]) && isDigit(head[i-13]) {
			return true
		}
	}
	return false
}

// lead is the offset at which the current line's passage starts: the line before
// it, or the first of the lines just above that also speak of trouble.
func (s *scan) lead() int {
	from := 0
	for k := -1; k >= -leadLines && s.has(k) && !isStepEnd(s.raw(k)); k-- {
		if k == -1 && s.raw(k) != "" || s.passages.last < outright && s.window[s.at+k].No <= s.passages.covered && weigh(s.raw(k)) > 0 {
			from = k
		}
	}
	return from
}

// add puts a passage in the running, or counts it towards the first of its shape.
func (p *passages) add(score int, line lines.Line, cited []lines.Line) {
	shape, first := shapeOf(line.Text), score >= outright
	for i := range p.current {
		a := &p.current[i]
		if a.shape == shape && a.score >= score {
			a.times, a.latest = a.times+1, line.No
			return
		}
		first = first && !a.first
	}
	if len(p.current) == maxAnchors {
		p.evict(line.No)
	}
	p.current = append(p.current, anchor{line: line, cited: slices.Clone(cited), score: score, shape: shape, times: 1, latest: line.No, first: first})
}

func (a *anchor) end() int { return a.cited[len(a.cited)-1].No }

func (p *passages) evict(now int) {
	worst, least := 0, math.MaxInt
	for i := range p.current {
		if worth := p.current[i].worthAt(now); worth < least && !p.current[i].first {
			worst, least = i, worth
		}
	}
	p.current = slices.Delete(p.current, worst, worst+1)
}

func (p *passages) noteSign(f Finding, cited []lines.Line) {
	p.sign, p.signLines = f, append(p.signLines[:0], cited...)
}

// closePassages weighs the passages of a step that has failed.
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
	if earlier := len(s.result.stepEnds); earlier < maxSteps {
		p.settle(end, min(earlier, 1))
	}
	p.current, p.signLines, p.covered = nil, p.signLines[:0], 0
}

// closeCleanUp keeps the outright failures in what ran after the failure: a job
// often prints its tools' own logs there.
func (p *passages) closeCleanUp() {
	for _, a := range p.current {
		if a.score >= outright {
			a.worth, a.late = a.score-lateCost, true
			p.failed = append(p.failed, a)
		}
	}
	p.current = nil
}

var mentionedPlace = lazy(`File "([^"]+)", line (\d+)|((?:[A-Za-z]:)?[\w./\\@+-]*\w\.[A-Za-z]\w{0,5})(?::| line |\()(\d+)`)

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
