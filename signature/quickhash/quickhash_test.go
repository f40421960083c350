package quickhash

import (
	"bytes"
	"slices"
	"testing"
)

func TestOnlyTheNamesAndTheirOrderCount(t *testing.T) {
	var names [][]byte
	for size := range short + 3 {
		names = append(names, make([]byte, size))
		for at := range size {
			names = append(names, slices.Replace(make([]byte, size), at, at+1, 'x'))
		}
	}
	seen := map[uint64]bool{}
	for _, first := range names {
		followed := slices.Concat(first, bytes.Repeat([]byte("y"), short))[:len(first)]
		if Add(1, followed) != Add(1, slices.Clip(first)) {
			t.Fatalf("what follows %q changes its hash", first)
		}
		for _, second := range names {
			seen[Add(Add(0, first), second)] = true
		}
	}
	if want := len(names) * len(names); len(seen) != want {
		t.Errorf("%d pairs of names have %d hashes", want, len(seen))
	}
}
