package severity

import (
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/traces"
	"github.com/logtriage/logtriage/severity/internal/words"
)

const (
	// leastSeconds is the shortest window in which one-second counts can show a change.
	leastSeconds = 10
	// shortSeconds and fewRecords are where finding no change stops meaning much.
	shortSeconds = 120
	fewRecords   = 20
)

// Assess reads the findings from a tally. baseline is a healthy period to compare
// with; if it is nil, the earlier records that the tally kept serve, if any.
// The tallies are not changed.
func Assess(t, baseline *aggregate.Tally) *Findings {
	return assess(aggregate.Group(t, baseline))
}

// An assessment is findings under construction.
type assessment struct {
	*Findings
	window   onset.Span // empty if no record has a time
	traffic  onset.Traffic
	bar      float64 // the evidence that a change in one stream needs
	fields   *focus.Index
	flurries onset.Flurries
	clumps   traces.Clumps
	past     *past // nil without a baseline
	// levelless says that every record is info, as when a log has no levels.
	levelless bool

	streams []*aggregate.Stream
	of      map[*aggregate.Signature]*Signature
	quiet   map[string]onset.Span // by service, its silence
	signs   []*sign
	origin  string // the commonest first error of traces in which several services fail, in words
}

func assess(now, before *aggregate.Period) *Findings {
	a := newAssessment(now, before)
	if a.window.Seconds() >= leastSeconds {
		a.findSilences()
		a.findChanges()
		a.findServiceChanges()
	}
	if a.past != nil {
		a.compare()
	}
	a.findSlowdowns()
	a.focusSigns()
	a.followTraces()
	a.nameCauses()
	a.grade()
	a.tidyEvents()
	a.noteLimits()
	return a.Findings
}

func newAssessment(now, before *aggregate.Period) *assessment {
	a := &assessment{
		Findings:  &Findings{Period: now, Baseline: before},
		window:    windowOf(now),
		fields:    focus.NewIndex(now),
		clumps:    traces.NewClumps(now),
		levelless: !slices.ContainsFunc(now.Signatures, func(s *aggregate.Signature) bool { return s.Level != ingest.Info }),
		of:        make(map[*aggregate.Signature]*Signature, len(now.Signatures)),
		quiet:     map[string]onset.Span{},
	}
	tested := 0
	a.Signatures = mapAll(now.Signatures, func(sig *aggregate.Signature) *Signature { return describe(sig, now) })
	for _, sig := range a.Signatures {
		a.of[sig.Signature] = sig
		a.streams = append(a.streams, sig.Streams...)
		for _, s := range sig.Streams {
			if (sig.Level >= ingest.Warn || a.levelless) && s.Count >= onset.MinRecords {
				tested++
			}
		}
	}
	a.Services = mapAll(now.Services, func(s *aggregate.Service) *Service {
		return &Service{Service: s, ErrorsPerMinute: perMinute(s.Errors, now), Trend: Steady, Duration: percentiles(s.Streams)}
	})
	a.bar = stat.Bar(tested)
	a.traffic = onset.NewTraffic(a.streams, a.window)
	if before != nil && before.Records > 0 {
		a.past = newPast(now, before)
	}
	return a
}

func windowOf(p *aggregate.Period) onset.Span {
	if p.From.IsZero() && p.To.IsZero() {
		return onset.Span{}
	}
	return onset.Span{From: p.From.Unix(), To: p.To.Unix() + 1}
}

// finder returns a finder that does not take the streams for which own is true as a measure of traffic.
func (a *assessment) finder(own func(*aggregate.Stream) bool) onset.Finder {
	return onset.Finder{Window: a.window, Traffic: a.traffic.Apart(own), Bar: a.bar}
}

// clock spells a time of day in UTC, with its date if the window is long enough to need one.
func (a *assessment) clock(second int64) string {
	const day = 24 * 3600
	if a.window.Seconds() > day {
		return moment(second).Format("Jan 2 15:04:05")
	}
	return moment(second).Format(time.TimeOnly)
}

func moment(second int64) time.Time { return time.Unix(second, 0).UTC() }

func (a *assessment) noteLimits() {
	const fallback = ": ranked by level and count"
	switch seconds := a.window.Seconds(); {
	case a.Period.Records == 0 || len(a.Causes) > 0 && seconds > 0:
	case seconds == 0 && len(a.Causes) > 0:
		a.Notes = append(a.Notes, "no timestamps: causes rest on the baseline alone")
	case seconds == 0:
		a.Notes = append(a.Notes, "no timestamps, so no change can be seen"+fallback)
	case seconds < shortSeconds:
		a.Notes = append(a.Notes, "the window ("+words.Seconds(seconds-1)+") is too short to show change"+fallback)
	case a.Period.Records < fewRecords:
		a.Notes = append(a.Notes, "too few records to show change"+fallback)
	}
	if a.levelless && len(a.Causes) > 0 && a.Causes[0].Signature != nil {
		a.Notes = append(a.Notes, "no record is a warning or an error, so a new message of any kind is taken for a cause")
	}
	if a.origin != "" && len(a.Causes) == 0 {
		a.Notes = append(a.Notes, "nothing changed, but failures spread from "+a.origin)
	}
	switch {
	case a.Baseline != nil && a.past == nil:
		a.Notes = append(a.Notes, "thin baseline: it has no records, and was not used")
	case a.past != nil && a.past.thin:
		a.Notes = append(a.Notes, "thin baseline ("+a.past.size()+"): what it lacks may not be new, so confidence is lower")
	}
}
