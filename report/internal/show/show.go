// Package show reads the inputs again to pick out the records behind a finding.
package show

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/severity"
)

const (
	// minIDPrefix is the shortest start of a signature's id that stands for it.
	minIDPrefix = 6
	// Unless a Query says Full, this many bytes of a value are shown: about a
	// screen of a raw record, and a few lines of a message.
	maxShownRaw     = 2000
	maxShownMessage = 500
	// maxServiceWidth keeps one long name from pushing every message off the screen.
	maxServiceWidth = 20
)

// A Query picks records to show. Those of its selectors that are set must all match.
type Query struct {
	Signature string // an id, or a unique prefix of six or more digits
	Class     string
	Cause     string         // an id, or a prefix of six or more digits; its records come in time order
	Trace     string         // its records come in time order; all others in input order
	Places    []ingest.Place // the records that hold any of these lines

	Timeline bool // in time order, and with their stack traces
	Brief    bool // leave out Signature, and Raw where there is a message

	Limit   int  // 0 for all
	Offset  int  // how many to skip, from the end if Tail
	Tail    bool // the last ones, not the first
	Context int  // how many neighbours in its file to show on each side of a record
	Full    bool // do not clip long values
}

// A Record is a record ready to print. It is redacted unless the options say
// otherwise, but Message and Raw may still hold control characters.
type Record struct {
	ingest.Place
	Signature                    string // the id; empty for a neighbour that the scan did not count
	Time                         int64  // Unix nanoseconds, or ingest.NoTime
	Level                        ingest.Level
	Service, Class, Message, Raw string
	IsContext                    bool // a neighbour, not a match

	// For a timeline:
	Stack        string // the stack trace, without its envelopes
	ServiceWidth int    // of the column that lines up the services
}

// Read reads in again and emits the records that q picks. The findings must come
// from a Scan of in with the same options. It returns how many records match,
// shown or not, and stops at the first error from emit.
func Read(ctx context.Context, in *ingest.Input, f *severity.Findings, opts aggregate.Options, q Query, emit func(Record) error) (matched int64, err error) {
	if q.Limit < 0 || q.Offset < 0 || q.Context < 0 || q.Context > maxContext {
		return 0, fmt.Errorf("--limit and --offset cannot be negative, and --context is from 0 to %d", maxContext)
	}
	now := f.Period
	s := &selector{ctx: ctx, in: in, period: now, opts: opts, query: q, found: make([]bool, len(q.Places))}
	s.opts.Read.Workers = 1 // for input order
	if s.match, err = opts.Filter.Matcher(); err != nil {
		return 0, err
	}
	if q.Signature != "" {
		if s.signature, err = signatureByID(now, q.Signature); err != nil {
			return 0, err
		}
	}
	if q.Cause != "" {
		if s.chain, err = chainOf(f, q.Cause); err != nil {
			return 0, err
		}
	}
	if q.Timeline {
		s.describer = ingest.NewDescriber(opts.Read)
		for _, service := range now.Services {
			s.serviceWidth = max(s.serviceWidth, min(utf8.RuneCountInString(service.Name), maxServiceWidth))
		}
	}
	if q.inTimeOrder() || len(q.Places) > 0 {
		if matched, err = s.showGathered(emit); err == nil {
			err = s.missingPlace()
		}
		return matched, err
	}
	for _, sig := range now.Signatures {
		if s.wants(sig) {
			matched += sig.Count
		}
	}
	from, to := q.page(matched)
	return matched, s.visitRange(from, to, func(r *ingest.Record, p position) error { return emit(s.shown(r, p != atMatch)) })
}

func (q Query) inTimeOrder() bool { return q.Trace != "" || q.Cause != "" || q.Timeline }

// page returns the first of total matches that q shows, and the first after those.
func (q Query) page(total int64) (from, to int64) {
	from, to = min(int64(q.Offset), total), total
	if q.Limit > 0 {
		to = from + min(int64(q.Limit), total-from)
	}
	if q.Tail {
		return total - to, total - from
	}
	return from, to
}

func signatureByID(p *aggregate.Period, prefix string) (*aggregate.Signature, error) {
	if len(prefix) < minIDPrefix {
		return nil, fmt.Errorf("the signature id %q is too short: give at least %d of its digits", prefix, minIDPrefix)
	}
	var found *aggregate.Signature
	for _, sig := range p.Signatures {
		if !strings.HasPrefix(sig.ID, strings.ToLower(prefix)) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("%q starts the ids of two signatures, %s and %s: give more digits", prefix, found.ID, sig.ID)
		}
		found = sig
	}
	if found == nil {
		return nil, fmt.Errorf("no signature has the id %q: give the same inputs and flags as the scan that printed it", prefix)
	}
	return found, nil
}

// A selector tells which records a query picks, and readies them for showing.
type selector struct {
	ctx       context.Context
	in        *ingest.Input
	period    *aggregate.Period
	opts      aggregate.Options
	query     Query
	match     *ingest.Matcher
	signature *aggregate.Signature
	chain     []stretch // of the query's cause
	found     []bool    // for each of the query's places

	describer    *ingest.Describer // for a timeline
	serviceWidth int
}

func (s *selector) wants(sig *aggregate.Signature) bool {
	return sig != nil && (s.signature == nil || sig == s.signature) && (s.query.Class == "" || namesClass(s.query.Class, sig.Class))
}

// namesClass reports whether name is class, perhaps with the package that records lose.
func namesClass(name, class string) bool {
	before, found := strings.CutSuffix(name, class)
	return found && class != "" && (before == "" || strings.ContainsAny(before[len(before)-1:], `.:\`))
}

func (s *selector) picks(r *ingest.Record) bool {
	if len(s.query.Places) > 0 && !s.atPlace(r) {
		return false
	}
	if s.query.Trace != "" && string(r.Trace) != s.query.Trace || s.signature != nil && r.Level != s.signature.Level {
		return false
	}
	if s.query.Class != "" && len(r.Class) == 0 || !s.match.Match(r) || s.chain != nil && !s.inChain(r) {
		return false
	}
	return s.signature == nil && s.query.Class == "" || s.wants(s.period.SignatureOf(r))
}

func (s *selector) shown(r *ingest.Record, isContext bool) Record {
	maxMessage, maxRaw := maxShownMessage, maxShownRaw
	if s.query.Full {
		maxMessage, maxRaw = math.MaxInt32, math.MaxInt32
	}
	secrets := redact.Find(string(r.Raw))
	shown := Record{
		Place: ingest.Place{Label: s.opts.Label, File: r.File, Line: r.Line},
		Time:  r.Time, Level: r.Level, Service: aggregate.Name(r.Service), Class: aggregate.Name(r.Class),
		Message:   aggregate.Scrub(secrets, "", string(r.Message), maxMessage, !s.opts.NoRedact),
		IsContext: isContext, ServiceWidth: s.serviceWidth,
	}
	if s.query.Timeline && (bytes.Contains(r.Raw, []byte("\n")) || bytes.Contains(r.Raw, []byte(`\n`))) {
		shown.Stack = aggregate.Scrub(secrets, "", s.describer.Stack(r.Raw), maxRaw, !s.opts.NoRedact)
	}
	if s.query.Brief && shown.Message != "" {
		return shown
	}
	shown.Raw = aggregate.Scrub(secrets, "", string(r.Raw), maxRaw, !s.opts.NoRedact)
	if sig := s.period.SignatureOf(r); sig != nil {
		shown.Signature = sig.ID
	}
	return shown
}

// read visits the records in input order until visit returns false.
func (s *selector) read(visit func(*ingest.Record) bool) error {
	stats := s.in.Read(s.ctx, s.opts.Read, func() func(*ingest.Record) bool { return visit })
	if stats.Interrupted {
		return s.ctx.Err()
	}
	for _, p := range stats.Problems {
		if !slices.ContainsFunc(s.period.Stats.Problems, func(known ingest.Problem) bool {
			return known.Message == p.Message && strings.HasSuffix(known.File, p.File) // known may have a label
		}) {
			return fmt.Errorf("%s: %s", redact.Printable(p.File), p.Message)
		}
	}
	return nil
}
