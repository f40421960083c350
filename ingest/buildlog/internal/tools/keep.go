package tools

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

// These bound a scan's memory to a few tens of MiB, whatever the log holds.
const (
	maxAlike    = 2000    // past this many errors, only those of a new shape are kept
	maxErrors   = 4000    // past this many, none is
	maxSeen     = 200_000 // errors that are remembered, so that one printed twice counts once
	maxMinor    = 100     // signs, and warnings, each
	maxText     = 600     // bytes of a message or a cited line
	maxCited    = 20      // lines that a finding cites: about a screen
	maxExcerpt  = 3 << 10 // bytes of them
	maxStack    = 6
	maxSubjects = 12
)

// A keeper drops repeated findings, and only counts those past the limits.
type keeper struct {
	seed   maphash.Seed
	seen   map[uint64]struct{} // the findings so far, to spot one that is printed twice
	shapes map[uint64]*Finding
	counts [Warning + 1]int
}

// keep adds f to the result, citing the given lines, and returns the kept copy,
// or nil if there is none.
func (s *scan) keep(f Finding, cited []lines.Line) *Finding {
	if len(cited) == 0 {
		return nil
	}
	if f.Standing == Reported {
		s.jvm.explained = true
		if w := s.steps.wrapper; w != nil && f.Tool != w.Tool {
			w.Standing, s.steps.wrapper = Warning, nil
		}
	}
	if !s.admit(&f) {
		return nil
	}
	f.System, f.Module, f.Task = s.jvm.system, cmp.Or(f.Module, s.jvm.module), cmp.Or(f.Task, s.jvm.task)
	kept := own(f, cited)
	s.result.Findings = append(s.result.Findings, kept)
	s.kept.count(kept)
	return kept
}

func (k *keeper) count(f *Finding) {
	f.admitted = f.Standing
	if k.counts[f.Standing]++; f.Standing == Reported {
		if shape := k.shape(f); k.shapes[shape] == nil {
			k.shapes[shape] = f
		}
	}
}

// forget drops the findings from index first on, so that they use up no limit.
func (s *scan) forget(first int) {
	k, all := &s.kept, s.result.Findings
	if first >= len(all) {
		return
	}
	clear(k.seen)
	for _, f := range all[first:] {
		k.counts[f.admitted]--
		if shape := k.shape(f); k.shapes[shape] == f {
			delete(k.shapes, shape)
		}
	}
	s.result.Findings = slices.Delete(all, first, len(all))
}

func (s *scan) admit(f *Finding) bool {
	k := &s.kept
	if k.seen == nil {
		k.seed, k.seen, k.shapes = maphash.MakeSeed(), map[uint64]struct{}{}, map[uint64]*Finding{}
	}
	if f.Standing != Reported && k.counts[f.Standing] >= maxMinor {
		return false
	}
	var buf [maxText]byte
	identity := buf[:0]
	for _, n := range [...]int{f.Line, f.Column} {
		identity = binary.AppendVarint(identity, int64(n))
	}
	for _, text := range [...]string{f.File, f.Package, f.Test, f.Message} {
		identity = append(append(identity, text...), 0)
	}
	id := maphash.Bytes(k.seed, identity)
	if _, again := k.seen[id]; again {
		return false
	}
	if len(k.seen) < maxSeen {
		k.seen[id] = struct{}{}
	}
	if f.Standing == Reported && k.counts[Reported] >= maxAlike {
		if like := k.shapes[k.shape(f)]; like != nil {
			like.Repeats++
			return false
		}
		if k.counts[Reported] >= maxErrors {
			s.result.Dropped++
			return false
		}
	}
	return true
}

// shape hashes a finding's kind and its message less any digits.
func (k *keeper) shape(f *Finding) uint64 {
	var buf [maxText]byte
	text := append(buf[:0], f.Kind...)
	for i := 0; i < len(f.Message) && len(text) < maxText/2; i++ {
		if !isDigit(f.Message[i]) {
			text = append(text, f.Message[i])
		}
	}
	return maphash.Bytes(k.seed, text)
}

// own copies f out of the window, whose memory it would otherwise keep alive.
func own(f Finding, cited []lines.Line) *Finding {
	if f.File == "" && len(f.Stack) > 0 {
		f.Frame = f.Stack[0]
	}
	f.Stack = slices.Clone(f.Stack[:min(len(f.Stack), maxStack)])
	f.Subjects = slices.Clone(f.Subjects[:min(len(f.Subjects), maxSubjects)])
	texts := []*string{&f.File, &f.Package, &f.Module, &f.Dir, &f.Task, &f.Suite, &f.Test, &f.Report, &f.Target, &f.Code, &f.Message}
	for i := range f.Stack {
		texts = append(texts, &f.Stack[i].File, &f.Stack[i].Package)
	}
	for i := range f.Subjects {
		texts = append(texts, &f.Subjects[i])
	}
	for _, text := range texts {
		*text = ownText(*text)
	}
	f.Excerpt = ownLines(trimBlank(cited), maxCited, maxExcerpt)
	return &f
}

func ownText(s string) string { return strings.Clone(lines.Clip(s, maxText)) }

func ownLines(from []lines.Line, maxLines, maxBytes int) []lines.Line {
	kept := make([]lines.Line, 0, min(len(from), maxLines))
	for _, line := range from {
		if len(kept) == maxLines || maxBytes < 0 {
			break
		}
		kept = append(kept, lines.Line{Text: ownText(line.Text), No: line.No})
		maxBytes -= min(len(line.Text), maxText)
	}
	return kept
}

// trimBlank drops blank lines from both ends, but leaves at least one line.
func trimBlank(span []lines.Line) []lines.Line {
	for len(span) > 1 && span[0].Text == "" {
		span = span[1:]
	}
	for len(span) > 1 && span[len(span)-1].Text == "" {
		span = span[:len(span)-1]
	}
	return span
}
