package aggregate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

var start = time.Date(2026, 3, 9, 20, 47, 3, 0, time.UTC)

// An entry is a record to write as a JSON line. Empty values are left out.
type entry struct {
	at                                            time.Time
	level, service, class, message, trace, tenant string
	pod, version, millis                          string
}

func (e entry) String() string {
	var ts string
	if !e.at.IsZero() {
		ts = e.at.Format(time.RFC3339Nano)
	}
	var pairs []string
	for _, f := range [][2]string{
		{"ts", ts}, {"level", e.level}, {"service", e.service}, {"error_class", e.class},
		{"message", e.message}, {"trace_id", e.trace}, {"tenant", e.tenant}, {"pod", e.pod}, {"version", e.version}, {"duration_ms", e.millis},
	} {
		if f[1] != "" {
			pairs = append(pairs, fmt.Sprintf("%q:%q", f[0], f[1]))
		}
	}
	return "{" + strings.Join(pairs, ",") + "}\n"
}

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// word spells n as a plain word that the masker keeps.
func word(n int) string {
	const consonants, vowels = "klmnprstvz", "aeiou"
	w := "m"
	for {
		w += string(vowels[n%5]) + string(consonants[n/5%10])
		if n /= 50; n == 0 {
			return w
		}
	}
}

// fataler is what testing.T and rapid.T have in common.
type fataler interface {
	Helper()
	Fatal(args ...any)
}

func writeFile(t fataler, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func writeLog(t fataler, dir, name string, entries []entry) string {
	t.Helper()
	var log bytes.Buffer
	for _, e := range entries {
		log.WriteString(e.String())
	}
	return writeFile(t, dir, name, log.Bytes())
}

func periodOf(t *testing.T, opts aggregate.Options, entries []entry) *aggregate.Period {
	t.Helper()
	now, _ := aggregate.Group(scan(t, opts, writeLog(t, t.TempDir(), "app.jsonl", entries)), nil)
	return now
}

func tryScan(opts aggregate.Options, paths ...string) (*aggregate.Tally, error) {
	in := ingest.Open(paths, ingest.OpenOptions{})
	tally, err := aggregate.Scan(context.Background(), in, opts)
	return tally, errors.Join(err, in.Close())
}

func scan(t fataler, opts aggregate.Options, paths ...string) *aggregate.Tally {
	t.Helper()
	tally, err := tryScan(opts, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

func save(t fataler, tally *aggregate.Tally) []byte {
	t.Helper()
	var snapshot bytes.Buffer
	if err := tally.Save(&snapshot); err != nil {
		t.Fatal(err)
	}
	return snapshot.Bytes()
}

// dump prints everything in a tally's period that a report could show.
func dump(tally *aggregate.Tally) string {
	p, _ := aggregate.Group(tally, nil)
	var b strings.Builder
	stats := p.Stats
	stats.FastPath = 0
	fmt.Fprintln(&b, stats, p.Records, p.Filtered, p.Text, p.Untimed, p.OutOfWindow, p.Redactions, p.From, p.To, p.By, p.Coarsened, p.Sources)
	for _, sig := range p.Signatures {
		fmt.Fprintln(&b, sig.ID, sig.Level, sig.Class, sig.Template, sig.Count, sig.Evidence, sig.Series)
		for _, s := range sig.Streams {
			fmt.Fprintln(&b, " ", s.Service, s.Count, s.Evidence, s.Earliest, s.Sampled, s.Series)
			for _, x := range s.Samples {
				fmt.Fprintln(&b, "   ", x.Place, x.Time, *x.Details, x.Instance, x.Trace, x.AtStart, x.Weight)
			}
		}
	}
	for _, s := range p.Services {
		fmt.Fprintln(&b, s.Name, s.Records, s.Errors, s.Series, s.ErrorSeries, s.Activity)
		for _, in := range s.Instances {
			fmt.Fprintln(&b, " ", *in)
		}
	}
	for _, trace := range slices.Concat(p.Traces, p.Failures) {
		for _, e := range trace.Events {
			fmt.Fprintln(&b, trace.ID, e.Place, e.Time, e.Stream.Signature.ID, e.Stream.Service, e.Duration)
		}
	}
	return b.String()
}

func requireSame(t fataler, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	g, w := strings.Split(got, "\n"), strings.Split(want, "\n")
	i := 0
	for i < min(len(g), len(w))-1 && g[i] == w[i] {
		i++
	}
	t.Fatal(fmt.Sprintf("%s differs at line %d:\n got %.400s\nwant %.400s", what, i+1, g[i], w[i]))
}

func signatureWith(t *testing.T, p *aggregate.Period, text string) *aggregate.Signature {
	t.Helper()
	for _, sig := range p.Signatures {
		if strings.Contains(sig.Class+" "+sig.Template, text) {
			return sig
		}
	}
	t.Fatalf("none of %d signatures has %q", len(p.Signatures), text)
	return nil
}
