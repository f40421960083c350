package aggregate

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

const (
	// maxKeptRaw is the longest record that a sample keeps unparsed. Most
	// samples are pushed out again, so parsing is put off where that is cheap.
	maxKeptRaw = 2048
	// A sample is an example, not a copy: these many bytes of a value are kept.
	maxSampleMessage = 600
	maxSampleValue   = 120
	// redactionLookahead is how far past a cut redaction reads, so that it
	// recognises a secret that starts before the cut.
	redactionLookahead = 8 << 10
	// traceKey tells redaction that a value is an id, however random it looks.
	traceKey = "trace_id"
)

// A pick is a sample under its record's hash.
type pick struct {
	hash uint64
	*sample
}

// A sample is one record.
type sample struct {
	at       stamp
	copies   int64  // 1, but in format 1, which kept identical records as one
	instance string // a name, or a pathInstance
	atStart  bool   // the time is that of its request's start
	trace    []byte
	raw      []byte          // empty once parsed into details
	details  *ingest.Details // nil until then
	secrets  redact.Secrets  // of the whole record, while details still show them
}

func (p pick) before(hash uint64, at stamp) bool {
	return p.hash < hash || p.hash == hash && p.at.compare(at) <= 0
}

// sampleHash orders records as if at random. It reads none of their text, so a snapshot's hashes give no secret away.
func sampleHash(r *ingest.Record) uint64 {
	const golden, other = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93
	h := uint64(r.Time) * golden
	if r.Time%1e9 == 0 || r.Time == ingest.NoTime || r.Inherited { // many records share such a time
		h += uint64(r.Line) * other
	}
	h = (h ^ h>>32) * other
	return (h ^ h>>32) * golden
}

// offer adds r to c's samples. Its hash must not be above c.cutoff.
func (c *cell) offer(hash uint64, at stamp, instance string, r *ingest.Record, reader *sampleReader) {
	last := len(c.samples) - 1
	full := last+1 == c.detail.samples
	if full && c.samples[last].before(hash, at) {
		return
	}
	i := c.placeOf(hash)
	for i <= last && c.samples[i].before(hash, at) {
		i++
	}
	var s *sample
	if full {
		s, c.samples = c.samples[last].sample, c.samples[:last]
	} else {
		s = reader.unused()
	}
	*s = sample{
		at: at, copies: 1, instance: instance, atStart: r.StampedAtStart,
		trace: append(s.trace[:0], r.Trace[:min(len(r.Trace), maxRawName)]...), raw: s.raw[:0],
	}
	if len(r.Raw) <= maxKeptRaw {
		if cap(s.raw) < len(r.Raw) {
			s.raw = nil // growing it would leave room to spare
		}
		s.raw = append(s.raw, r.Raw...)
	} else {
		reader.read(s, r.Raw)
	}
	c.samples = slices.Insert(c.samples, i, pick{hash, s})
	if n := len(c.samples); n == c.detail.samples {
		c.cutoff = c.samples[n-1].hash
	}
}

// placeOf returns the index of the first sample whose hash is not below hash. Hashes
// are spread evenly up to the cutoff, so a guess lands close, and reads little cold memory.
func (c *cell) placeOf(hash uint64) int {
	i := int(float64(hash) / (float64(c.cutoff) + 1) * float64(len(c.samples)))
	for i > 0 && c.samples[i-1].hash >= hash {
		i--
	}
	for i < len(c.samples) && c.samples[i].hash < hash {
		i++
	}
	return i
}

func (c *cell) mergeSamples(other []pick) {
	x, y := c.samples, other
	merged := make([]pick, 0, min(len(x)+len(y), c.detail.samples))
	for len(x)+len(y) > 0 && len(merged) < cap(merged) {
		if len(x) == 0 || len(y) > 0 && !x[0].before(y[0].hash, y[0].at) {
			x, y = y, x
		}
		merged, x = append(merged, x[0]), x[1:]
	}
	c.samples = merged
}

// A sampleReader parses sampled records in full, on one goroutine.
type sampleReader struct {
	describer *ingest.Describer
	redacts   bool
	spare     []*sample // pushed out, and kept for their memory
	// clean holds fields in which redaction found nothing, by their hash. Most come again and again.
	clean [1 << 12]ingest.Field
	seed  maphash.Seed
}

// maxSpareSamples evens out the samples that come and go, and holds little memory.
const maxSpareSamples = 256

func (r *sampleReader) recycle(s *sample) {
	if len(r.spare) < maxSpareSamples {
		r.spare = append(r.spare, s)
	}
}

func (r *sampleReader) unused() (s *sample) {
	if len(r.spare) == 0 {
		return new(sample)
	}
	s, r.spare = r.spare[len(r.spare)-1], r.spare[:len(r.spare)-1]
	return s
}

func newSampleReader(opts *Options) *sampleReader {
	return &sampleReader{describer: ingest.NewDescriber(opts.Read), redacts: !opts.NoRedact, seed: maphash.MakeSeed()}
}

func (r *sampleReader) read(s *sample, raw []byte) {
	s.details = new(r.describer.Describe(raw))
	s.details.Instance = ""
	s.secrets, s.raw = redact.FindIn(raw), nil
	s.scrubWith(r.scrub, r.redacts)
}

// scrub is Scrub, but does not look twice at a value that it left as it was. It returns
// the same copy of that each time, which makes samples quicker to compare.
func (r *sampleReader) scrub(secrets redact.Secrets, key, value string, limit int, redacts bool) string {
	if len(secrets) > 0 || len(value) > limit {
		return Scrub(secrets, key, value, limit, redacts)
	}
	hash := maphash.String(r.seed, key)*oddConstant + maphash.String(r.seed, value)
	known := &r.clean[hash%uint64(len(r.clean))]
	if *known == (ingest.Field{Key: key, Value: value}) && value != "" {
		return known.Value
	}
	scrubbed := Scrub(nil, key, value, limit, redacts)
	if scrubbed == value {
		*known = ingest.Field{Key: key, Value: value}
	}
	return scrubbed
}

// texts lists the strings of a sample that have a role, apart from its message.
func (s *sample) texts() [7]*string {
	d := s.details
	return [...]*string{&d.Node, &d.Version, &d.Route, &d.Peer, &d.Cause, &d.Frame, &d.Stack}
}

// scrub clips the sample's values, after redacting them if asked to.
func (s *sample) scrub(redacts bool) { s.scrubWith(Scrub, redacts) }

func (s *sample) scrubWith(scrub func(secrets redact.Secrets, key, value string, limit int, redacts bool) string, redacts bool) {
	s.trace = append(s.trace[:0], scrub(s.secrets, traceKey, string(s.trace), maxSampleValue, redacts)...)
	s.details.Message = scrub(s.secrets, "", s.details.Message, maxSampleMessage, redacts)
	for _, text := range s.texts() {
		if *text != "" {
			*text = scrub(s.secrets, "", *text, maxSampleMessage, redacts)
		}
	}
	for i, f := range s.details.Fields {
		s.details.Fields[i] = ingest.Field{
			Key:   scrub(nil, "", f.Key, maxSampleValue, redacts),
			Value: scrub(s.secrets, f.Key, f.Value, maxSampleValue, redacts),
		}
	}
	if redacts {
		s.secrets = nil
	}
}

// Scrub returns the value of key cut to limit bytes, and redacted if asked, also
// of the secrets found elsewhere in its record.
// A value that was cut no longer holds on to the original's memory.
func Scrub(secrets redact.Secrets, key, value string, limit int, redacts bool) string {
	long := len(value) > limit
	if redacts {
		value, _ = secrets.Field(key, value[:min(len(value), limit+redactionLookahead)])
	}
	if value = redact.Clip(value, limit); long {
		return strings.Clone(value)
	}
	return value
}
