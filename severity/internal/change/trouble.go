package change

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// LeastOccasions is the fewest failures that are more than strays.
	LeastOccasions = 5
	// unseenStrays is how many strays a reference that shows none is taken to have.
	unseenStrays = 0.25
	// A rise to less than plainRatio times the usual needs this much more evidence for each time it falls short.
	plainRatio, modestEvidence = 5, 10
	// faintAllowance lowers the threshold for an error that is new, since few errors are.
	faintAllowance = 3
	// crowdedRatio is the least rise of a total that confirms a rise on one value of a field.
	crowdedRatio = 1.25
	// An error goes on unless it has been quiet for so many of its usual gaps, and so many seconds.
	quietGaps, quietSeconds = 4, 6
	// An error that is so many of its gaps late has ended. Few do so unprompted, so that is more than chance alone asks.
	endGaps = 6
)

// A trouble is one underlying error of a part, on however many routes it shows.
type trouble struct {
	part    *topology.Part
	symptom lexicon.Symptom
	streams []*aggregate.Stream
	series  aggregate.Series
	window  onset.Span
	shift   int64 // by which its log's clock seems to run ahead
	shape   onset.Shape
	cued    bool // it began with another that is surely new, so a late first record is no chance
}

// request finds the parts of a template that tell one request, or tenant, from another.
var request = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) \S+( \d{3}\b)?|, client: .*|\b\w+=[^ ,]+`)
})

func withoutRequest(template string) string { return request().ReplaceAllString(template, "") }

// group sorts a part's warnings, errors and other words of failure into troubles.
func (l *Log) group(p *topology.Part) []*trouble {
	type key struct {
		symptom     lexicon.Symptom
		class, text string
		shift       int64
	}
	var all []*trouble
	index := map[key]*trouble{}
	for _, s := range p.Log.Streams {
		r, sig := l.Map.Reading(s), s.Signature
		if r.Act != "" || sig.Level < ingest.Warn && !l.alarming(p, r, sig.Level) {
			continue
		}
		k := key{r.Symptom, sig.Class, "", l.Map.Shift(s.Evidence)}
		switch {
		case r.Symptom == lexicon.Failed:
		case r.Symptom == lexicon.Rejected:
			k.text = strconv.Itoa(r.Sample.Status)
		case r.Symptom.OfPeer() && len(r.Peers) > 0:
			k.text = r.Peers[0]
		case strings.ContainsAny(sig.Template, "/="):
			k.text = withoutRequest(sig.Template)
		default:
			k.text = sig.Template
		}
		if index[k] == nil {
			window := onset.Span{From: p.Coverage.From + k.shift, To: p.Coverage.To + k.shift}
			index[k] = &trouble{part: p, symptom: r.Symptom, window: window, shift: k.shift}
			all = append(all, index[k])
		}
		index[k].streams = append(index[k].streams, s)
	}
	for _, t := range all {
		t.series = onset.Cut(seriesOf(t.streams), t.window)
		t.shape = l.Shape(t.streams, t.series, t.window)
	}
	return all
}

// alarming reports whether a record below warn tells of trouble all the same.
func (l *Log) alarming(p *topology.Part, r *topology.Reading, level ingest.Level) bool {
	switch r.Symptom {
	case lexicon.None, lexicon.Missing:
		return false
	case lexicon.Failed, lexicon.Rejected:
		return true
	case lexicon.Failure, lexicon.Relayed, lexicon.Bug, lexicon.Timeout: // settings and counters are named with such words
		return level == ingest.Info && (p.Log.Errors == 0 || slices.Contains(r.Words, "failed") || slices.Contains(r.Words, "timed"))
	}
	return level == ingest.Info
}

func (l *Log) troubles() []*Change {
	troubles := slices.Concat(parallel.Map(l.Map.Logged(), l.group)...)
	var series []aggregate.Series
	for _, t := range troubles {
		if t.shape.Period == 0 && t.shift == 0 {
			series = append(series, t.series)
		}
		if rare := countOf(t.streams) < LeastOccasions; rare && t.level() >= ingest.Error {
			l.strays++
		} else if rare && t.symptom != lexicon.Rejected {
			l.rarities++
		}
	}
	l.retryBursts = onset.NewRetryBursts(series, l.Map.Span).Or(l.Past.retryBursts())
	found := parallel.Map(troubles, l.test)
	sure := slices.DeleteFunc(slices.Concat(found...), func(c *Change) bool { return c.Standing || !c.Novel || c.Evidence < faintAllowance })
	for i, t := range troubles {
		if t.cued = len(found[i]) == 1 && found[i][0].Routine && t.beginsWith(sure); t.cued {
			found[i] = l.test(t)
		}
	}
	all := slices.Concat(found...)
	return append(all, l.pooled(all)...)
}

// beginsWith reports whether t is an error whose first record comes within moments of the start of one of changes.
// Failed requests are left out: they also begin together when traffic does.
func (t *trouble) beginsWith(changes []*Change) bool {
	const moments = 2
	b := t.series.Buckets
	return len(b) > 0 && t.level() >= ingest.Error && t.symptom != lexicon.Failed && slices.ContainsFunc(changes, func(c *Change) bool {
		return math.Abs(c.Began-float64(b[0].First)) <= moments
	})
}

func (t *trouble) level() (level ingest.Level) {
	for _, s := range t.streams {
		level = max(level, s.Signature.Level)
	}
	return level
}

// test returns the changes in a trouble: its episodes, or else all of it.
func (l *Log) test(t *trouble) []*Change {
	var found []*Change
	episodes := t.shape.Episodes
	if len(episodes) == 0 && t.shape.Bursts == 0 {
		episodes = l.crowded(t)
	}
	for _, e := range episodes {
		if t.symptom == lexicon.Crash || l.Past.hasTheLike(t.streams, e) {
			continue
		}
		if n := len(found) - 1; n >= 0 && e.From-found[n].To <= found[n].Seconds() && e.Count.Rate() < plainRatio*found[n].Now {
			found[n].To, found[n].Ongoing = e.To, e.Ongoing
			found[n].Count, found[n].Expected = found[n].Count+e.Count.N, found[n].Expected+e.Expected
			found[n].Occasions, found[n].Evidence = found[n].Occasions+(e.Count.N-e.Expected)/e.ClusterSize, max(found[n].Evidence, e.Evidence)
			continue
		}
		found = append(found, l.episode(t, e))
	}
	if len(found) == 0 && (t.shape.Bursts == 0 || t.symptom == lexicon.Crash || l.Past != nil) {
		if c := l.whole(t); c != nil {
			found = append(found, c)
		}
	}
	for _, c := range found {
		l.finish(t, c)
	}
	return found
}

// crowded finds a rise on one value of a field, which may barely show in the total.
func (l *Log) crowded(t *trouble) []onset.Episode {
	if len(t.streams) > 1 || t.level() < ingest.Warn {
		return nil
	}
	span, ok := focus.Crowded(t.streams[0], t.window, l.threshold)
	if !ok {
		return nil
	}
	lenient := l.finder(t.streams, t.window)
	lenient.Threshold = 0 // the span was found by other evidence
	e := lenient.Test(t.series, span)
	if e.Evidence <= 0 || e.Count.N < crowdedRatio*e.Expected {
		return nil
	}
	doubt := t.window.Seconds() / int64(len(t.streams[0].Samples))
	e.Doubt = onset.Span{From: min(e.Doubt.From, span.From-doubt), To: max(e.Doubt.To, span.From+doubt)}
	e.Evidence += modestEvidence * plainRatio
	return []onset.Episode{e}
}

func (l *Log) episode(t *trouble, e onset.Episode) *Change {
	c := &Change{
		Evidence: e.Evidence, Count: e.Count.N, Expected: e.Expected, Occasions: (e.Count.N - e.Expected) / e.ClusterSize,
		Usual: e.Usual.Rate(), Now: e.Count.Rate(), Novel: (e.Novel || e.Usual.N == 0) && len(l.Past.streams(t.streams)) == 0,
	}
	c.during(e.Span, t.window)
	if e.Usual.N > 0 && !e.Novel {
		c.Earliest, c.Latest = float64(e.Doubt.From), float64(e.Doubt.To)
		// Rates drift by themselves, and with the time of day.
		c.Evidence -= modestEvidence * max(0, plainRatio-e.Count.N/max(e.Expected, 0.1))
	}
	if !e.Novel && c.Evidence < 0 { // unless the excess has a focus, which drift has not
		in, out := focus.Split(t.streams, e.Span)
		if len(focus.OfExcess(in, out, e.Expected/e.Count.N)) > 0 {
			c.Evidence = e.Evidence
		}
	}
	if l.retryBursts.Usual(e.Count.N, e.Seconds()) {
		c.Occasions, c.Evidence = 1, min(c.Evidence, -math.Log1p(l.strays))
	}
	return c
}

// whole sets all of a trouble against the baseline and the time before its first record.
func (l *Log) whole(t *trouble) *Change {
	b := t.series.Buckets
	if len(b) == 0 && t.window.Seconds() > 0 && len(t.streams[0].Series.Buckets) > 0 {
		return nil // a stray beyond the time that the logs cover
	}
	span, n := t.window, countOf(t.streams)
	if len(b) > 0 {
		span, n = onset.Span{From: b[0].First, To: b[len(b)-1].Last + 1}, onset.NewCurve(t.series).In(t.window).N
	}
	clusterSize := max(l.clusters.OfStream(t.streams[0]), onset.ClusterSize(t.series, t.window))
	if l.retryBursts.Usual(n, span.Seconds()) {
		clusterSize = n
	}
	c := &Change{Count: n, Occasions: n / clusterSize, Now: n / float64(max(span.Seconds(), 1))}
	gap := float64(span.Seconds()) / n
	before := float64(span.From - t.window.From)
	c.Novel = before > quietGaps*gap*clusterSize || c.Occasions < LeastOccasions && (before >= gap*clusterSize || span.Seconds() < onset.RetrySeconds)
	c.during(span, t.window)
	c.Standing = !c.Novel || len(b) == 0
	strays, exposure := max(l.strays-1, 0), float64(t.window.Seconds())/max(float64(span.Seconds()), gap, onset.RetrySeconds/2)
	if t.level() < ingest.Error {
		strays = max(l.strays+l.rarities-1, 0)
	}
	if l.Past != nil {
		if then := l.Past.streams(t.streams); len(then) > 0 {
			return l.aboveBaseline(t, c, then)
		}
		c.Novel, strays = true, (l.Past.strays+unseenStrays)*l.Past.Volume-unseenStrays
		exposure = max(exposure, 1) * (1 + 1/l.Past.Volume)
	}
	// The evidence that its records keep together, in less of the log's time and traffic than chance would put them.
	exposure /= max(1, l.traffic.Ratio(span, t.window.Without(span)...))
	together := (c.Occasions-1)*math.Log(max(exposure, 1)) - l.threshold + faintAllowance
	if l.Past == nil && !GoesOn(t.series, t.window.To) { // both ends of its span were searched for
		together -= math.Log(c.Occasions)
	}
	if l.Past == nil && !t.cued && c.Occasions >= LeastOccasions && (together <= 0 || exposure < onset.MinRatio && together < faintAllowance) {
		c.Novel, c.Standing = false, true // its first record came late by chance
	}
	banner := t.level() < ingest.Error && len(b) > 0 && c.Occasions < LeastOccasions && span.To <= t.part.Log.Series.Buckets[0].First+actionSeconds && l.Past == nil
	if c.Routine = !c.Novel || banner; !c.Routine {
		// Good-Turing: a log that has shown few errors once is unlikely to show another by chance.
		c.Evidence = -math.Log(strays+unseenStrays) - 1 + max(0, together)
	}
	return c
}

func (l *Log) aboveBaseline(t *trouble, c *Change, then []*aggregate.Stream) *Change {
	p := l.Past
	c.Novel, c.Expected, c.Usual = false, countOf(then)*p.Volume, countOf(then)/float64(max(p.window.Seconds(), 1))
	if e, ok := p.runUp(then); ok && c.Now >= onset.MinRatio*e.Usual.Rate() {
		c.Expected, c.Usual, c.Evidence, c.Novel = e.Usual.Rate()*float64(c.Seconds()), e.Usual.Rate(), e.Evidence, e.Novel
		c.From, c.Standing = e.From, false
		c.Earliest, c.Began, c.Latest = float64(e.Doubt.From), float64(e.From), float64(e.Doubt.To)
		return c
	}
	if c.Count < onset.MinRatio*c.Expected {
		return nil
	}
	clusterSize := max(c.Count/c.Occasions, onset.ClusterSize(seriesOf(then), p.window))
	before := p.counted(then)
	now := stat.Count{N: c.Count / clusterSize, Exposure: p.Volume, Dispersion: before.Dispersion}
	if before.N /= clusterSize; t.shape.Bursts > 0 { // a short baseline may fall between its bursts
		now.Dispersion = max(now.Dispersion, onset.Whole(t.series, t.window).Dispersion)
		before.Dispersion = now.Dispersion * max(1, p.Volume)
	}
	c.Occasions, c.Evidence = (c.Count-c.Expected)/clusterSize, stat.Exceeds(now, before)-l.threshold
	return c
}

// finish fills in what all changes of troubles have.
func (l *Log) finish(t *trouble, c *Change) {
	c.Kind, c.Part, c.Streams, c.Symptom, c.Level, c.Baseline = Errors, t.part, t.streams, t.symptom, t.level(), l.Past != nil
	if c.Novel && t.symptom.Grave() {
		c.Evidence = max(c.Evidence, faintAllowance)
	}
	c.samples, c.others = focus.Split(t.streams, c.Span)
	if len(c.samples) == 0 {
		c.samples, c.others = c.others, nil
	}
	gap := float64(c.Seconds()) / c.Count
	if c.Expected < 1 && c.From >= t.window.From {
		// It began no later than its first record, and a few of its gaps before that at most.
		first := func(at int64) {
			if at != ingest.NoTime && at/1e9 == c.From && at%1e9 != 0 {
				c.Latest = min(c.Latest, seconds(at))
				c.Began = c.Latest
			}
		}
		for _, s := range t.streams {
			first(s.Earliest)
		}
		for _, s := range c.samples {
			first(s.Time)
		}
		c.Earliest = c.Began - 2*gap
	}
	if first := c.samples[0]; first.AtStart {
		c.Latest += max(first.Duration, 0) / 1000
	}
	within := onset.Cut(t.series, c.Span)
	if c.Ongoing = c.Ongoing || GoesOn(within, t.window.To); c.Expected*plainRatio < c.Count && t.shift == 0 {
		c.Series = within
	}
	if c.Unordered = t.shift != 0; c.Unordered {
		shift := float64(t.shift)
		c.From, c.To, c.Earliest, c.Began, c.Latest = c.From-t.shift, c.To-t.shift, c.Earliest-shift, c.Began-shift, c.Latest-shift
	}
}

// GoesOn reports whether the quiet between a series and the end of its log is no more than lies between its records.
func GoesOn(s aggregate.Series, end int64) bool {
	if len(s.Buckets) == 0 {
		return false
	}
	span := onset.Span{From: s.Buckets[0].First, To: s.Buckets[len(s.Buckets)-1].Last + 1}
	gap := float64(span.Seconds()) / float64(len(s.Buckets))
	return float64(end-span.To) <= max(quietSeconds, endGaps*gap, 1.5*float64(onset.NewCurve(s).LongestGap(span)))
}

// pooled tests together the errors of each part that are too rare to test apart.
func (l *Log) pooled(changes []*Change) []*Change {
	pools := map[*topology.Part]*trouble{}
	var found []*Change
	for _, c := range changes {
		if c.Level >= ingest.Error && c.Count < LeastOccasions && (c.Novel || c.Routine) && !c.Unordered && c.Symptom != lexicon.Missing {
			if pools[c.Part] == nil {
				pools[c.Part] = &trouble{part: c.Part, window: c.Part.Coverage}
			}
			pools[c.Part].streams = append(pools[c.Part].streams, c.Streams...)
		}
	}
	for _, p := range l.Map.Logged() {
		t := pools[p]
		if t == nil || len(t.streams) < LeastOccasions {
			continue
		}
		t.series = onset.Cut(seriesOf(t.streams), t.window)
		for _, e := range l.Shape(t.streams, t.series, t.window).Episodes {
			c := l.episode(t, e)
			c.Occasions = min(c.Occasions, float64(len(onset.Cut(t.series, e.Span).Buckets))) // one failure may write many different lines
			l.finish(t, c)
			found = append(found, c)
		}
	}
	return found
}
