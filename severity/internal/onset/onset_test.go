package onset

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
)

// series has count(second) records in each second of a window.
func series(window Span, count func(second int64) int64) aggregate.Series {
	s := aggregate.Series{Width: 1}
	for second := window.From; second < window.To; second++ {
		if n := count(second); n > 0 {
			s.Buckets = append(s.Buckets, aggregate.Bucket{First: second, Last: second, Count: n})
		}
	}
	return s
}

func TestEpisodesHaveExactEdges(t *testing.T) {
	window := Span{0, 5000}
	for _, span := range []Span{{1234, 1240}, {1234, 2345}, {3001, 5000}, {0, 777}} {
		shape := Finder{Window: window, Threshold: 7}.Find(series(window, func(second int64) int64 {
			if span.Holds(second) {
				return 30
			}
			return 1
		}))
		if len(shape.Episodes) != 1 {
			t.Fatalf("%v: got %+v", span, shape)
		}
		e := shape.Episodes[0]
		if e.Span != span || !e.Doubt.Holds(span.From) || e.Opening != (span.From == 0) || e.Ongoing != (span.To == window.To) {
			t.Errorf("%v: got %+v", span, e)
		}
	}
}

func TestDispersion(t *testing.T) {
	// The window is no whole number of tiles, and has records in the remainder.
	window := Span{0, 1035}
	steady := NewCurve(series(window, func(int64) int64 { return 100 }))
	swinging := NewCurve(series(window, func(second int64) int64 { return 50 + second/10%2*100 }))
	if w := steady.dispersion([]Span{window}, 10, 1); w != 0 {
		t.Errorf("a steady series has dispersion %v", w)
	}
	if w := swinging.dispersion([]Span{window}, 10, 1); w < 0.25 || w > 0.35 {
		t.Errorf("a series that swings by half has dispersion %v, want a little over 0.25", w)
	}
}

func TestClustersAndRetryBurstsAreToldFromChance(t *testing.T) {
	window := Span{0, 6 * 3600}
	for seed := range uint64(20) {
		for _, size := range []int64{1, 4} {
			r := rand.New(rand.NewPCG(seed, 1))
			counts := map[int64]int64{}
			for range 170 {
				at := r.Int64N(window.To)
				for i := range size {
					counts[at+3*i]++
				}
			}
			s := series(window, func(second int64) int64 { return counts[second] })
			if got := ClusterSize(s, window); math.Abs(got/float64(size)-1) > 0.4 {
				t.Errorf("seed %d: clusters of %d measure %v", seed, size, got)
			}
			if got := NewRetryBursts([]aggregate.Series{s}, window).Usual(4, 10); got != (size > 1) {
				t.Errorf("seed %d: among clusters of %d, a retry burst is usual: %t", seed, size, got)
			}
		}
	}
}

func TestWithout(t *testing.T) {
	got := Span{0, 100}.Without(Span{0, 10}, Span{40, 50}, Span{90, 200})
	if want := []Span{{10, 40}, {50, 90}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
