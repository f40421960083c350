package aggregate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate/internal/lowest"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// maxByValues covers the tenants, hosts or routes of a very large system, in
// about 30 MB a worker.
const maxByValues = 250_000

// A breakdown counts records by the value of one key.
type breakdown struct {
	path         string
	key          *ingest.Key
	redacts      bool
	values       *lowest.Set[byValue]
	all, missing ValueCount
}

type byValue struct {
	ValueCount
	saved string // Value as a snapshot holds it: always redacted
	// copied says that each record so far names the value, or a part of it, as a secret elsewhere.
	copied bool
}

// spell takes the spelling of w if that is to be preferred. A value that one record shows
// is shown, as that record's sample would be, so the order of the records does not matter.
func (v *byValue) spell(w byValue) {
	if v.copied && (!w.copied || w.saved < v.saved) {
		v.Value, v.saved, v.copied = w.Value, w.saved, w.copied
	}
}

func newBreakdown(path string, redacts bool) *breakdown {
	return &breakdown{path: path, key: ingest.NewKey(path), redacts: redacts, values: lowest.New[byValue](maxByValues)}
}

func (v *ValueCount) add(w ValueCount) {
	v.Records += w.Records
	v.Errors += w.Errors
}

func (b *breakdown) add(r *ingest.Record) {
	one := ValueCount{Records: 1}
	if r.Level >= ingest.Error {
		one.Errors = 1
	}
	b.all.add(one)
	value, ok := r.Lookup(b.key)
	if !ok {
		b.missing.add(one)
		return
	}
	v, isNew := b.values.Entry(xxh3.Hash(value))
	switch {
	case v == nil:
		return
	case isNew:
		*v = b.spelling(string(value), r)
	case v.copied:
		v.spell(b.spelling(string(value), r))
	}
	v.add(one)
}

// spelling returns a value, with no counts, as the record that has it allows it to be shown.
func (b *breakdown) spelling(value string, r *ingest.Record) (v byValue) {
	secrets := redact.FindIn(r.Raw)
	v.Value, v.saved = Scrub(secrets, b.path, value, maxSampleValue, b.redacts), Scrub(secrets, b.path, value, maxSampleValue, true)
	v.copied = len(secrets) > 0 && v.saved != Scrub(nil, b.path, value, maxSampleValue, true)
	return v
}

func (b *breakdown) addValue(hash uint64, w byValue) {
	if v, isNew := b.values.Entry(hash); isNew {
		*v = w
	} else if v != nil {
		v.spell(w)
		v.add(w.ValueCount)
	}
}

func (b *breakdown) merge(src *breakdown) {
	b.all.add(src.all)
	b.missing.add(src.missing)
	for hash, v := range src.values.All() {
		b.addValue(hash, *v)
	}
}

// forSaving returns the values as a snapshot holds them. Guesses could be checked
// against a secret's hash, so values that are redacted alike become one.
func (b *breakdown) forSaving() *lowest.Set[byValue] {
	out := newBreakdown(b.path, true)
	for hash, v := range b.values.All() {
		if strings.Contains(v.saved, redact.Mark) {
			hash = xxh3.HashString(v.saved)
		}
		out.addValue(hash, *v)
	}
	return out.values
}

func (b *breakdown) readOut() *Breakdown {
	out := &Breakdown{Key: b.path, Missing: b.missing, Values: make([]ValueCount, 0, b.values.Len())}
	counted := b.missing
	for _, v := range b.values.All() {
		out.Values = append(out.Values, v.ValueCount)
		counted.add(v.ValueCount)
		out.Distinct++
		if v.Errors > 0 {
			out.Hit++
		}
	}
	out.Rest = ValueCount{Records: b.all.Records - counted.Records, Errors: b.all.Errors - counted.Errors}
	if out.Rest.Records > 0 {
		out.Distinct = int64(math.Round(float64(out.Distinct) / b.values.Share()))
		out.Hit = int64(math.Round(float64(out.Hit) / b.values.Share()))
	}
	slices.SortFunc(out.Values, func(x, y ValueCount) int {
		return cmp.Or(cmp.Compare(y.Errors, x.Errors), cmp.Compare(y.Records, x.Records), cmp.Compare(x.Value, y.Value))
	})
	return out
}
