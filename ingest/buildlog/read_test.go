package buildlog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/logtriage/logtriage/ingest/redact"
)

const (
	compileError = "a.c:3:1: error: unknown type name 'x'\n"
	filler       = "building another part of the project\n"
)

func failed() Options { return Options{ExitCode: new(1)} }

func TestWhetherARunPassed(t *testing.T) {
	for _, tc := range []struct {
		name, log      string
		status         *int
		passed, failed bool
		note           string
	}{
		{"status 0 with errors", "error: expected\nFAILED is a word\n", new(0), true, false, ""},
		{"status 0 behind a pipe", "--- FAIL: TestA (0.00s)\nFAIL\n", new(0), true, false, "does a pipe hide"},
		{"status 1 with success", "BUILD SUCCESSFUL in 2s\n", new(1), false, true, ""},
		{"status 1 and nothing", "", new(1), false, true, ""},
		{"success", "ok  \texample.com/a\t0.1s\n", nil, true, false, "exit status is unknown"},
		{"success, then trouble", "BUILD SUCCESSFUL in 2s\nfatal: cannot upload\n", nil, false, false, "exit status is unknown"},
		{"success, then a failure", "ok  \texample.com/a\t0.1s\n" + compileError, nil, false, true, ""},
		{"success, then silence in the next tool", "added 3 packages in 1s\n> jest\n", nil, false, false, "exit status is unknown"},
		{"a failure, then success", "fatal: cannot fetch\n" + filler + "BUILD SUCCESSFUL in 2s\n", nil, false, false, "exit status is unknown"},
		{"a complaint, then success", "cp: cannot stat x\nBUILD SUCCESSFUL in 2s\n", nil, false, false, "exit status is unknown"},
		{"a summary of both", "Tests:       1 failed, 2 passed, 3 total\n", nil, false, true, ""},
		{"tests built but not run", "    Finished `test` profile [unoptimized] target(s) in 2s\n", nil, false, false, "exit status is unknown"},
		{"success and its closing words", "Tests:       3 passed, 3 total\nTime:        1 s\nRan all test suites.\n", nil, true, false, "exit status is unknown"},
		{"a passing test's errors", "=== RUN   TestA\nerror: as planned\n--- PASS: TestA (0.00s)\nok  \ta\t0.1s\n", nil, true, false, "exit status is unknown"},
		{"the service's status", "Process completed with exit code 2.\n", nil, false, true, ""},
		{"no sign of either", filler, nil, false, false, "exit status is unknown"},
	} {
		log := read(t, tc.log, Options{ExitCode: tc.status})
		notes := strings.Join(log.Notes, "\n")
		if log.Passed != tc.passed || log.Failed != tc.failed || !strings.Contains(notes, tc.note) || tc.note == "" && notes != "" {
			t.Errorf("%s: passed %v, failed %v, notes %q", tc.name, log.Passed, log.Failed, notes)
		}
		if log.Passed != (len(log.Diagnostics) == 0) {
			t.Errorf("%s: passed %v with\n%s", tc.name, log.Passed, describe(log))
		}
	}
}

func TestLinesAreNumberedAsInTheRawLog(t *testing.T) {
	for name, before := range map[string]string{
		"folds":          "travis_fold:start:a\n::endgroup::\nsection_end:1:a\r\x1b[0K\n",
		"redraws":        strings.Repeat("12%\r", 50_000) + "\n\n\n",
		"a huge line":    "\n" + strings.Repeat("x", 1<<20) + "\n\n",
		"binary":         "ok\n" + strings.Repeat(filler[:30], 300) + "\n\x00\xff\xfe\x01\n",
		"many batches":   strings.Repeat(filler, 10_000),
		"events of Go's": `{"Action":"start","Package":"a"}` + "\n",
	} {
		log := read(t, before+compileError+filler, failed())
		want := strings.Count(before, "\n") + 1
		if first, last := log.Diagnostics[0].Lines(); first != want || last != want || log.Lines != want+1 {
			t.Errorf("%s: lines %d-%d of %d, want %d", name, first, last, log.Lines, want)
		}
	}
}

func TestWhereABatchEndsDoesNotMatter(t *testing.T) {
	all := samples(t)
	s := all[slices.IndexFunc(all, func(s sample) bool { return s.name == "jest" })]
	want := len(read(t, s.log, s.opts).Diagnostics)
	for n := 64<<10 - len(s.log); n < 64<<10; n += 601 {
		log, err := Read(t.Context(), iotest.HalfReader(strings.NewReader(strings.Repeat("\n", n)+s.log)), s.opts)
		if err != nil || len(log.Diagnostics) != want || log.Diagnostics[2].Expected != "3" {
			t.Fatalf("after %d bytes: %v\n%s", n, err, describe(log))
		}
	}
}

func gzipped(t *testing.T, text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestCompressedAndWideLogs(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(compileError)
	if err != nil {
		t.Fatal(err)
	}
	want := describe(read(t, compileError, failed()))
	for _, text := range []string{wide, gzipped(t, compileError)} {
		if got := describe(read(t, text, failed())); got != want {
			t.Errorf("%q gives\n%s", text, got)
		}
	}
}

func TestALogThatIsCutOffIsMarkedAndNeverPasses(t *testing.T) {
	var text strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&text, "ok  \texample.com/p%d\t0.1s\n", i)
	}
	whole := gzipped(t, text.String())
	log, err := Read(t.Context(), strings.NewReader(whole[:len(whole)/2]), Options{})
	if err == nil || log == nil || log.Passed || log.Lines == 0 || !strings.Contains(strings.Join(log.Notes, ""), "truncated") {
		t.Errorf("got %+v, %v", log, err)
	}
}

func TestAFloodIsCountedAndHidesNoOtherError(t *testing.T) {
	const flood = 10_000
	var text strings.Builder
	for i := range flood {
		fmt.Fprintf(&text, "src/m%d.ts(1,1): error TS2304: Cannot find name 'total'.\n", i)
	}
	log, count := read(t, text.String()+text.String()+compileError, failed()), 0 // a summary repeats each
	for _, d := range log.Diagnostics {
		count += d.Count
	}
	if last := log.Diagnostics[len(log.Diagnostics)-1]; count != flood+1 || len(log.Diagnostics) > flood/2 || last.File != "a.c" {
		t.Errorf("%d diagnostics count %d errors, and the last is in %s", len(log.Diagnostics), count, last.File)
	}
	// What a step that passed has printed uses up no limit.
	log = read(t, text.String()+"##[group]Run tsc\nsrc/real.ts(1,1): error TS2304: Cannot find name 'total'.\n", failed())
	if len(log.Diagnostics) != 1 || log.Diagnostics[0].File != "src/real.ts" {
		t.Errorf("after a step that passed: %d diagnostics", len(log.Diagnostics))
	}
}

func TestFilesAreRelativeToTheRepository(t *testing.T) {
	tree := fstest.MapFS{
		"tools/go.mod":                         {Data: []byte("module example.com/kit\n")},
		"tools/lint/lint_test.go":              {},
		"web/src/app.ts":                       {},
		"core/src/test/java/io/StockTest.java": {},
	}
	patch := &Patch{Files: []ChangedFile{{Path: "lib/stock/stock.go"}, {Path: "src/a.c"}}}
	goTest := func(file, pkg string) string {
		return "--- FAIL: TestA (0.00s)\n    " + file + ":3: no\nFAIL\nFAIL\t" + pkg + "\t0.1s\n"
	}
	for _, tc := range []struct {
		log, want string
		opts      Options
	}{
		{"/w/x/src/a.c:3:1: error: no", "src/a.c", Options{Workspace: "/w/x/"}},
		{`c:\w\x\src\a.c(3): error C1: no`, "src/a.c", Options{Workspace: `C:\w\x`}},
		{"/home/runner/work/x/x/src/a.c:3:1: error: no", "src/a.c", Options{}},
		{"/any/where/src/a.c:3:1: error: no", "src/a.c", Options{Patch: patch}},
		{"../src/a.c:3:1: error: no", "src/a.c", Options{Patch: patch}},
		{"/home/ann/x/a.c:3:1: error: no", "~/x/a.c", Options{}},
		{"/any/where/web/src/app.ts(3,1): error TS1: no", "web/src/app.ts", Options{Tree: tree}},
		{"src/app.ts(3,1): error TS1: no", "web/src/app.ts", Options{Tree: tree}},
		{"StockTest > a FAILED\n    java.lang.AssertionError at StockTest.java:3", "core/src/test/java/io/StockTest.java", Options{Tree: tree}},
		{goTest("lint_test.go", "example.com/kit/lint"), "tools/lint/lint_test.go", Options{Tree: tree}},
		{goTest("stock_test.go", "example.com/a/b/lib/stock"), "lib/stock/stock_test.go", Options{Patch: patch}},
		{goTest("stock_test.go", "lib/stock"), "lib/stock/stock_test.go", Options{Patch: patch}},
		{goTest("a_test.go", "github.com/acme/inv/v2/internal/a"), "internal/a/a_test.go", Options{}},
		{goTest("a_test.go", "github.com/acme/inv"), "a_test.go", Options{}},
	} {
		if d := read(t, tc.log, tc.opts).Diagnostics[0]; d.File != tc.want || d.Line != 3 {
			t.Errorf("%q is at %s:%d, want %s:3", tc.log, d.File, d.Line, tc.want)
		}
	}
}

func TestNoSecretLeavesThePackage(t *testing.T) {
	const secret = "Zk3fakeFAKEfake9Qx7Lm2Vb8Nc4Rt6Yh1Wd5Gs0"
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(secret+"\n", 30) + "-----END PRIVATE KEY-----\n"
	for _, text := range []string{
		"--- FAIL: TestA (0.00s)\n    a_test.go:3: got password=" + secret + ", want none\n",
		"npm error code E404\nnpm error 404 Not Found - GET https://ann:" + secret + "@registry.example.com/money - Not found\n",
		"go: example.com/a@v1: reading https://ann:" + secret + "@registry.example.com/a: 404 Not Found\n",
		"fatal: sent Authorization: Bearer " + secret + "\n",
		"fatal: token=\x1b[1m" + secret + "\x1b[0m\n",
		"fatal: " + strings.Repeat("x ", 285) + "token=" + secret + "\n",
		key + "fatal: bad key\n",
	} {
		log := read(t, text, failed())
		shown := fmt.Sprint(log.Tail)
		for _, d := range log.Diagnostics {
			shown += fmt.Sprintf("%+v", *d)
		}
		if strings.Contains(shown, secret[:8]) {
			t.Errorf("a secret is in %s", shown)
		}
	}
}

func TestReadTestNames(t *testing.T) {
	names, err := ReadTestNames(strings.NewReader("\ufeff# known\r\nTestA # slow\r\n\r\n  StockTest#halves\r\n"))
	if err != nil || !slices.Equal(names, []string{"TestA", "StockTest#halves"}) {
		t.Errorf("got %q, %v", names, err)
	}
	if _, err := ReadTestNames(strings.NewReader(strings.Repeat("TestA\n", maxNames))); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a huge list: %v", err)
	}
}

// checkAnyLog holds a log, whatever is in it, to what Read promises.
func checkAnyLog(t *testing.T, text string, status uint8) {
	patch := &Patch{Files: []ChangedFile{{Path: "src/main/java/io/Stock.java"}, {Path: "a.go"}}}
	log, _ := Read(t.Context(), strings.NewReader(text), Options{ExitCode: new(int(status)), Patch: patch})
	if log == nil {
		return
	}
	if log.Passed != (status == 0) || log.Passed != (len(log.Diagnostics) == 0) {
		t.Fatalf("status %d: passed %v with %d diagnostics", status, log.Passed, len(log.Diagnostics))
	}
	for _, d := range log.Diagnostics {
		if first, last := d.Lines(); first > last || last > log.Lines || d.Certain && d.File != "" && first < 1 {
			t.Errorf("lines %d-%d of %d", first, last, log.Lines)
		}
		texts := []string{d.File, d.Test, d.Message, d.Expected, d.Actual, d.Symbol}
		for _, line := range d.Excerpt {
			texts = append(texts, line.Text)
		}
		for _, text := range texts {
			if redact.Printable(text) != text {
				t.Errorf("%q is not printable", text)
			}
		}
	}
}

// TestToolsThatInterruptEachOther splices the samples, as parallel jobs do.
func TestToolsThatInterruptEachOther(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), samples(t)
	for range 1500 {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			lines := strings.SplitAfter(all[random.IntN(len(all))].log, "\n")
			from := random.IntN(len(lines))
			for _, line := range lines[from:min(from+1+random.IntN(12), len(lines))] {
				if random.IntN(8) == 0 {
					line = line[:random.IntN(len(line)+1)] + "\n"
				}
				text.WriteString(line)
			}
		}
		if checkAnyLog(t, text.String(), 1); t.Failed() {
			t.Fatal(text.String())
		}
	}
}

func FuzzRead(f *testing.F) {
	for i, s := range samples(f) {
		f.Add(s.log, uint8(1+i%2*123))
	}
	f.Fuzz(checkAnyLog)
}
