package tools

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/cue"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

const (
	// lookAhead covers a long diff and the stack trace after it.
	lookAhead = 400
	// lookBehind is how much of a log's end is kept as evidence of last resort.
	lookBehind = 60
)

// A scan is the state of one pass. Rules see the log through a window, and
// address its lines by their offset from the current one.
type scan struct {
	window  []lines.Line
	at      int
	command string  // in lower case
	cued    cue.Set // the rules to try on the current line

	result   Result
	kept     keeper
	steps    steps
	passages passages
	golang   goState
	jvm      jvmState
	node     nodeState
	pytest   pytestState
	cargo    cargoState
	outcome  outcome
}

// Parse reads a log to its end. The command that produced it, if known, settles
// which of two tools with one format is speaking. On an error the result covers
// what was read.
func Parse(ctx context.Context, log io.Reader, command string) (*Result, error) {
	s := &scan{command: strings.ToLower(command)}
	reader := lines.NewReader(log)
	var err error
	for err == nil {
		s.slide()
		if s.window, err = reader.Append(s.window); err == nil {
			err = ctx.Err()
		}
		if err == nil {
			s.advance(len(s.window) - lookAhead)
		}
	}
	s.advance(len(s.window))
	s.finish()
	s.result.Lines, s.result.Bytes, s.result.Clipped = reader.Lines, reader.Bytes, reader.Clipped
	s.result.Keys = reader.Keys
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return &s.result, err
}

// slide drops the lines that no rule can reach any more.
func (s *scan) slide() {
	if drop := s.at - lookBehind; drop > 0 {
		n := copy(s.window, s.window[drop:])
		clear(s.window[n:])
		s.window, s.at = s.window[:n], lookBehind
	}
}

// advance offers each line before end to the rules whose cues it has.
func (s *scan) advance(end int) {
	table := ruleTable()
	for s.at < end {
		text, taken := s.window[s.at].Text, 0
		s.cued = table.cues.Match(s.cued, text)
		for i := range s.cued.All() {
			if taken = table.rules[i].read(s, trim(text)); taken > 0 {
				break
			}
		}
		if taken == 0 && (s.turnsRed() || s.window[s.at].Flagged) {
			s.passage(trim(text))
		}
		s.at = min(s.at+max(taken, 1), len(s.window))
	}
}

// has reports whether the log has a line at offset k.
func (s *scan) has(k int) bool { return s.at+k >= 0 && s.at+k < len(s.window) }

// raw is the line at offset k with its indentation, or "" if there is none.
func (s *scan) raw(k int) string {
	if !s.has(k) {
		return ""
	}
	return s.window[s.at+k].Text
}

// line is raw without the indentation.
func (s *scan) line(k int) string { return trim(s.raw(k)) }

// until is the offset of the first line at or after from for which stop is true,
// or where the search ended.
func (s *scan) until(from int, stop func(raw string) bool) int {
	k := from
	for k < lookAhead && s.has(k) && !stop(s.raw(k)) && !isStepEnd(s.raw(k)) {
		k++
	}
	return k
}

// indented is the end of the block of lines indented deeper than the current
// one. Blank lines do not end it.
func (s *scan) indented() int {
	depth := indent(s.raw(0))
	return s.until(1, func(raw string) bool { return raw != "" && indent(raw) <= depth })
}

// paragraph is the offset of the first blank line at or after from.
func (s *scan) paragraph(from int) int {
	return s.until(from, func(raw string) bool { return raw == "" })
}

// nextText is the offset of the first line in [from, to) that is not blank, or to.
func (s *scan) nextText(from, to int) int {
	for from < to && s.line(from) == "" {
		from++
	}
	return from
}

// span is the lines in [from, to). It is valid until the rule returns.
func (s *scan) span(from, to int) []lines.Line {
	end := min(s.at+to, len(s.window))
	return s.window[min(max(s.at+from, 0), end):end]
}

// joined is the text of the lines in [from, to) as one line, up to about the
// length that a message may have.
func (s *scan) joined(from, to int) string {
	var text strings.Builder
	for k := from; k < to && text.Len() < maxText; k++ {
		if line := s.line(k); line != "" {
			if text.Len() > 0 {
				text.WriteByte(' ')
			}
			text.WriteString(line)
		}
	}
	return text.String()
}

// report keeps f, citing the lines in [from, to). It returns to, which is what a
// rule that read no further returns.
func (s *scan) report(f Finding, from, to int) int {
	s.keep(f, s.span(from, max(to, from+1)))
	return to
}
