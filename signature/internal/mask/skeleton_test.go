package mask

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSkeleton(t *testing.T) {
	long := strings.Repeat("a ", 30)
	for message, want := range map[string]string{
		"":                                              "",
		"took 5372ms for 17 items":                      "took 4ms for 4 items",
		"from 10.153.28.128:22080":                      "from 4.4.4.444:44444",
		"at 2026-03-10 12:30:45 of 1,234":               "at 4444-44-44 44:44:44 of 4,444",
		"clock 1798352877402732600":                     "clock 4444444444444444444",
		long + "1234567 and " + long + "89":             long + "4 and " + long + "4",
		"named 'spade lamp' or \"x9\"":                  "named 'a' or \"a\"",
		"of [" + strings.Repeat("12, b, ", 40) + "345]": "of [a, 4]",
		"is 'failed' on \"GET it\" at '/x'":             "is 'failed' on \"GET it\" at '/x'",
		"said: 'no' to {id='b'} and 'c'":                "said: 'no' to {id='b'} and 'c'",
	} {
		if got := string(Skeleton(nil, []byte(message))); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestSkeletonsAgreeOnEveryProcessor(t *testing.T) {
	for message := range randomMessages {
		fast, portable := make([]byte, 3*(len(message)+Padding)), make([]byte, 3*(len(message)+Padding))
		if got, want := fast[:drawSkeleton(fast, message)], portable[:drawSkeletonPortable(portable, message)]; string(got) != string(want) {
			t.Fatalf("%q\n    fast %q\nportable %q", message, got, want)
		}
		for _, text := range [][]byte{message, message[len(message)/3 : len(message)*3/4]} {
			want := bytes.IndexAny(append(bytes.Clone(text), marks...), marks)
			if got, plain := indexMark(text), indexMarkPortable(text); got != want || plain != want {
				t.Fatalf("%q: marks at %d and %d, want %d", text, got, plain, want)
			}
		}
	}
}

func TestEqualAgreesWithPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var window [windowSize]byte
		var want uint64
		for i := range window {
			if window[i] = "445\xb4\x00"[rng.IntN(5)]; window[i] == standInDigit {
				want |= 1 << i
			}
		}
		if got, plain := equal(&window, standInDigit), equalPortable(&window, standInDigit); got != want || plain != want {
			t.Fatalf("%q: got %x and %x, want %x", window, got, plain, want)
		}
	}
}
