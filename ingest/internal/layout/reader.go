package layout

import (
	"encoding/binary"

	"github.com/bytedance/sonic"
)

// Together these bound the work and memory that one line's keys can cost.
// Values past them are checked for syntax but get no slot.
const (
	maxDepth        = 16
	maxPathBytes    = 256
	maxNestedFields = 1024 // past this only top-level keys, which hold most roles, get slots
	maxFields       = 4096
)

// maxLayoutBytes bounds the remembered layouts, which are all forgotten when it is passed.
const maxLayoutBytes = 2 << 20

// layoutSlotBytes is about what a slot costs beside its path, plans included.
const layoutSlotBytes = 64

// A Reader splits lines into Docs. It serves one goroutine.
type Reader struct {
	generalOnly bool
	trie        trie

	layouts     map[string]*Layout // by their paths
	layoutBytes int

	// The line being split.
	doc     *Doc
	path    []byte // of the value in hand
	paths   []byte // of each slot so far, each after its length
	clipped bool   // some value got no slot
	keys    Arena
}

// NewReader returns a Reader. With generalOnly it learns no layouts, so Match never succeeds.
func NewReader(generalOnly bool) *Reader {
	return &Reader{generalOnly: generalOnly, layouts: map[string]*Layout{}}
}

// Valid reports whether text is one JSON value. Bad escapes and control bytes
// inside strings pass, and nesting deeper than sonic's fixed stack does not.
func Valid(text []byte) bool { return sonic.Valid(text) }

// Parse is the general path: it splits text into doc if text is a JSON object.
func (r *Reader) Parse(text []byte, doc *Doc) bool {
	if len(text) == 0 || text[0] != '{' || !Valid(text) {
		return false
	}
	r.begin(text, doc)
	end := r.object(0, 1)
	r.finish()
	if !r.generalOnly && !r.clipped {
		r.trie.learn(text[:end], doc)
	}
	return true
}

func (r *Reader) begin(text []byte, doc *Doc) {
	doc.text, doc.spans = text, doc.spans[:0]
	r.doc, r.path, r.paths, r.clipped = doc, r.path[:0], r.paths[:0], false
}

// object adds the members of the object that opens at i, and returns the index after it.
func (r *Reader) object(i, depth int) int {
	text, parent := r.doc.text, len(r.path)
	for i = skipFiller(text, i+1); i < len(text) && text[i] == '"'; i = skipFiller(text, i) {
		end, kind := stringEnd(text, i+1)
		r.push(text[i+1:end], kind)
		if i = skipFiller(text, end+1); i < len(text) {
			i = r.value(i, depth)
		}
		r.path = r.path[:parent]
	}
	return min(i+1, len(text))
}

// push extends the path by a key.
func (r *Reader) push(key []byte, kind Kind) {
	key = key[:min(len(key), maxPathBytes+1)]
	if kind == Escaped {
		r.keys.Reset()
		key = r.keys.Unescape(key)
	}
	if len(r.path) > 0 {
		r.path = append(r.path, '.')
	}
	r.path = append(r.path, key...)
}

// value adds the value at i under the path, and returns the index after it.
func (r *Reader) value(i, depth int) int {
	isObject := r.doc.text[i] == '{'
	if isObject && depth < maxDepth {
		return r.object(i, depth+1)
	}
	s, next := valueAt(r.doc.text, i)
	if isObject || depth > 1 && len(r.doc.spans) >= maxNestedFields {
		r.clipped = true
	} else {
		r.add(s)
	}
	return next
}

func (r *Reader) add(s span) {
	if len(r.path) > maxPathBytes || len(r.doc.spans) >= maxFields {
		r.clipped = true
		return
	}
	r.doc.spans = append(r.doc.spans, s)
	r.paths = append(binary.LittleEndian.AppendUint16(r.paths, uint16(len(r.path))), r.path...)
}

// finish gives the doc the layout of the paths that were added.
func (r *Reader) finish() {
	if r.doc.Layout = r.layouts[string(r.paths)]; r.doc.Layout != nil {
		return
	}
	if r.layoutBytes > maxLayoutBytes {
		clear(r.layouts)
		r.layoutBytes = 0
	}
	all := string(r.paths)
	l := &Layout{Paths: make([]string, 0, len(r.doc.spans))}
	for i := 0; i < len(all); {
		end := i + 2 + int(binary.LittleEndian.Uint16(r.paths[i:]))
		l.Paths = append(l.Paths, all[i+2:end])
		i = end
	}
	r.layouts[all], r.doc.Layout = l, l
	r.layoutBytes += len(all) + layoutSlotBytes*(len(l.Paths)+8)
}
