package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/words"
)

const (
	// A baseline is thin if it has under so many records or under a minute, or the input is so many times its size.
	thinRecords = 200
	thinVolume  = 20
	// leastShared is the fewest signatures whose median shows the volume; one or two may be the trouble itself.
	leastShared = 3
)

// past is the baseline, made ready for comparing.
type past struct {
	*aggregate.Period
	window     onset.Span
	signatures map[string]*aggregate.Signature // by ID
	volume     float64                         // how many records now for each one then, if nothing changed
	load       float64                         // the same, for each second
	thin       bool
	adjoins    bool // it ends where the window begins
	rare       int  // how many of its errors have only a few records: such ones come and go
}

func newPast(now, before *aggregate.Period) *past {
	p := &past{Period: before, window: windowOf(before), signatures: map[string]*aggregate.Signature{}, load: 1}
	for _, sig := range before.Signatures {
		p.signatures[sig.ID] = sig
		if sig.Level >= ingest.Error && sig.Count < leastOccasions {
			p.rare++
		}
	}
	length := float64(now.Records) / float64(before.Records)
	timed := min(p.window.Seconds(), windowOf(now).Seconds()) >= leastSeconds
	if timed {
		length = float64(windowOf(now).Seconds()) / float64(p.window.Seconds())
	}
	p.volume = p.sharedVolume(now, length)
	if timed {
		p.load = p.volume / length
		between := windowOf(now).From - p.window.To
		p.adjoins = -minute <= between && between <= minorSeconds
	}
	p.thin = before.Records < thinRecords || p.volume > thinVolume || timed && length > 1 && p.window.Seconds() < minute
	return p
}

// sharedVolume returns the median ratio of counts over the signatures of both
// periods. Routine records are the better witnesses: errors rise together in an
// outage, so they may show no more than a few times the load that the lengths do.
func (p *past) sharedVolume(now *aggregate.Period, length float64) float64 {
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

// stream returns the baseline's stream of the same signature and service, or nil. So does a nil past.
func (p *past) stream(now *aggregate.Stream) *aggregate.Stream {
	if p == nil || p.signatures[now.Signature.ID] == nil {
		return nil
	}
	streams := p.signatures[now.Signature.ID].Streams
	if i, found := slices.BinarySearchFunc(streams, now.Service, compareService); found {
		return streams[i]
	}
	return nil
}

// flurries describes those of the baseline's warnings and errors. A nil past has none.
func (p *past) flurries() onset.Flurries {
	if p == nil || p.window.Seconds() == 0 {
		return onset.Flurries{}
	}
	var troubled []aggregate.Series
	for _, sig := range p.Signatures {
		if sig.Level >= ingest.Warn {
			troubled = append(troubled, sig.Series)
		}
	}
	return onset.NewFlurries(troubled, p.window)
}

func compareService(s *aggregate.Stream, name string) int { return cmp.Compare(s.Service, name) }

// runUp returns the episode that a stream of the baseline was in as the window began, if any.
func (p *past) runUp(then *aggregate.Stream, clump float64) (onset.Episode, bool) {
	if then == nil || !p.adjoins {
		return onset.Episode{}, false
	}
	episodes := onset.Finder{Window: p.window, Bar: stat.Bar(1), Clump: clump}.Find(then.Series).Episodes
	if len(episodes) != 1 {
		return onset.Episode{}, false
	}
	e := episodes[0]
	return e, e.Ongoing && burstParts*e.Seconds() <= p.window.Seconds() && e.Count.N >= plainRatio*e.Expected
}

// hasTheLike reports whether a stream was about as busy at some time in the baseline as in an episode.
func (p *past) hasTheLike(stream *aggregate.Stream, e onset.Episode, clump float64) bool {
	then := p.stream(stream)
	if _, began := p.runUp(then, clump); began || then == nil || p.window.Seconds() == 0 {
		return false
	}
	seconds := min(e.Seconds(), p.window.Seconds())
	busiest := onset.NewCurve(then.Series).Busiest(seconds) / float64(seconds)
	excess := e.Count.N - e.Expected
	return (busiest*p.load*float64(e.Seconds())-e.Expected)*onset.MinRatio > excess
}

func (p *past) size() string {
	size := words.Count(float64(p.Records)) + " records"
	if seconds := p.window.Seconds(); seconds > 1 {
		size += " in " + words.Seconds(seconds-1)
	}
	return size
}

// counted returns some records as a count that varies as their series does.
func counted(n int64, series aggregate.Series, window onset.Span, exposure float64) stat.Count {
	c := stat.Count{N: float64(n), Exposure: exposure}
	if len(series.Buckets) > 1 {
		c.Wander = onset.Whole(series, window).Wander
	}
	return c
}
