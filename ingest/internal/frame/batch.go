package frame

import (
	"bytes"
	"slices"

	"github.com/logtriage/logtriage/ingest/internal/role"
)

const (
	// An object up to this size is left whole, with what it says of its records after them as well as before.
	maxWholeBytes = 4 << 20
	// A larger one goes on in parts of this size, so that a chunk holds a few.
	partBytes = 128 << 10
	// maxOpeningBytes is more than any export says of all its records.
	maxOpeningBytes = 32 << 10
	// maxKnownKeys bounds what a text of endless keys can make us remember.
	maxKnownKeys = 1000
)

// A divider follows a JSON object as it is copied, so that one with a huge batch of
// records, such as {"Records":[...]}, can be closed between two of them and opened again.
type divider struct {
	opening []byte // the object so far, less the records in its batches
	open    []container
	size    int // of the part so far
	divided bool
	whole   bool // the object is one record
	batches map[string]bool
}

type container struct {
	closer byte
	batch  bool
	start  int // of its contents in opening
}

func (d *divider) reset() {
	*d = divider{opening: d.opening[:0], open: d.open[:0], batches: d.batches}
}

// holdsRecords reports whether an array under key may be a batch.
func holdsRecords(key string) bool {
	return role.NewPlan([]string{key, "hits." + key, "data." + key}, nil).Roles.Has(role.Batch)
}

// copied takes bytes of the object that are no punctuation.
func (d *divider) copied(text ...byte) {
	d.size += len(text)
	d.opening = append(d.opening, text[:min(len(text), max(maxOpeningBytes-len(d.opening), 0))]...)
}

// push takes a byte outside any string, which comes after last. It reports whether the object should be divided at that byte, a comma.
func (d *divider) push(c, last byte) bool {
	n := len(d.open)
	switch {
	case d.whole:
	case c == '{' || c == '[':
		batch := c == '[' && last == ':' && d.afterBatchKey()
		d.copied(c)
		d.open = append(d.open, container{c + '}' - '{', batch, len(d.opening)})
		d.whole = n == maxDepth
	case c == ',' && n > 0 && d.open[n-1].batch && (last == '}' || last == ']'):
		d.opening = d.opening[:d.open[n-1].start]
		return (d.size > maxWholeBytes || d.divided && d.size > partBytes) && d.mayDivide()
	case (c == '}' || c == ']') && n > 0:
		if d.open[n-1].batch && (last == '}' || last == ']') {
			d.opening = d.opening[:d.open[n-1].start]
		}
		d.open = d.open[:n-1]
		fallthrough
	default:
		d.copied(c)
	}
	return false
}

func (d *divider) afterBatchKey() bool {
	before, ok := bytes.CutSuffix(d.opening, []byte(`":`))
	key := before[bytes.LastIndexByte(before, '"')+1:]
	if !ok || len(key) > maxNameBytes {
		return false
	}
	batch, known := d.batches[string(key)]
	if !known && len(d.batches) < maxKnownKeys {
		if d.batches == nil {
			d.batches = map[string]bool{}
		}
		batch = holdsRecords(string(key))
		d.batches[string(key)] = batch
	}
	return batch
}

// mayDivide reports whether the innermost batch lies only in other batches, and not in a record.
func (d *divider) mayDivide() bool {
	if len(d.opening) >= maxOpeningBytes || slices.ContainsFunc(d.open, func(c container) bool { return c.closer == ']' && !c.batch }) {
		return false
	}
	// A record's own list, such as an order's items, can have a batch's name.
	end := len(d.open)
	for end > 0 && d.open[end-1].closer == ']' {
		end--
	}
	start := end - 1
	for start > 0 && d.open[start-1].closer == '}' {
		start--
	}
	if start < 0 || rolesOf(closed(bytes.Clone(d.opening[d.open[start].start-1:]), d.open[start:]))&saysSomething != 0 {
		d.whole = start <= 0
		return false
	}
	return true
}

func closed(text []byte, open []container) []byte {
	for _, c := range slices.Backward(open) {
		text = append(text, c.closer)
	}
	return text
}

// divide appends the end of one part, a newline, and the start of the next.
func (d *divider) divide(out []byte) []byte {
	d.size, d.divided = 0, true
	return append(append(closed(out, d.open), '\n'), d.opening...)
}
