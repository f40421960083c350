package ingest

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestRecheckKeepsUpItsShareWhateverTheChunks(t *testing.T) {
	const longest = 1000
	text, rng := bytes.Repeat([]byte{'\n'}, longest), rand.New(rand.NewPCG(1, 2))
	var k recheck
	var read, rechecked float64
	for range 10_000 {
		size := 1 + rng.IntN(longest)>>rng.IntN(10)
		k.begin(text[:size], 1, Options{Recheck: true})
		if read += float64(size); k.active {
			rechecked += float64(size)
		}
		if due := RecheckedShare * read; rechecked < due-1e-6 || rechecked > due+longest {
			t.Fatalf("rechecked %g of %g bytes", rechecked, read)
		}
	}
}
