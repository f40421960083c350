package ingest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

// testLineLimit stands in for maxLine, so that tests can pass it with little text.
const testLineLimit = 2000

// A strategy is one of the ways to read, all of which must give one result.
type strategy struct {
	piped bool
	opts  Options
}

func (s strategy) String() string {
	return fmt.Sprintf("piped=%t noMmap=%t workers=%d chunk=%d", s.piped, s.opts.NoMmap, s.opts.Workers, s.opts.ChunkSize)
}

func strategies() (all []strategy) {
	for _, workers := range []int{1, 5} {
		for _, size := range []int{1, 100, 0} {
			opts := Options{Workers: workers, ChunkSize: size}
			all = append(all, strategy{false, opts}, strategy{true, opts})
			opts.NoMmap = true
			all = append(all, strategy{false, opts})
		}
	}
	return all
}

// A visited record is what a test keeps of a Record.
type visited struct {
	file      string
	line      int64
	time      int64
	inherited bool
	message   string
}

// String is line@second:message, with ^ for an inherited time.
func (v visited) String() string {
	when := ""
	if v.time != NoTime {
		when = fmt.Sprintf("@%d", time.Unix(0, v.time).Second())
	}
	if v.inherited {
		when += "^"
	}
	return fmt.Sprintf("%d%s:%s", v.line, when, v.message)
}

func collect(ctx context.Context, in *Input, opts Options) (records []visited, stats Stats) {
	var mu sync.Mutex
	stats = in.read(ctx, opts, testLineLimit, func() func(*Record) bool {
		return func(r *Record) bool {
			v := visited{r.File, r.Line, r.Time, r.Inherited, string(r.Message)}
			mu.Lock()
			defer mu.Unlock()
			records = append(records, v)
			return true
		}
	})
	return records, stats
}

// readAs reads data, which path also holds, and returns the records in order and stats that name no file.
func readAs(s strategy, path string, data []byte) ([]visited, Stats) {
	if s.piped {
		path = Stdin
	}
	records, stats := collect(context.Background(), Open([]string{path}, OpenOptions{Stdin: bytes.NewReader(data)}), s.opts)
	if s.opts.Workers > 1 {
		slices.SortStableFunc(records, func(a, b visited) int { return cmp.Compare(a.line, b.line) })
	}
	for i := range records {
		records[i].file = ""
	}
	for i := range stats.Problems {
		stats.Problems[i].File = ""
	}
	for i := range stats.MalformedAt {
		stats.MalformedAt[i].File = ""
	}
	for i := range stats.Sources {
		stats.Sources[i].Name = ""
	}
	stats.FastPath = 0
	return records, stats
}

func writeFile(t testing.TB, path, data string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(data), 0o600))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entry(second int, message string) string {
	return fmt.Sprintf(`{"ts":"2026-03-10T02:35:%02dZ","level":"info","message":%q}`, second, message)
}

func spread(second int, message, indent string) string {
	return indent + strings.NewReplacer(`{`, "{\n  "+indent, `,`, ",\n  "+indent, `}`, "\n"+indent+"}").Replace(entry(second, message))
}

func textOf(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a bytes.Buffer does not fail
	_ = w.Close()
	return out.String()
}

func zstded(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func inUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestEveryStrategyReadsTheSame(t *testing.T) {
	a, b, c := entry(1, "a"), entry(2, "b"), entry(3, "c")
	ab, hole := textOf(a, b), strings.Repeat("\x00", 50*testLineLimit)
	untimed := `{"level":"info","message":"u"}`
	atLimit := entry(2, "b") + strings.Repeat(" ", testLineLimit-len(b))
	cases := []struct {
		name, data   string
		want         string // the records
		lines, blank int64
		malformed    []int64
		problem      string
	}{
		{name: "empty"},
		{name: "plain", data: ab, want: "1@1:a 2@2:b", lines: 2},
		{name: "no final newline", data: a + "\n" + b, want: "1@1:a 2@2:b", lines: 2},
		{name: "CRLF, BOM and blank lines", data: "\uFEFF" + a + "\r\n\r\n" + b + "\r\n\n", want: "1@1:a 3@2:b", lines: 4, blank: 2},
		{name: "malformed", data: textOf(a, b[:30], c, c[:9]), want: "1@1:a 3@3:c", lines: 4, malformed: []int64{2, 4}},
		{name: "untimed", data: textOf(untimed, a, untimed, untimed, untimed, b, untimed),
			want: "1:u 2@1:a 3@1^:u 4@1^:u 5@1^:u 6@2:b 7@2^:u", lines: 7},

		{name: "hole first", data: hole + ab, want: "1@1:a 2@2:b", lines: 2},
		{name: "hole inside", data: ab + hole + c, want: "1@1:a 2@2:b 3@3:c", lines: 3},
		{name: "hole last", data: ab + hole, want: "1@1:a 2@2:b", lines: 3, blank: 1},
		{name: "line at the limit", data: textOf(a, atLimit, c), want: "1@1:a 2@2:b 3@3:c", lines: 3},
		{name: "line past the limit", data: textOf(a, atLimit+" ", untimed), want: "1@1:a 3@1^:u", lines: 3,
			malformed: []int64{2}, problem: "line 2 is longer"},
		{name: "endless last line", data: ab + strings.Repeat("x", 9*testLineLimit), want: "1@1:a 2@2:b", lines: 3,
			malformed: []int64{3}, problem: "line 3 is longer"},

		{name: "gzip", data: gzipped(ab), want: "1@1:a 2@2:b", lines: 2},
		{name: "gzip members", data: gzipped(ab[:70]) + gzipped(ab[70:]), want: "1@1:a 2@2:b", lines: 2},
		{name: "gzip twice", data: gzipped(gzipped(ab)), want: "1@1:a 2@2:b", lines: 2},
		{name: "gzip without end", data: gzipped(gzipped(gzipped(gzipped(ab)))), problem: "too many times"},
		{name: "gzip cut off", data: gzipped(ab) + gzipped(c)[:11], want: "1@1:a 2@2:b", lines: 2, problem: "gzip data is cut off"},
		{name: "gzip cut in its header", data: gzipped(ab)[:5], problem: "gzip data is cut off"},
		{name: "gzip and junk", data: gzipped(ab) + "\x01\x02\x03", want: "1@1:a 2@2:b", lines: 2, problem: "gzip data is damaged"},
		{name: "gzip padded with zeros", data: gzipped(ab) + hole, want: "1@1:a 2@2:b", lines: 2},
		{name: "gzip between texts", data: ab + gzipped(textOf(untimed, c)) + textOf(untimed) + gzipped(a),
			want: "1@1:a 2@2:b 3@2^:u 4@3:c 5@3^:u 6@1:a", lines: 6},
		{name: "zstd after text", data: ab + zstded(c), want: "1@1:a 2@2:b 3@3:c", lines: 3},
		{name: "zstd frames", data: zstded(ab) + zstded(c), want: "1@1:a 2@2:b 3@3:c", lines: 3},
		{name: "zstd after a skippable frame", data: "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstded(ab), want: "1@1:a 2@2:b", lines: 2},
		{name: "zstd cut off", data: zstded(ab) + zstded(c)[:15], want: "1@1:a 2@2:b", lines: 2, problem: "zstd data is cut off"},
		{name: "UTF-16", data: inUTF16(textOf(a, entry(2, "é😀")), false), want: "1@1:a 2@2:é😀", lines: 2},
		{name: "UTF-16 in gzip", data: gzipped(inUTF16(ab, true)), want: "1@1:a 2@2:b", lines: 2},
		{name: "binary", data: "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x10", problem: "binary file"},
		{name: "7z", data: "7z\xbc\xaf\x27\x1cabc", problem: "unpack it"},
		{name: "snapshot", data: SnapshotMagic + "abc", problem: "raw records"},

		{name: "array on one line", data: "[" + a + "," + a + "]", want: "1@1:a 1@1:a", lines: 1},
		{name: "array longer than a line may be", data: "[" + strings.Repeat(a+",", 99) + a + "]\n",
			want: strings.Repeat("1@1:a ", 99) + "1@1:a", lines: 1},
		{name: "array under a banner", data: textOf("Export", "[", spread(1, "a", "  ")+",", spread(2, "b", "  "), "]"),
			want: "1:Export 3@1:a 8@2:b", lines: 13},
		{name: "array with BOM and CRLF", data: "\uFEFF[\r\n" + a + ",\r\n" + b + "\r\n]\r\n", want: "2@1:a 3@2:b", lines: 4},
		{name: "empty array", data: "[]\n", lines: 1},
		{name: "array cut off", data: textOf("[", a+",", b[:40]), want: "2@1:a", lines: 3, malformed: []int64{3}},
		{name: "pretty objects", data: gzipped(textOf(spread(1, "a", ""), "", spread(2, "b", ""), c)),
			want: "1@1:a 7@2:b 12@3:c", lines: 12, blank: 1},
		{name: "first line cut off", data: textOf(a[:29], b, c), want: "2@2:b 3@3:c", lines: 3, malformed: []int64{1}},
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			path := writeFile(t, filepath.Join(t.TempDir(), "log"), tc.data)
			var malformed []Place
			for _, line := range tc.malformed {
				malformed = append(malformed, Place{Line: line})
			}
			for _, s := range strategies() {
				records, stats := readAs(s, path, []byte(tc.data))
				if got := strings.Trim(fmt.Sprint(records), "[]"); got != tc.want {
					t.Fatalf("%v: records are %s, want %s", s, got, tc.want)
				}
				if stats.Lines != tc.lines || stats.Blank != tc.blank || !slices.Equal(stats.MalformedAt, malformed) {
					t.Fatalf("%v: got %+v, want %d lines, %d blank, malformed %v", s, stats, tc.lines, tc.blank, tc.malformed)
				}
				if (len(stats.Problems) > 0) != (tc.problem != "") || !strings.Contains(fmt.Sprint(stats.Problems), tc.problem) {
					t.Fatalf("%v: problems are %v, want %q", s, stats.Problems, tc.problem)
				}
			}
		})
	}
}

// pieces are lines that join, or nearly join, into records of several lines.
var pieces = []string{
	entry(1, "a"), entry(2, "b"), `{"message":"untimed"}`, entry(3, "cut")[:30], "", "\r", "\x00\x00\x00", "plain text",
	"2026-03-10 02:35:07 ERROR failed", "panic: boom", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:9 +0x1d",
	"Traceback (most recent call last):", `  File "app.py", line 3, in <module>`, "ValueError: bad",
	"java.lang.IllegalStateException: closed", "\tat com.shop.Cart.add(Cart.java:41)", "Caused by: java.io.IOException: reset",
	`2026-03-10T02:35:08Z stdout P {"message":"sp`, `2026-03-10T02:35:08Z stdout F lit"}`,
	strings.Repeat("\tat com.shop.Deep.call(Deep.java:1)\n", 150), strings.Repeat("x", testLineLimit+1),
}

func checkSameAsOneChunk(t interface{ Fatalf(string, ...any) }, path string, data []byte, s strategy) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatalf("%v", err)
	}
	want, wantStats := readAs(strategy{true, Options{Workers: 1, Now: s.opts.Now}}, path, data)
	got, gotStats := readAs(s, path, data)
	byText := func(a, b visited) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.String(), b.String()))
	}
	slices.SortFunc(want, byText)
	slices.SortFunc(got, byText)
	if !slices.Equal(got, want) || !reflect.DeepEqual(gotStats, wantStats) {
		t.Fatalf("%v gives\n%q\n%+v\nand one chunk gives\n%q\n%+v", s, got, gotStats, want, wantStats)
	}
}

func TestRecordsDoNotDependOnChunks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	logs := rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 40)
	for seed := range 300 {
		s := strategy{seed%5 == 0, Options{Workers: 1 + seed%4, ChunkSize: 1 + seed*seed%400, NoMmap: seed%3 == 0}}
		checkSameAsOneChunk(t, path, []byte(strings.Join(logs.Example(seed), "\n")), s)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(textOf(pieces[:len(pieces)-2]...)), uint8(7))
	f.Add([]byte(textOf("[", spread(1, "a", " ")+",", spread(2, "b", " "), "]")), uint8(30))
	f.Add([]byte(inUTF16(textOf(pieces[:4]...), false)), uint8(1))
	path, now := filepath.Join(f.TempDir(), "log"), time.Now()
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		checkSameAsOneChunk(t, path, data, strategy{false, Options{Workers: 3, ChunkSize: 1 + int(size), NoMmap: size%2 == 0, Now: now}})
	})
}

func TestHugeLinesAreOrdinary(t *testing.T) {
	huge := entry(2, strings.Repeat("x", 5<<20))
	path := writeFile(t, filepath.Join(t.TempDir(), "log"), textOf(entry(1, "a"), huge, entry(3, "b"), huge))
	for _, noMmap := range []bool{false, true} {
		sizes := make([]int, 4)
		stats := Open([]string{path}, OpenOptions{}).Read(t.Context(), Options{Workers: 2, NoMmap: noMmap}, func() func(*Record) bool {
			return func(r *Record) bool { sizes[r.Line-1] = len(r.Raw); return true }
		})
		small := len(entry(1, "a"))
		if want := []int{small, len(huge), small, len(huge)}; !slices.Equal(sizes, want) || len(stats.Problems) > 0 {
			t.Errorf("noMmap=%t: sizes %v and problems %v, want %v and none", noMmap, sizes, stats.Problems, want)
		}
	}
}

func TestVisitorStopsTheRead(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "log"), strings.Repeat(entry(1, "a")+"\n", 100))
	visits := 0
	stats := Open([]string{path}, OpenOptions{}).Read(t.Context(), Options{Workers: 1, ChunkSize: 500}, func() func(*Record) bool {
		return func(*Record) bool { visits++; return visits < 3 }
	})
	if visits != 3 || stats.Interrupted || len(stats.Problems) > 0 {
		t.Errorf("%d visits and %+v, want 3 and no complaint", visits, stats)
	}
}

func TestProgressReachesTheTotal(t *testing.T) {
	dir, log := t.TempDir(), strings.Repeat(entry(1, "a")+"\n", 100)
	writeFile(t, filepath.Join(dir, "a"), log)
	other := strings.ReplaceAll(log, `"a"`, `"b"`)
	writeFile(t, filepath.Join(dir, "b"), gzipped(other))
	var done, total int64
	_, stats := collect(t.Context(), Open([]string{dir}, OpenOptions{}), Options{ChunkSize: 500, Progress: func(d, n int64) { done, total = d, n }})
	if want := int64(len(log) + len(gzipped(other))); done != want || total != want || stats.Bytes != int64(2*len(log)) {
		t.Errorf("progress ended at %d of %d with %d bytes of text, want %d and %d", done, total, stats.Bytes, want, 2*len(log))
	}
}
