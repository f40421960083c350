package tools

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

const (
	// tailLines is how much of a failed run's end is cited: about a screen.
	tailLines = 16
	// wrapperLines is enough of a script runner's closing lines to tell which script failed.
	wrapperLines = 3
)

// stackFrame is a line of a stack trace in Ruby, Lua, PHP, a debugger, or the
// many runtimes that write "at".
var stackFrame = lazy("^\\s+at \\S|^\\s*(?:from |# )?\\S+:\\d+:in [`']|^\\s+\\S+: in (?:function|main chunk)|^\\s*#\\d+ +(?:0x|/)|^\\s+\\.\\.\\. \\d+ more$")

// isWrapper knows the lines with which a script runner passes on a failure.
func isWrapper(raw string) bool {
	return raw == "" || isStepEnd(raw) || strings.HasPrefix(raw, "ERROR: \"") || stackFrame.matches(raw) ||
		hasPrefix(raw, "npm ERR!", "npm error", "error Command failed", "info Visit ", "make: ", "make[", "gmake", "Makefile:",
			"Tasks: TOP", "(See full trace", "ninja: build stopped", "++")
}

// Absorb extends a passage over the run's ending, if its line is part of that.
func (f *Finding) Absorb(end *Finding) bool {
	if len(end.Excerpt) == 0 || f.anchor < end.Start() || f.anchor > end.End() {
		return false
	}
	lead := slices.IndexFunc(f.Excerpt, func(l lines.Line) bool { return l.No >= end.Start() })
	f.Excerpt, f.Ending = slices.Concat(f.Excerpt[:max(lead, 0)], end.Excerpt), true
	return true
}

// Widen lets the ending f reach back by up to n lines, within its step and short
// of what the others cite.
func (r *Result) Widen(f *Finding, n int, others []*Finding) {
	to := slices.IndexFunc(r.Tail, func(l lines.Line) bool { return l.No >= f.Start() })
	if to < 0 || slices.ContainsFunc(f.Excerpt[:len(f.Excerpt)-1], func(l lines.Line) bool { return isBoundary(l.Text) }) {
		return
	}
	from := to
	for from > 0 && r.Tail[from-1].No >= f.Start()-n && !isBoundary(r.Tail[from-1].Text) && !isCited(r.Tail[from-1].No, others) {
		from--
	}
	f.Excerpt = trimBlank(slices.Concat(r.Tail[from:to], f.Excerpt))
}

func isBoundary(raw string) bool { return isStepEnd(raw) || hasPrefix(raw, "##[group]Run ", "$ ") }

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
