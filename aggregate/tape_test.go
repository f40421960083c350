package aggregate

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestTapeGivesTheSeriesOfItsRecordsInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c := newCell(nil, "", &detail{buckets: 2 + rng.IntN(40)})
		second, step, jitter := rng.Int64N(2e4)-1e4, 1+rng.Int64N(100), int64(1)<<rng.IntN(20)
		var records []Series
		for range 1 + rng.IntN(500) {
			second += rng.Int64N(step)
			at := second - rng.Int64N(jitter)
			c.add(stamp{time: at * 1e9, from: &logFile{}})
			records = append(records, Series{1, []Bucket{{at, at, 1}}})
		}
		want := Sum(records...)
		want.fit(c.detail.buckets)
		if c.settle(); !reflect.DeepEqual(c.series, want) {
			t.Fatalf("got %v\nwant %v", c.series, want)
		}
	}
}
