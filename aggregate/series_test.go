package aggregate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
)

func TestIndexFindsTheBucketHoweverUnevenTheSeries(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		s, second := aggregate.Series{Width: 1}, int64(-500)
		for range r.IntN(200) {
			second += 1 + r.Int64N(1<<r.IntN(20))
			s.Buckets = append(s.Buckets, aggregate.Bucket{First: second, Last: second, Count: 1})
		}
		end := aggregate.Bucket{Last: second + 5}
		for _, b := range append(slices.Clone(s.Buckets), end) {
			for at := b.Last - 1; at <= b.Last+1; at++ {
				want := len(slices.DeleteFunc(slices.Clone(s.Buckets), func(b aggregate.Bucket) bool { return b.Last >= at }))
				if got := s.Index(at); got != want {
					t.Fatalf("second %d of %v: got %d, want %d", at, s, got, want)
				}
			}
		}
	}
}
