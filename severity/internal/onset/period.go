package onset

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// jitter is how far off its beat a scheduled job may start, as a share of its period.
	jitter = 0.1
	// onBeatShare lets a schedule keep a few strays, and miss a few beats.
	onBeatShare = 0.75
	// outsize is how many times its usual size a scheduled burst must be to count as news.
	outsize = 5
	// cronStep divides the periods that people give to jobs that run seldom.
	cronStep = 15 * minute
	// manyBeats seldom keep within the jitter by chance.
	manyBeats = 5

	minute = 60
)

// A schedule is bursts that repeat through the whole window.
type schedule struct {
	period int64 // 0 if there is no schedule
	beats  []segment
}

// findSchedule looks for a period among bursts, which are in order.
func findSchedule(bursts []segment, window Span) schedule {
	if len(bursts) < 2 {
		return schedule{}
	}
	gaps := make([]int64, len(bursts)-1)
	for i := range gaps {
		gaps[i] = bursts[i+1].From - bursts[i].From
	}
	slices.Sort(gaps)
	period := gaps[len(gaps)/2]
	slack := int64(jitter * float64(period))
	if len(bursts) < manyBeats { // a few bursts are roughly even by chance, so they must keep better time
		slack = min(slack, max(slack/4, minute))
	}
	var beats []segment
	for i, b := range bursts {
		keeps := func(other segment) bool { return abs(abs(other.From-b.From)-period) <= slack }
		if 2*b.Seconds() < period && slices.ContainsFunc(bursts[max(i-2, 0):min(i+3, len(bursts))], keeps) {
			beats = append(beats, b)
		}
	}
	due := max(int64(len(bursts)), window.Seconds()/period)
	if len(beats) < 2 || float64(len(beats)) < onBeatShare*float64(due) {
		return schedule{}
	}
	// A schedule that begins or ends within the window is itself a change.
	if beats[0].From-window.From > period+beats[0].Seconds()+slack || window.To-beats[len(beats)-1].To > period+slack {
		return schedule{}
	}
	// Any two bursts are a period apart, and retries make many small ones.
	// So two, or a few small ones, must show a period that a person would choose.
	small := !slices.ContainsFunc(beats, func(b segment) bool { return b.N > retryRecords })
	if (len(beats) == 2 || small && len(beats) < manyBeats) && !chosen(period) {
		return schedule{}
	}
	return schedule{period, beats}
}

// chosen reports whether a period is, to the minute, quarters of an hour that fit a day, or whole days.
func chosen(period int64) bool {
	const day = 24 * 60 * minute
	round := (period + cronStep/2) / cronStep * cronStep
	return round > 0 && abs(period-round) <= minute/2 && (day%round == 0 || round%day == 0)
}

// covers reports whether a burst is on the schedule and of a size usual for it.
func (s schedule) covers(burst segment) bool {
	if !slices.ContainsFunc(s.beats, func(b segment) bool { return b.From < burst.To && burst.From < b.To }) {
		return false
	}
	sizes := make([]float64, len(s.beats))
	for i, b := range s.beats {
		sizes[i] = b.N
	}
	slices.Sort(sizes)
	return burst.N < outsize*stat.Median(sizes)
}

// clusters splits a series at its long gaps. It finds bursts too small or too many
// for segments to, if there is nothing between them.
func clusters(buckets []aggregate.Bucket, window Span) []segment {
	var longest int64
	for i := 1; i < len(buckets); i++ {
		longest = max(longest, buckets[i].First-buckets[i-1].Last)
	}
	// Anything that beats faster than this looks steady to a reader.
	const leastGap, mostClusters = 30, 1000
	if longest < max(leastGap, window.Seconds()/mostClusters) {
		return nil
	}
	// Scattered records also fall into clusters; a job's are tight and hold several.
	const leastRecords, mostDuty = 3, 4
	opens := func(i int) bool { return i == 0 || 3*(buckets[i].First-buckets[i-1].Last) > longest }
	var n, busy int64
	for i, b := range buckets {
		if n > mostClusters {
			return nil
		}
		if opens(i) {
			n, busy = n+1, busy+b.Last+1-b.First
		} else {
			busy += b.Last - buckets[i-1].Last
		}
	}
	if records(buckets) < leastRecords*n || busy*mostDuty > window.Seconds() {
		return nil
	}
	found := make([]segment, 0, n)
	for i, b := range buckets {
		if opens(i) {
			found = append(found, segment{Span: Span{From: b.First}})
		}
		last := &found[len(found)-1]
		last.To, last.N = b.Last+1, last.N+float64(b.Count)
	}
	return found
}

func abs(x int64) int64 { return max(x, -x) }
