package change

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// A baseline is thin if it has under so many records or seconds, or the input is so many times its size.
	thinRecords, thinSeconds, thinVolume = 200, 60, 20
	// leastShared is the fewest signatures whose median shows the volume; one or two may be the trouble itself.
	leastShared = 3
	// adjoinSeconds is the longest pause between a baseline and the input that follows on from it.
	adjoinSeconds = 5 * 60
)

// Past is a baseline, made ready for comparing. The unexported methods of a nil Past find nothing.
type Past struct {
	*aggregate.Period
	Volume float64 // how many records now for each one then, if nothing changed
	Thin   bool    // what it lacks may not be new

	window     onset.Span
	signatures map[string]*aggregate.Signature // by ID
	load       float64                         // Volume, for each second
	adjoins    bool                            // it ends where the input begins
	strays     float64                         // how many of its errors have only a few records
}

func newPast(now, before *aggregate.Period, window onset.Span) *Past {
	p := &Past{Period: before, signatures: map[string]*aggregate.Signature{}, load: 1}
	if !before.From.IsZero() {
		p.window = onset.Span{From: before.From.Unix(), To: before.To.Unix() + 1}
	}
	for _, sig := range before.Signatures {
		p.signatures[sig.ID] = sig
		if sig.Level >= ingest.Error && sig.Count < LeastOccasions {
			p.strays++
		}
	}
	length := float64(now.Records) / float64(before.Records)
	timed := min(p.window.Seconds(), window.Seconds()) >= LeastSeconds
	if timed {
		length = float64(window.Seconds()) / float64(p.window.Seconds())
	}
	p.Volume = max(p.sharedVolume(now, length), 1e-9)
	if timed {
		between := window.From - p.window.To
		p.load, p.adjoins = p.Volume/length, -thinSeconds <= between && between <= adjoinSeconds
	}
	p.Thin = before.Records < thinRecords || p.Volume > thinVolume || timed && length > 1 && p.window.Seconds() < thinSeconds
	return p
}

// sharedVolume returns the median ratio of counts over the signatures of both
// periods. Routine records are the better witnesses: errors rise together in an
// outage, so they may show no more than a few times the load that the lengths do.
func (p *Past) sharedVolume(now *aggregate.Period, length float64) float64 {
	const leastRecords, mostLoad = 20, 4
	var routine, all []float64
	for _, sig := range now.Signatures {
		if then := p.signatures[sig.ID]; then != nil && sig.Count+then.Count >= leastRecords {
			ratio := float64(sig.Count) / float64(then.Count)
			if all = append(all, ratio); sig.Level < ingest.Warn {
				routine = append(routine, ratio)
			}
		}
	}
	slices.Sort(routine)
	slices.Sort(all)
	switch {
	case len(routine) >= leastShared || len(routine) > 0 && len(all) < leastShared:
		return stat.Median(routine)
	case len(routine) > 0: // neither is sure: believe the one that tells of less change
		few, many := stat.Median(routine), stat.Median(all)
		return min(max(length, min(few, many)), max(few, many))
	case len(all) >= leastShared:
		return min(stat.Median(all), mostLoad*length)
	}
	return length
}

// Signature returns the baseline's signature of that id, or nil.
func (p *Past) Signature(id string) *aggregate.Signature { return p.signatures[id] }

// Differs returns the evidence that so many records now are not what the baseline's streams lead one to expect.
func (p *Past) Differs(now float64, then []*aggregate.Stream) float64 {
	before := p.counted(then)
	return stat.Differ(stat.Count{N: now, Exposure: p.Volume, Dispersion: before.Dispersion}, before)
}

// Absence returns the evidence that it is no chance to find none of the baseline's streams.
func (p *Past) Absence(then []*aggregate.Stream) float64 {
	before := p.counted(then)
	return stat.Differ(stat.Count{Exposure: p.Volume, Dispersion: before.Dispersion / min(1, p.Volume)}, before)
}

// counted returns the baseline's streams as a count that varies as their series does.
func (p *Past) counted(then []*aggregate.Stream) stat.Count {
	c := stat.Count{N: countOf(then), Exposure: 1}
	if series := seriesOf(then); len(series.Buckets) > 1 {
		c.Dispersion = onset.Whole(series, p.window).Dispersion
	}
	return c
}

// streams returns the baseline's streams of the same signatures and services.
func (p *Past) streams(now []*aggregate.Stream) (then []*aggregate.Stream) {
	for _, s := range now {
		if p == nil || p.signatures[s.Signature.ID] == nil {
			continue
		}
		streams := p.signatures[s.Signature.ID].Streams
		if i, found := slices.BinarySearchFunc(streams, s.Service, func(s *aggregate.Stream, name string) int { return cmp.Compare(s.Service, name) }); found {
			then = append(then, streams[i])
		}
	}
	return then
}

func (p *Past) durations(service string) aggregate.Histogram {
	if p != nil {
		if i := slices.IndexFunc(p.Services, func(s *aggregate.Service) bool { return s.Name == service }); i >= 0 {
			return p.Services[i].Activity.Total().Durations
		}
	}
	return aggregate.Histogram{}
}

// paused reports whether a service was ever quiet in the baseline for half of so many seconds.
func (p *Past) paused(service string, seconds int64) bool {
	return p != nil && slices.ContainsFunc(p.Services, func(s *aggregate.Service) bool {
		b := s.Series.Buckets
		return s.Name == service && len(b) > 0 && 2*max(onset.NewCurve(s.Series).LongestGap(p.window), p.window.To-b[len(b)-1].Last) >= seconds
	})
}

func (p *Past) retryBursts() onset.RetryBursts {
	if p == nil || p.window.Seconds() == 0 {
		return onset.RetryBursts{}
	}
	var troubled []aggregate.Series
	for _, sig := range p.Signatures {
		if sig.Level >= ingest.Warn {
			troubled = append(troubled, sig.Series)
		}
	}
	return onset.NewRetryBursts(troubled, p.window)
}

// runUp returns the episode that the baseline's streams were in as the input began, if any:
// the cut between the two periods fell inside an incident.
func (p *Past) runUp(then []*aggregate.Stream) (onset.Episode, bool) {
	const lastPart = 4
	if !p.adjoins {
		return onset.Episode{}, false
	}
	episodes := onset.Finder{Window: p.window, Threshold: stat.Threshold(1)}.Find(seriesOf(then)).Episodes
	if len(episodes) != 1 {
		return onset.Episode{}, false
	}
	e := episodes[0]
	return e, e.Ongoing && (e.Novel || lastPart*e.Seconds() <= p.window.Seconds()) && e.Count.N >= plainRatio*e.Expected
}

// hasTheLike reports whether streams were about as busy at some time in the baseline as in an episode.
func (p *Past) hasTheLike(streams []*aggregate.Stream, e onset.Episode) bool {
	then := p.streams(streams)
	if len(then) == 0 || p.window.Seconds() == 0 {
		return false
	}
	if _, began := p.runUp(then); began {
		return false
	}
	seconds := min(e.Seconds(), p.window.Seconds())
	busiest := onset.NewCurve(seriesOf(then)).Busiest(seconds) / float64(seconds)
	return (busiest*p.load*float64(e.Seconds())-e.Expected)*onset.MinRatio > e.Count.N-e.Expected
}
