package decode

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// endless repeats its bytes for ever.
type endless struct {
	data []byte
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.data[e.at:])
	e.at = (e.at + n) % len(e.data)
	return n, nil
}

func TestEndlessDecompressionIsRefused(t *testing.T) {
	frame := zstd.EncodeTo(nil, bytes.Repeat([]byte{'\n'}, 1<<20))
	n, err := io.Copy(io.Discard, Open(&endless{data: frame}))
	if !errors.Is(err, ErrEndless) || n < freeLines || n%guardStep != 0 {
		t.Errorf("stopped after %d bytes with %v", n, err)
	}
}

func TestGuardNeedsBothSizeAndRatio(t *testing.T) {
	for _, tc := range []struct {
		compressed, produced int64
		want                 error
	}{
		{1, freeBytes, nil},
		{1, 2 * freeBytes, ErrEndless},
		{2*freeBytes/maxRatio + 1, 2 * freeBytes, nil},
	} {
		g := guard{raw: &meter{n: tc.compressed}, bytes: tc.produced}
		if _, err := g.read(strings.NewReader("more"), make([]byte, 4)); !errors.Is(err, tc.want) {
			t.Errorf("%d bytes from %d: got %v, want %v", tc.produced, tc.compressed, err, tc.want)
		}
	}
}

func TestCheckText(t *testing.T) {
	random := make([]byte, 2000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // cannot fail
	for _, tc := range []struct {
		name, head string
		text       bool
	}{
		{"empty", "", true},
		{"colour", "\x1b[31mERROR\x1b[0m\a\tfailed\r\n", true},
		{"Latin-1", "caf\xe9 ferm\xe9\n", true},
		{"a hole", "one\n" + strings.Repeat("\x00", 900) + "two\n", true},
		{"controls in JSON", "{\"msg\":\"\x01\x02\x03\"}", true},
		{"JSON after debris", string(random[:100]) + "\n{\"msg\":\"a\"}", true},
		{"CR alone", "{\"a\":1}\r{\"a\":2}\r", false},
		{"random", string(random), false},
		{"sparse", strings.Repeat("ab\x01"+strings.Repeat("\x00", 200), 9), false},
		{"UTF-16 with no mark", "{\x00\"\x00a\x00\"\x00", false},
	} {
		if err := CheckText([]byte(tc.head)); (err == nil) != tc.text {
			t.Errorf("%s: got %v", tc.name, err)
		}
	}
}
