package ingest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// seedLogs are the format and record cases, and the start of each dialect.
func seedLogs(t testing.TB) (logs []string) {
	for _, c := range formatCases(t) {
		logs = append(logs, c.log)
	}
	for _, c := range recordCases(t) {
		logs = append(logs, c.log)
	}
	files, _ := filepath.Glob("../testdata/dialects/*.jsonl")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, strings.Join(strings.SplitAfter(string(text), "\n")[2:4], ""))
	}
	return logs
}

// everything spells all that a caller can learn of a record.
func everything(r *Record) string {
	value, ok := r.Lookup(NewKey("id"))
	return fmt.Sprintf("%d %d %v %v %q %q %q %q %q %q %v", r.Line, r.Time, r.Level, r.Text, r.Service, r.Class, r.Message, r.Trace, r.Raw, value, ok) +
		fmt.Sprintf(" %q %q %q %q %d %v %v %q", r.Instance, r.Node, r.Version, r.Route, r.Status, r.Duration, r.StampedAtStart, r.Peer())
}

// FuzzFastAgainstGeneral teaches the fast path one log, then reads another by both paths.
func FuzzFastAgainstGeneral(f *testing.F) {
	for _, log := range seedLogs(f) {
		f.Add(log, log)
	}
	f.Fuzz(checkPathsAgree)
}

func checkPathsAgree(t *testing.T, taught, log string) {
	fast, general := newParser(Options{Now: formatsNow}), newParser(Options{Now: formatsNow, GeneralOnly: true})
	parseAll(fast, taught+"\n", everything)
	log = log + "\n" + log + "\n"
	got, want := parseAll(fast, log, everything), parseAll(general, log, everything)
	a, b := fast.lines.Counts, general.lines.Counts
	if !slices.Equal(got, want) || a.Blank != b.Blank || a.Malformed != b.Malformed || b.Fast != 0 {
		t.Errorf("fast %+v %q\ngeneral %+v %q", a, got, b, want)
	}
}

// FuzzCuts cuts a log wherever lastRecordStart allows, which must change nothing.
func FuzzCuts(f *testing.F) {
	for _, log := range seedLogs(f) {
		f.Add(log)
	}
	f.Fuzz(checkCuts)
}

func checkCuts(t *testing.T, log string) {
	p := newParser(Options{Now: formatsNow})
	want := parseAll(p, log+"\n", everything)
	wantOthers := p.lines.Counts.Blank + p.lines.Counts.Malformed

	lines := strings.Split(log, "\n")
	var got []string
	for start, seen := 0, 1; start < len(lines); seen++ {
		end := len(lines)
		if seen <= len(lines) {
			text := strings.Join(lines[start:seen], "\n") + "\n"
			if end = start + strings.Count(text[:lastRecordStart([]byte(text), false)], "\n"); end == start {
				continue
			}
		}
		p.reset(padded([]byte(strings.Join(lines[start:end], "\n")+"\n")), int64(start+1))
		for r := p.next(); r != nil; r = p.next() {
			got = append(got, everything(r))
		}
		wantOthers -= p.lines.Counts.Blank + p.lines.Counts.Malformed
		start = end
	}
	if !slices.Equal(got, want) || wantOthers != 0 {
		t.Errorf("cut %q\nwhole %q\nblank and malformed lines differ by %d", got, want, wantOthers)
	}
}

// FuzzTextRecords checks that no line is lost, and that a record's Raw reads the same alone.
func FuzzTextRecords(f *testing.F) {
	for _, log := range seedLogs(f) {
		f.Add(log)
	}
	f.Fuzz(checkTextRecords)
}

func checkTextRecords(t *testing.T, log string) {
	p, d := newParser(Options{Now: formatsNow, Explain: true}), NewDescriber(Options{Now: formatsNow})
	lines, last, batched := int64(0), int64(0), false
	parseAll(p, log+"\n", func(r *Record) string {
		if again := d.Describe(r.Raw).Message; again != string(r.Message) {
			t.Errorf("%q alone gives %q, not %q", r.Raw, again, r.Message)
		}
		if r.Level > Fatal || r.Line < last {
			t.Errorf("level %d at line %d, after line %d", r.Level, r.Line, last)
		}
		batched = batched || r.source != p.lines
		lines, last = lines+int64(strings.Count(string(r.Raw), "\n"))+1, r.Line
		return ""
	})
	if lines += p.lines.Counts.Blank + p.lines.Counts.Malformed; !batched && lines != int64(strings.Count(log, "\n"))+1 {
		t.Errorf("%d lines accounted for", lines)
	}
}

// Writers interleave and are cut short, so any line may follow any other.
func TestSplicedLogs(t *testing.T) {
	lines := strings.Split(strings.Join(seedLogs(t), ""), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return len(line) > 500 })
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var log []string
		for range 6 {
			at := r.IntN(len(lines))
			log = append(log, lines[at:min(at+1+r.IntN(4), len(lines))]...)
			if last := &log[len(log)-1]; r.IntN(3) == 0 {
				other := lines[r.IntN(len(lines))]
				*last = (*last)[:r.IntN(len(*last)+1)] + other[r.IntN(len(other)+1):]
			}
		}
		text := strings.Join(log, "\n")
		checkPathsAgree(t, "", text)
		checkCuts(t, text)
		if checkTextRecords(t, text); t.Failed() {
			t.Fatalf("in %q", text)
		}
	}
}

func TestOrdinaryLinesStartRecords(t *testing.T) {
	for _, line := range []string{
		`{"msg":"a"}`, `{"log":"ready\n","stream":"stdout"}`, "2026-03-01 12:00:00 ERROR failed", "ready", "a.example.com",
		"ValueError: bad", "2026-03-01T12:00:00Z stdout F ready", "  2026-03-01 12:00:00 padded", "",
	} {
		if lastRecordStart([]byte(line+"\n"+line+"\n"), false) == 0 {
			t.Errorf("a log that repeats %q cannot be cut", line)
		}
	}
}
