package tools

import (
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/cue"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/paths"
)

// A goMessage is a t.Log or a t.Error: the output does not say which.
type goMessage struct {
	likeness int
	cited    []lines.Line
}

// How much a message sounds like a failure.
const (
	neutral = iota
	troubled
	comparing
)

// failureWords has a group for each likeness above neutral.
var failureWords = sync.OnceValue(func() *cue.Matcher {
	return cue.New([][]string{
		{"expected", "failed", "error", "should", "got "},
		{"want", "Error Trace:", "but got", ", got ", "; got ", " != ", "mismatch"},
	})
})

// yieldsTo prefers the first comparison, and otherwise the last word.
func (m *goMessage) yieldsTo(likeness int) bool {
	return m.likeness < comparing && likeness >= m.likeness
}

// goMessages holds each running test's likeliest failure message until its result
// is known. Most tests pass before another speaks, so theirs is never copied.
type goMessages struct {
	speaker goTest
	latest  goMessage // the speaker's
	others  map[goTest]goMessage
}

// of is the message of a test that has just spoken, for the caller to update.
func (m *goMessages) of(test goTest) *goMessage {
	if test == m.speaker {
		return &m.latest
	}
	if len(m.latest.cited) > 0 && len(m.others) < maxRunning {
		if m.others == nil {
			m.others = map[goTest]goMessage{}
		}
		speaker := goTest{strings.Clone(m.speaker.pkg), strings.Clone(m.speaker.name)}
		m.others[speaker] = goMessage{m.latest.likeness, ownLines(m.latest.cited, maxCited, maxExcerpt)}
	}
	earlier := m.take(test)
	m.speaker, m.latest = test, goMessage{earlier.likeness, append(m.latest.cited[:0], earlier.cited...)}
	return &m.latest
}

// take removes a test's message, which is valid until another test speaks.
func (m *goMessages) take(test goTest) (said goMessage) {
	if test == m.speaker {
		said, m.latest = m.latest, goMessage{cited: m.latest.cited[:0]}
	} else if len(m.others) > 0 {
		said = m.others[test]
		delete(m.others, test)
	}
	return said
}

func (s *scan) goTestOutput(text string) int {
	test := s.goTestAt("")
	if test.name == "" || indent(s.raw(0)) == 0 {
		return 0
	}
	where, message, ok := cutLocation(text)
	if !ok || where.Column != 0 {
		return 0
	}
	end, likeness := s.goMessageAt(0, message)
	if best := s.golang.said.of(test); best.yieldsTo(likeness) {
		*best = goMessage{likeness, append(best.cited[:0], s.span(0, min(end, maxCited))...)}
	}
	return end
}

// goMessageAt measures the message that starts at offset k with the given words.
func (s *scan) goMessageAt(k int, words string) (end, likeness int) {
	depth := indent(s.raw(k))
	end = s.until(k+1, func(raw string) bool { return indent(raw) <= depth && (raw != "" || s.raw(k+1) == "") })
	if likeness = likenessOf(words); end > k+1 {
		likeness = max(likeness, likenessOf(s.raw(k+1)))
	}
	return end, likeness
}

func likenessOf(text string) int {
	likeness := neutral
	for group := range failureWords().Match(make(cue.Set, 1), text).All() {
		likeness = group + 1
	}
	return likeness
}

func describeGoMessage(f *Finding, cited []lines.Line) {
	f.Frame, f.Message, _ = cutLocation(trim(cited[0].Text))
	if f.Message != "" && !strings.HasSuffix(f.Message, ":") {
		return
	}
	var detail []string
	for _, line := range cited[1:] {
		text := trim(line.Text)
		if hasPrefix(text, "Diff:", "Test:") {
			break
		}
		if !hasPrefix(text, "Error Trace:") && !paths.IsAbsolute(text) { // testify's own stack
			detail = append(detail, trim(strings.TrimPrefix(text, "Error:")))
		}
	}
	f.Message = trim(f.Message + " " + strings.Join(detail, " "))
}
