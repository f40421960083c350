package gen

import (
	"math"
	"math/rand/v2"
)

// A flow is an exact number of records of one shape, at random times within a
// span. A log is its flows, merged by time.
type flow struct {
	shape    *shape
	from, to float64 // seconds into the window
	count    int64
	weight   float64 // if positive, count is this share of the background

	tenant, host, version string  // pinned values; drawn for each record if empty
	slower                float64 // multiplies durations, if positive
	follows               *flow   // shares that flow's trace when it has just logged
	panics                bool    // written as a Go panic in plain text

	cumulative []float64 // the share of the records due by the end of each slot
	slot       int
	left       int64
	quantile   float64
	next       float64 // the time of the record that is due

	lastTrace uint64
	lastTime  float64
}

// begin shapes the flow by the world's traffic, and reports whether it has a record.
func (f *flow) begin(w *world) bool {
	slots := int(math.Ceil((f.to - f.from) / slotSeconds))
	f.cumulative = make([]float64, max(slots, 1))
	own := wander(w.rand, len(f.cumulative), w.noise)
	sum := 0.0
	for i := range f.cumulative {
		sum += own[i] * w.trafficAt(f.from+(f.to-f.from)*float64(i)/float64(len(own)))
		f.cumulative[i] = sum
	}
	for i := range f.cumulative {
		f.cumulative[i] /= sum
	}
	f.left = f.count
	return f.advance(w.rand)
}

// advance draws the time of the next record: the least of the uniform
// quantiles still to come, mapped through the flow's cumulative shares.
func (f *flow) advance(r *rand.Rand) bool {
	if f.left == 0 {
		return false
	}
	f.quantile -= (1 - f.quantile) * math.Expm1(-r.ExpFloat64()/float64(f.left))
	f.left--
	for f.slot < len(f.cumulative)-1 && f.cumulative[f.slot] < f.quantile {
		f.slot++
	}
	below := 0.0
	if f.slot > 0 {
		below = f.cumulative[f.slot-1]
	}
	within := (f.quantile - below) / (f.cumulative[f.slot] - below)
	f.next = f.from + (f.to-f.from)*(float64(f.slot)+within)/float64(len(f.cumulative))
	return true
}

// wander returns n factors around 1, each leaning on the one before, whose
// logarithms have the given spread. They make counts overdispersed, as real ones are.
func wander(r *rand.Rand, n int, spread float64) []float64 {
	const memory = 0.7
	factors := make([]float64, n)
	x := r.NormFloat64()
	for i := range factors {
		factors[i] = math.Exp(spread * x)
		x = memory*x + math.Sqrt(1-memory*memory)*r.NormFloat64()
	}
	return factors
}

// flowHeap orders flows by the time of the record that is due.
type flowHeap []*flow

func (h flowHeap) Len() int           { return len(h) }
func (h flowHeap) Less(i, j int) bool { return h[i].next < h[j].next }
func (h flowHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *flowHeap) Push(f any)        { *h = append(*h, f.(*flow)) }

func (h *flowHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
