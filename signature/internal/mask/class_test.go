package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestClassifiersAgreeWithTheTable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var window [windowSize]byte
		var want, fast, portable bitmaps
		for i := range window {
			window[i] = byte(r.Uint32())
			for class, set := range members {
				if strings.IndexByte(set, window[i]) >= 0 {
					want[class] |= 1 << i
				}
			}
		}
		byClass.classify(&window, &fast)
		classifyPortable(&window, &classes, &portable)
		if fast != want || portable != want {
			t.Fatalf("%q\n    fast %x\nportable %x\n    want %x", window, fast, portable, want)
		}
	}
}
