package layout

import "bytes"

const (
	// vectorBytes is the most that one node compares.
	vectorBytes = 32
	// maxNodes holds some thousand layouts in 1 MiB.
	maxNodes = 1 << 14
	// maxBranches bounds the time to find that a line fits no layout.
	maxBranches = 32
	// maxFastFields is the most values that a line on the fast path has.
	maxFastFields = 512
	// A trie that has had no room for this many lines starts afresh, as the log may have moved on.
	maxRefusals = 1 << 16
)

// What follows a node's literal.
const (
	thenValue   = iota
	thenLiteral // more literal: this one filled the node
	thenEnd
)

// A node is one step of the fast path: bytes that a line must have, and what
// follows them. Layouts that begin alike share their first nodes.
type node struct {
	literal [vectorBytes]byte
	mask    uint32 // a bit for each byte of the literal
	length  uint32
	then    uint32
	next    uint32 // the node after this one, or 0
	other   uint32 // the node to try if this one does not fit, or 0
	width   uint32 // the length of every string seen here, or noWidth; only a hint
	layout  *Layout
}

const noWidth = 1<<32 - 1 //nolint:unused // the vector kernel uses it

// A trie holds the known layouts. Its root is node 0.
type trie struct {
	nodes    []node
	steps    []node // of the layout being learnt
	refusals int
}

// learn adds the layout of doc, whose object is the whole of text, if there is room.
func (t *trie) learn(text []byte, doc *Doc) {
	if len(doc.spans) > maxFastFields || bytes.IndexByte(text, '\n') >= 0 {
		return
	}
	if len(t.nodes) < maxNodes && t.spell(text, doc) && t.insert() {
		return
	}
	if t.refusals++; t.refusals > maxRefusals {
		clear(t.nodes)
		t.nodes, t.refusals = t.nodes[:0], 0
	}
}

// spell sets steps to the nodes that match text, unless they are too many.
func (t *trie) spell(text []byte, doc *Doc) bool {
	t.steps = t.steps[:0]
	at := uint32(0)
	for _, s := range doc.spans {
		start, end := s.start, s.end
		switch s.kind {
		case String, Escaped:
			start, end = start-1, end+1
		case Null:
			end += uint32(len("null"))
		}
		if !t.step(text[at:start], node{then: thenValue, width: s.end - s.start}) {
			return false
		}
		at = end
	}
	return t.step(text[at:], node{then: thenEnd, layout: doc.Layout})
}

// step adds last, after as many full nodes as leave it a literal shorter than
// a vector. So no literal is ever both the whole of a step and part of one.
func (t *trie) step(literal []byte, last node) bool {
	if len(t.steps)+len(literal)/vectorBytes > 4*maxFastFields {
		return false
	}
	for ; len(literal) >= vectorBytes; literal = literal[vectorBytes:] {
		t.steps = append(t.steps, node{literal: [vectorBytes]byte(literal), mask: 1<<vectorBytes - 1, length: vectorBytes, then: thenLiteral})
	}
	last.length = uint32(copy(last.literal[:], literal))
	last.mask = 1<<last.length - 1
	t.steps = append(t.steps, last)
	return true
}

// insert follows steps as far as the trie has them, and hangs the rest on as a new branch.
func (t *trie) insert() bool {
	steps := t.steps
	for at, branches := uint32(0), 1; len(t.nodes) > 0; {
		n := &t.nodes[at]
		if n.literal == steps[0].literal && n.length == steps[0].length && n.then == steps[0].then {
			if n.then == thenEnd {
				return true
			}
			at, branches, steps = n.next, 1, steps[1:]
			continue
		}
		if branches++; branches > maxBranches {
			return false
		}
		if at = n.other; at == 0 {
			n.other = uint32(len(t.nodes))
			break
		}
	}
	for _, n := range steps {
		if n.then != thenEnd {
			n.next = uint32(len(t.nodes) + 1)
		}
		t.nodes = append(t.nodes, n)
	}
	return true
}
