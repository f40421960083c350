// Package cue finds which of many short phrases occur in a line, in one pass
// over its bytes. It decides which lines are worth a parser's attention.
package cue

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// edge stands for either end of a line, which cannot hold a newline itself.
const edge = '\n'

// A Matcher is an Aho-Corasick automaton over groups of phrases.
// It is safe for concurrent use.
type Matcher struct {
	class [256]uint8
	width int
	// next maps a state's row offset plus a byte class to the next row offset.
	// Rows from firstHit on belong to states that end a phrase.
	next     []uint32
	firstHit uint32
	words    int      // the length of a Set
	hits     []Set    // by row offset, shifted right by shift
	depth    []uint16 // likewise: how many bytes of a phrase the state has seen
	shift    uint
}

// New builds a Matcher. Phrases match in any ASCII case. A leading ^ anchors
// one to the line's first non-blank byte, and a trailing $ to its end.
func New(groups [][]string) *Matcher {
	m := &Matcher{width: 1, words: (len(groups) + 63) / 64}
	for _, group := range groups {
		for _, phrase := range group {
			m.addClasses(spell(phrase))
		}
	}
	m.shift = uint(bits.Len(uint(m.width - 1))) // a power of two spares Match a division
	m.width = 1 << m.shift
	next, hits := m.trie(groups)
	m.link(next, hits)
	m.pack(next, hits)
	return m
}

// A Set has a bit for each group.
type Set []uint64

// All yields the groups in s, in order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (s Set) add(other Set) {
	for i, word := range other {
		s[i] |= word
	}
}

// Match returns the groups that have a phrase in line. It reuses the memory of found.
func (m *Matcher) Match(found Set, line string) Set {
	found = found[:0]
	for range m.words {
		found = append(found, 0)
	}
	note := func(row uint32) {
		if row >= m.firstHit {
			found.add(m.hits[row>>m.shift])
		}
	}
	i := 0
	for i < len(line) && (line[i] == ' ' || line[i] == '\t') {
		i++
	}
	// Each step waits for the load before it, so the two halves are read side by side.
	half := (len(line) - i) / 2
	front, back := line[i:i+half], line[i+half:]
	next, class, firstHit := m.next, &m.class, m.firstHit
	a, b := next[class[edge]], uint32(0)
	for k := range len(front) {
		a, b = next[a+uint32(class[front[k]])], next[b+uint32(class[back[k]])]
		if max(a, b) >= firstHit {
			note(a)
			note(b)
		}
	}
	if len(back) > half {
		b = next[b+uint32(class[back[half]])]
		note(b)
	}
	note(next[b+uint32(class[edge])])
	// The front goes on for as long as it may be in a phrase that began in it.
	for k := 0; int(m.depth[a>>m.shift]) > k; k++ {
		if k == len(back) {
			note(next[a+uint32(class[edge])])
			break
		}
		a = next[a+uint32(class[back[k]])]
		note(a)
	}
	return found
}

func spell(phrase string) string {
	b := []byte(phrase)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	if strings.HasPrefix(phrase, "^") {
		b[0] = edge
	}
	if strings.HasSuffix(phrase, "$") {
		b[len(b)-1] = edge
	}
	return string(b)
}

func (m *Matcher) addClasses(phrase string) {
	for _, c := range []byte(phrase) {
		if m.class[c] != 0 {
			continue
		}
		m.class[c] = uint8(m.width)
		if 'a' <= c && c <= 'z' {
			m.class[c-'a'+'A'] = uint8(m.width)
		}
		m.width++
	}
}

func (m *Matcher) trie(groups [][]string) (next []uint32, hits []Set) {
	next, hits, m.depth = make([]uint32, m.width), []Set{make(Set, m.words)}, []uint16{0}
	for g, group := range groups {
		for _, phrase := range group {
			state := 0
			for _, c := range []byte(spell(phrase)) {
				at := state*m.width + int(m.class[c])
				if next[at] == 0 {
					next[at] = uint32(len(hits))
					next, hits = append(next, make([]uint32, m.width)...), append(hits, make(Set, m.words))
					m.depth = append(m.depth, m.depth[state]+1)
				}
				state = int(next[at])
			}
			hits[state][g/64] |= 1 << (g % 64)
		}
	}
	return next, hits
}

// link fills each missing transition from the state's longest proper suffix.
func (m *Matcher) link(next []uint32, hits []Set) {
	suffix := make([]uint32, len(hits))
	for queue := []uint32{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		hits[state].add(hits[suffix[state]])
		for c := range m.width {
			at, fallback := int(state)*m.width+c, next[int(suffix[state])*m.width+c]
			child := next[at]
			if child == 0 {
				next[at] = fallback
				continue
			}
			if state != 0 {
				suffix[child] = fallback
			}
			queue = append(queue, child)
		}
	}
}

// pack puts the states that end a phrase last, so that the loop in Match needs
// one load and one comparison a byte.
func (m *Matcher) pack(next []uint32, hits []Set) {
	rows, depth := make([]uint32, len(hits)), m.depth
	m.depth = nil
	for _, ending := range []bool{false, true} {
		m.firstHit = uint32(len(m.hits) * m.width)
		for state, set := range hits {
			if slices.ContainsFunc(set, func(word uint64) bool { return word != 0 }) == ending {
				rows[state] = uint32(len(m.hits) * m.width)
				m.hits, m.depth = append(m.hits, set), append(m.depth, depth[state])
			}
		}
	}
	m.next = make([]uint32, len(next))
	for state, row := range rows {
		for c := range m.width {
			m.next[int(row)+c] = rows[next[state*m.width+c]]
		}
	}
}
