package verify

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
	"github.com/logtriage/logtriage/report/internal/words"
)

const (
	minute = 60
	day    = 24 * 3600

	// rateShare is how far off a rate may be, since a writer picks the minutes to divide by.
	rateShare = 0.1
	// aboutSeconds is how far off a time may be after "about", and how far a period may reach beyond the logs.
	aboutSeconds = 5 * minute
	// peakShare is how busy a minute must be, beside the busiest, to be called the peak.
	peakShare = 0.75
	// maxDays is the longest log in which a time without a date is looked for on every day.
	maxDays = 400
	// maxChanges bounds the phases of one subject whose rates are tried.
	maxChanges = 16
)

func (r *reading) timed() bool { return !r.findings.Period.To.IsZero() }

func (r *reading) window() (from, to int64) {
	return r.findings.Period.From.Unix(), r.findings.Period.To.Unix()
}

// instants returns the Unix seconds, in or near the logs, that a clock time can stand for.
func (r *reading) instants(f prose.Figure) (found []int64) {
	offsets, times := f.Time.Offsets, []int64{int64(f.Value)}
	if offsets == nil {
		offsets = r.zones
	}
	if f.Time.Twelve {
		times = append(times, times[0]+day/2)
	}
	from, to := r.window()
	for midnight := from - from%day - day; midnight <= min(to+day, from+maxDays*day); midnight += day {
		year, month, date := time.Unix(midnight, 0).UTC().Date()
		if f.Time.Day != 0 && (date != f.Time.Day || month != f.Time.Month || f.Time.Year != 0 && year != f.Time.Year) {
			continue
		}
		for _, offset := range offsets {
			for _, second := range times {
				if t := midnight + second - int64(offset); from-aboutSeconds-int64(f.Step) < t && t <= to+aboutSeconds {
					found = append(found, t)
				}
			}
		}
	}
	return found
}

// canPlace reports whether the logs can say anything about a clock time.
func (r *reading) canPlace(f prose.Figure) bool {
	from, to := r.window()
	return r.timed() && !f.Time.Unknown && to-from < maxDays*day && r.findings.Period.OutOfWindow == 0
}

// meant returns the seconds that a writer may mean by a clock time at t: it may be cut or rounded.
func meant(f prose.Figure, t int64) (from, to int64) {
	if f.Hedge != prose.Exact {
		return t - max(aboutSeconds, int64(f.Step)/2), t + max(aboutSeconds, int64(f.Step))
	}
	return t - (int64(f.Step)+1)/2, t + max(int64(f.Step)-1, 1)
}

func (r *reading) testClock(p *records, c prose.Claim) outcome {
	if !r.canPlace(c.Figure) || p.series.Width == 0 {
		return untested
	}
	first, last := p.span()
	best := wrong
	if r.findings.Baseline != nil && c.Role != prose.Last && c.Role != prose.Peak && len(r.instants(c.Figure)) == 0 {
		best = untested // it may be in the baseline
	}
	for _, t := range r.instants(c.Figure) {
		from, to := meant(c.Figure, t)
		is := func(second int64) bool { return from <= second && second <= to }
		_, near := p.within(from-minute, to+minute)
		switch {
		case slices.ContainsFunc(p.changes, is) && (c.Role != prose.Last || !is(first)) && c.Role != prose.Peak:
			return right
		case c.Role == prose.First:
			best = max(best, outcomeOf(is(first)))
		case c.Role == prose.Last:
			_, end := r.window()
			best = max(best, outcomeOf(is(last) || p.goesOn(end) && from <= end+minute && to >= last))
		case c.Role == prose.Peak:
			overall, _ := p.peak(minute, first, last)
			_, then := p.peak(minute, from-minute, to+minute)
			best = max(best, outcomeOf(then >= peakShare*overall))
		case c.Role == prose.Phase:
			best = max(best, untested)
		default:
			best = max(best, outcomeOf(near > 0))
		}
	}
	return best
}

// goesOn reports whether the records had not clearly stopped by the second at which the logs end.
func (p *records) goesOn(end int64) bool {
	const usualGaps = 5 // a longer silence has a chance below one in a hundred
	first, last := p.span()
	return (end-last)*p.count <= usualGaps*(last-first)
}

// between bounds the count from one clock time to another. Either may be nil.
func (r *reading) between(p *records, from, to *prose.Figure) (least, most float64) {
	first, last := p.span()
	ends := func(f *prose.Figure, open int64) (found [][2]int64) {
		if f == nil {
			return [][2]int64{{open, open}}
		}
		for _, t := range r.instants(*f) {
			early, late := meant(*f, t)
			switch {
			case open == first && t <= first && f.Hedge == prose.Exact:
				late = min(late, first)
			case open == last && t >= last-int64(f.Step) && t > first && f.Hedge == prose.Exact:
				early = max(early, min(late, last))
			}
			found = append(found, [2]int64{early, late})
		}
		return found
	}
	starts, stops := ends(from, first), ends(to, last)
	if len(starts) != 1 || len(stops) != 1 || from != nil && !r.canPlace(*from) || to != nil && !r.canPlace(*to) {
		return 0, float64(p.count)
	}
	least, _ = p.within(starts[0][1], stops[0][0])
	_, most = p.within(starts[0][0], stops[0][1])
	return least, most + float64(p.count-p.before[len(p.before)-1]) // those without a time may be anywhere
}

func perMinute(count float64, seconds int64) float64 {
	return count * minute / float64(max(1, seconds))
}

// averages returns the rates of p over the whole logs, while it lasted, and in each of its phases.
func (r *reading) averages(p *records) []float64 {
	from, to := r.window()
	first, last := p.span()
	rates := []float64{perMinute(float64(p.count), to-from), perMinute(float64(p.count), max(minute, to-from)), perMinute(float64(p.count), last-first)}
	cuts := append([]int64{from, first, last, to}, p.changes[:min(len(p.changes), maxChanges)]...)
	for _, start := range cuts {
		for _, end := range cuts {
			if least, most := p.within(start, end); start < end && most > 1 {
				rates = append(rates, perMinute(least, end-start), perMinute(most, end-start))
			}
		}
	}
	return rates
}

func (r *reading) testRate(p *records, c prose.Claim) outcome {
	if !r.timed() || p.series.Width == 0 {
		return untested
	}
	first, last := p.span()
	least, most := p.peak(minute, first, last)
	if c.Per < minute {
		_, n := p.peak(int64(c.Per), first, last)
		most = max(most, perMinute(n, int64(c.Per)))
	} else if c.Per > minute {
		n, _ := p.peak(int64(c.Per), first, last)
		least = min(least, perMinute(n, int64(c.Per)))
	}
	if c.Role == prose.Peak || c.Hedge == prose.AtMost && fits(c.Figure, least, most, rateShare) {
		return outcomeOf(fits(c.Figure, least, most, rateShare))
	}
	averages := r.averages(p)
	switch {
	case slices.ContainsFunc(averages, func(rate float64) bool { return agrees(c.Figure, rate, rateShare) }):
		return right
	case c.Role == prose.Phase || c.Part || c.From != nil && !r.isStart(p, *c.From) || c.To != nil && c.From == nil || c.Within != nil && c.Within.Value < float64(last-first)*(1-aboutShare):
		if fits(c.Figure, 0, max(most, slices.Max(averages)), rateShare) {
			return untested
		}
	}
	return wrong
}

// isStart reports whether a clock time is no later than the first record.
func (r *reading) isStart(p *records, f prose.Figure) bool {
	first, _ := p.span()
	return slices.ContainsFunc(r.instants(f), func(t int64) bool { return t <= first })
}

func (r *reading) describeRates(p *records) string {
	first, last := p.span()
	averages := r.averages(p)
	peak, _ := p.peak(minute, first, last)
	return fmt.Sprintf("%s a minute overall, %s while it lasted and %s at its peak", words.Rate(averages[0]), words.Rate(averages[2]), words.Count(int64(math.Round(peak))))
}

func describeRate(c prose.Claim, said string) string {
	return said + map[float64]string{1: " a second", minute: " a minute", 3600: " an hour", day: " a day"}[c.Per]
}

func (r *reading) describeTimes(p *records) string {
	if p.series.Width == 0 {
		return "its records have no time"
	}
	return "its records run from " + r.describeSpan(p.span())
}

// timeVerbs say what a report claimed of a time.
var timeVerbs = map[prose.Role]string{prose.First: "begin", prose.Last: "end", prose.Peak: "peak"}

func (r *reading) describeSpan(from, to int64) string {
	start, end, layout := time.Unix(from, 0).UTC(), time.Unix(to, 0).UTC(), time.TimeOnly
	if start.Format(time.DateOnly) != end.Format(time.DateOnly) {
		layout = time.DateTime
	}
	return start.Format(time.DateTime) + " to " + end.Format(layout) + " UTC"
}
