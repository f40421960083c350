package onset

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// leastSilence is longer than a pause for garbage collection or a log flush.
	leastSilence = 10
	// outlasts is how many times longer than its other gaps a silence must be.
	outlasts = 3
	// residentParts tells a service from a one-off task: it logs for a tenth of the window at least.
	residentParts = 10
)

// Silence returns the longest gap in a series that had been steady, if the gap is
// longer than chance and the traffic explain. Count is empty, and Usual is the time before.
func (f Finder) Silence(series aggregate.Series) (e Episode, found bool) {
	b := series.Buckets
	if len(b) < MinRecords {
		return e, false
	}
	// The third longest gap is the yardstick, so that two silences do not hide each other.
	var longest [3]Span
	for i := range b {
		gap := Span{b[i].Last + 1, f.Window.To}
		if i+1 < len(b) {
			gap.To = b[i+1].First
		}
		if gap.Seconds() > longest[2].Seconds() {
			longest[2] = gap
			slices.SortStableFunc(longest[:], func(x, y Span) int { return cmp.Compare(y.Seconds(), x.Seconds()) })
		}
	}
	gap, usual := longest[0], max(outlasts*longest[2].Seconds(), leastSilence)
	active := Span{b[0].First, gap.From}
	late := active.From - f.Window.From
	if gap.Seconds() < usual || residentParts*active.Seconds() < f.Window.Seconds() || late > active.Seconds() {
		return e, false
	}
	curve := NewCurve(series)
	e = Episode{Span: gap, Count: curve.In(gap), Usual: curve.In(active), Ongoing: gap.To == f.Window.To}
	clusterSize := curve.clusterSize([]Span{active}, series.Width, leastRetryBursts)
	e.ClusterSize = max(f.ClusterSize, clusterSize)
	in, out := curve.dispersed(gap, []Span{active}, series.Width, clusterSize)
	in.Exposure *= min(1, f.Traffic.Ratio(gap, active))
	e.Expected = out.Rate() * in.Exposure
	e.Evidence = stat.Differ(in, e.occasions(out)) - stat.SearchCost(float64(f.Window.Seconds()), e.Count.Exposure, e.Ongoing) - f.Threshold
	// A heartbeat does not miss several beats by chance, however few it has had.
	if beat := float64(active.Seconds()) / float64(len(b)); len(b) > MinRecords && float64(longest[1].Seconds()) < 1.5*beat && in.Exposure > e.Count.Exposure/2 {
		e.Evidence = max(e.Evidence, float64(gap.Seconds())/beat-outlasts)
	}
	return e, e.Evidence > 0
}
