package ingest

import "bytes"

// RecheckedShare is the least share of the text that Options.Recheck reads both ways. It costs about a twentieth of a scan.
const RecheckedShare = 0.02

// A recheck reads some of a worker's chunks the general way too, in step with the fast way.
type recheck struct {
	general *parser
	owed    float64 // bytes still to recheck; negative when ahead
	active  bool    // on the chunk in hand, and so far in agreement
}

// begin picks a worker's first chunk, and then as many as keep up the share.
func (k *recheck) begin(text []byte, firstLine int64, opts Options) {
	k.owed += RecheckedShare * float64(len(text))
	if k.active = opts.Recheck && k.owed > 0; !k.active {
		return
	}
	if k.general == nil {
		opts.GeneralOnly, opts.Explain = true, false
		k.general = newParser(opts)
	}
	k.owed -= float64(len(text))
	k.general.reset(text, firstLine)
}

// differs compares the fast way's next record, or nil at the chunk's end, with the general way's.
// It returns the line at which they part, or 0. After that it leaves the chunk alone.
func (k *recheck) differs(fast *Record) (line int64) {
	switch general := k.general.next(); {
	case fast != nil && general != nil && !sameRecord(fast, general):
		line = min(fast.Line, general.Line)
	case fast != nil && general == nil:
		line = fast.Line
	case fast == nil && general != nil:
		line = general.Line
	}
	k.active = line == 0
	return line
}

// sameRecord compares all that a tally counts by.
func sameRecord(a, b *Record) bool {
	return a.Line == b.Line && a.Time == b.Time && a.Level == b.Level && a.Status == b.Status && a.Duration == b.Duration &&
		bytes.Equal(a.Service, b.Service) && bytes.Equal(a.Class, b.Class) && bytes.Equal(a.Message, b.Message) &&
		bytes.Equal(a.Trace, b.Trace) && bytes.Equal(a.Instance, b.Instance)
}
