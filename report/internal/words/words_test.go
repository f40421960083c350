package words

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Count(999), "999"}, {Count(1234567), "1,234,567"}, {Of(1, "class"), "1 class"}, {Of(0, "class"), "0 classes"},
		{Rate(0), "0"}, {Rate(0.0001), "<0.001"}, {Rate(0.0028), "0.003"}, {Rate(0.114), "0.11"}, {Rate(699.66), "699.7"}, {Rate(999.97), "1,000"},
		{Percent(0), "0%"}, {Percent(0.0001), "under 0.1%"}, {Percent(0.003), "0.3%"}, {Percent(0.999), "99%"}, {Percent(1), "100%"},
		{Millis(0.25), "0.25ms"}, {Millis(120.4), "120ms"}, {Millis(1800), "1.8s"},
		{Span(45), "45s"}, {Span(90), "1m30s"}, {Span(20880), "5h48m"}, {Span(7 * 24 * 3600), "7d"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text                string
		first, width, limit int
		want                []string
	}{
		{"short", 10, 10, 1, []string{"short"}},
		{"got SocketTimeoutException", 19, 19, 1, []string{"got…"}},
		{"order <id> failed", 9, 9, 1, []string{"order…"}},
		{"one two three four five six", 7, 10, 2, []string{"one two", "three…"}},
		{"see /a/b/c now", 8, 8, 3, []string{"see", "/a/b/c", "now"}},
		{"connection lost", 4, 20, 2, []string{"", "connection lost"}},
		{"connection lost", -5, 20, 2, []string{"", "connection lost"}},
		{"连接数据库超时", 6, 6, 9, []string{"连接数", "据库超", "时"}},
		{"aaaaaaaaaa", 4, 4, 9, []string{"aaaa", "aaaa", "aa"}},
	} {
		if got := Wrap(c.text, c.first, c.width, c.limit); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func FuzzWrapAndContrast(f *testing.F) {
	f.Add("could not reach the upstream service after <num> tries: ", "refused", "timed out", uint8(6))
	f.Add(strings.Repeat("连接", 40), "甲", "乙", uint8(0))
	f.Add(strings.Repeat("a", 90), "b", "c", uint8(1))
	f.Fuzz(func(t *testing.T, prefix, a, b string, extra uint8) {
		if !utf8.ValidString(prefix+a) || !utf8.ValidString(prefix+b) {
			return
		}
		width, squeeze := 24+int(extra), strings.NewReplacer(" ", "").Replace
		lines := Wrap(prefix+a, width/2, width, 1<<20)
		if squeeze(strings.Join(lines, "")) != squeeze(prefix+a) {
			t.Errorf("wrapping lost text: %q", lines)
		}
		contrasted := Contrast([]string{prefix + a, prefix + b}, width)
		for _, s := range append(lines, contrasted...) {
			if !utf8.ValidString(s) {
				t.Errorf("cut inside a rune: %q", s)
			}
		}
	})
}

func TestShortenKeepsWhatWentWrong(t *testing.T) {
	const nginx = `connect() failed (111: Connection refused) while connecting to upstream, client: 10.0.0.1, server: shop, ` +
		`request: "GET /a/b HTTP/1.1", upstream: "http://10.0.0.2:80/a/b", host: "shop"`
	for _, c := range []struct {
		line  string
		width int
		want  string
	}{
		{nginx, 300, nginx},
		{nginx, 110, `connect() failed (111: Connection refused) while connecting to upstream…, upstream: "http://10.0.0.2:80"`},
		{nginx, 75, "connect() failed (111: Connection refused) while connecting to upstream…"},
		{"TypeError: request errored: POST /api/checkout 500: x is not a function", 40, "TypeError: … x is not a function"},
		{"handler failed: load owner: get user: read row: disk is on fire", 45, "handler failed … read row: disk is on fire"},
		{"lookup failed rid=6b581f79bb3a6e9a: 500 Server Error for url: http://registry:8080/devices/7", 40, "lookup failed …: 500 Server Error…"},
		{"[portal] [b5a469da4e946f1f] UpstreamError (got 500): /srv/config.ru:16:in `call'", 40, "[portal] … UpstreamError (got 500)…"},
		{"one two three four five six", 16, "one two three…"},
	} {
		if got := Shorten(c.line, c.width); got != c.want {
			t.Errorf("in %d columns: got %q, want %q", c.width, got, c.want)
		}
	}
}

func FuzzShorten(f *testing.F) {
	f.Add("a: 数据库: GET /x 500: b, client: c, server: d", uint8(9))
	f.Add(": : : : : : : : : : : : : : : : : : : : : : :", uint8(0))
	f.Fuzz(func(t *testing.T, line string, n uint8) {
		if line, width := strings.ToValidUTF8(line, "?"), 12+int(n); Width(Shorten(line, width)) > width {
			t.Errorf("%q is over %d columns", Shorten(line, width), width)
		}
	})
}
