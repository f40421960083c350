package lowest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeepsTheLowestWithExactCounts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	hashes := make([]uint64, 5000)
	for i := range hashes {
		hashes[i] = rng.Uint64()
	}
	offers := slices.Repeat(hashes, 3)
	rng.Shuffle(len(offers), func(i, j int) { offers[i], offers[j] = offers[j], offers[i] })

	set := New[int](500)
	for _, hash := range offers {
		if n, isNew := set.Entry(hash); isNew {
			*n = 1
		} else if n != nil {
			*n++
		}
	}
	var got []uint64
	for hash, n := range set.All() {
		if got = append(got, hash); *n != 3 {
			t.Errorf("%x was counted %d times", hash, *n)
		}
	}
	if slices.Sort(hashes); !slices.Equal(got, hashes[:500]) {
		t.Error("the set does not hold the 500 lowest hashes")
	}
	if math.Abs(set.Share()-0.1) > 0.015 {
		t.Errorf("share %v, want about 0.1", set.Share())
	}
}
