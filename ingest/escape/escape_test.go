package escape

import (
	"strings"
	"testing"
)

var cases = map[string]string{
	"\x1b[1;31mred\x1b[0m\x1b[2J\x1b[?25l":    "red",
	"a\x1b]0;title\ab\x1b]8;;url\x1b\\c":      "abc",
	"\x1b(Ba\x1b7b\x1b_bk;t=1\ac":             "abc",
	"a\x1b]0;title\x1b[0mb":                   "ab",
	"a\x1b]0;never ended\nerror\a":            "a\x1b]0;never ended\nerror\a",
	"caf\xe9 \x9b\x1b[0m日本\x1b\x1b[m \x1b[31": "caf\xe9 \x9b日本\x1b \x1b[31",
}

func TestStrip(t *testing.T) {
	for text, want := range cases {
		if got := Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAppendDoesNotAllocate(t *testing.T) {
	text, dst := []byte("\x1b[31mred\x1b[0m"), make([]byte, 0, 16)
	if n := testing.AllocsPerRun(10, func() { dst = Append(dst[:0], text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzStrip(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		before, _, _ := strings.Cut(text, "\x1b")
		if got := Strip(text); !strings.HasPrefix(got, before) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("Strip(%q) = %q", text, got)
		}
	})
}
