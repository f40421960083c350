package severity_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

const hour = 3600

var start = time.Date(2026, time.May, 4, 10, 0, 0, 0, time.UTC)

// A kind is the keys of a record other than its time. In them, # becomes a random
// number under ten, and $ the record's number in its flow.
type kind string

func failure(service, class string) kind {
	return kind(fmt.Sprintf(`"level":"error","service":%q,"error_class":%q,"message":"it failed"`, service, class))
}

func logged(level, service, message string) kind {
	return kind(fmt.Sprintf(`"level":%q,"service":%q,"message":%q`, level, service, message))
}

func ok(service string) kind { return logged("info", service, "served a request") }

func (k kind) with(key string, value any) kind { return k + kind(fmt.Sprintf(",%q:%#v", key, value)) }

var (
	pool    = failure("db", "Pool")
	timeout = failure("checkout", "Timeout")
	gateway = failure("gateway", "Gateway")
)

// A flow is so many records of a kind between two seconds of the log.
type flow struct {
	kind     kind
	count    int
	from, to float64
	random   bool
}

// even spaces records evenly, as in a log written by hand.
func even(k kind, count int, from, to float64) flow { return flow{k, count, from, to, false} }

func random(k kind, count int, from, to float64) flow { return flow{k, count, from, to, true} }

func write(flows ...flow) []byte {
	type record struct {
		at   float64
		keys string
	}
	var records []record
	r := rand.New(rand.NewPCG(1, uint64(len(flows))))
	for _, f := range flows {
		for i := range f.count {
			share := float64(i) / float64(f.count)
			if f.random {
				share = r.Float64()
			}
			keys := strings.NewReplacer("#", fmt.Sprint(r.IntN(10)), "$", fmt.Sprint(i)).Replace(string(f.kind))
			records = append(records, record{f.from + share*(f.to-f.from), keys})
		}
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.at, b.at) })
	var log bytes.Buffer
	for _, r := range records {
		at := start.Add(time.Duration(r.at * float64(time.Second)))
		fmt.Fprintf(&log, `{"ts":%q,%s}`+"\n", at.Format("2006-01-02T15:04:05.000Z"), r.keys)
	}
	return log.Bytes()
}

func scan(t testing.TB, log []byte, opts aggregate.Options) *aggregate.Tally {
	t.Helper()
	in := ingest.Open([]string{ingest.Stdin}, ingest.OpenOptions{Stdin: bytes.NewReader(log)})
	tally, err := aggregate.Scan(context.Background(), in, opts)
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

// assess reads a log and, if it is not nil, a baseline.
func assess(t testing.TB, log, baseline []byte) *severity.Findings {
	t.Helper()
	var before *aggregate.Tally
	if baseline != nil {
		before = scan(t, baseline, aggregate.Options{})
	}
	return severity.Assess(scan(t, log, aggregate.Options{}), before)
}

func name(sig *severity.Signature) string { return cmp.Or(sig.Class, sig.Template) }

// A want is what findings must show.
type want struct {
	causes  string   // in order: the class or template of each, or its service if it has no signature
	phrases []string // each is in what describe writes
	without []string // none is
}

func (w want) check(t *testing.T, f *severity.Findings) {
	t.Helper()
	var causes []string
	for _, c := range f.Causes {
		if c.Signature != nil {
			causes = append(causes, name(c.Signature))
		} else {
			causes = append(causes, c.Service)
		}
	}
	text := describe(f)
	if got := strings.Join(causes, ", "); got != w.causes {
		t.Errorf("causes are %q, want %q", got, w.causes)
	}
	for _, phrase := range w.phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("missing %q", phrase)
		}
	}
	for _, phrase := range w.without {
		if strings.Contains(text, phrase) {
			t.Errorf("unwanted %q", phrase)
		}
	}
	if t.Failed() {
		t.Log("\n" + text)
	}
}

// describe writes findings out, one to a line.
func describe(f *severity.Findings) string {
	var b strings.Builder
	for i, c := range f.Causes {
		fmt.Fprintf(&b, "cause %d in %s, %s confidence, %s, ongoing %t: %s\n",
			i+1, c.Service, c.Confidence, c.Severity, c.Ongoing, strings.Join(c.Why, "; "))
	}
	for i, s := range f.Signatures {
		fmt.Fprintf(&b, "%d. %s is %s and %s: %s\n", i+1, name(s), s.Severity, s.Trend, strings.Join(s.Why, "; "))
		if s.Focus != nil {
			fmt.Fprintf(&b, "%s has focus %s=%s\n", name(s), s.Focus.Field, s.Focus.Value)
		}
		if s.Baseline != nil {
			fmt.Fprintf(&b, "%s against the baseline: %s\n", name(s), s.Baseline.Change)
		}
	}
	for _, s := range f.Gone {
		fmt.Fprintf(&b, "gone: %s\n", cmp.Or(s.Class, s.Template))
	}
	for _, e := range f.Events {
		fmt.Fprintf(&b, "%s %s in %s: %s\n", e.Time.Format(time.TimeOnly), e.Change, e.Service, e.Detail)
	}
	return b.String() + strings.Join(f.Notes, "\n")
}
