package severity_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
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

// A want is what findings must show. Its zero value is no incident.
type want struct {
	cause      string // the first: its signature's class or template, or else its service
	kind       string
	over       bool
	start      float64 // seconds into the log, to within a minute; 0 is not checked
	focus      string  // of the cause, as field=value
	chain      string  // the services of its steps
	confidence severity.Confidence
	trends     map[string]severity.Trend
	severities map[string]severity.Severity
}

func (w want) check(t *testing.T, f *severity.Findings) {
	t.Helper()
	checkContract(t, f)
	got := want{trends: map[string]severity.Trend{}, severities: map[string]severity.Severity{}}
	if f.Incident != nil {
		c := f.Causes[0]
		if got.cause, got.over = c.Service, !f.Incident.Ongoing; c.Signature != nil {
			got.cause = name(c.Signature)
		}
		if w.kind != "" {
			got.kind = c.Kind
		}
		if w.confidence != "" {
			got.confidence = c.Confidence
		}
		if c.Focus != nil {
			got.focus = c.Focus.Field + "=" + c.Focus.Value
		}
		if w.chain != "" {
			got.chain = chainOf(c)
		}
		if got.start = f.Incident.Start.Sub(start).Seconds(); w.start == 0 || math.Abs(got.start-w.start) <= 60 {
			got.start = w.start
		}
	}
	for _, s := range f.Signatures {
		if _, asked := w.trends[name(s)]; asked {
			got.trends[name(s)] = s.Trend
		}
		if _, asked := w.severities[name(s)]; asked {
			got.severities[name(s)] = s.Severity
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(w) {
		t.Errorf("\n got %+v\nwant %+v\n%s", got, w, describe(f))
	}
}

func chainOf(c severity.Cause) string {
	var services []string
	for _, step := range c.Chain {
		services = append(services, step.Service)
	}
	return strings.Join(slices.Compact(services), " ")
}

// describe writes out all that findings claim, apart from where their evidence stands.
func describe(f *severity.Findings) string {
	var b strings.Builder
	if in := f.Incident; in != nil {
		fmt.Fprintln(&b, "incident", in.Start, in.End, in.Ongoing, in.Failed, in.Requests, in.Errors, in.Services, in.On)
	}
	for _, c := range f.Causes {
		fmt.Fprintln(&b, "cause", c.ID, c.Kind, c.Service, c.Instance, c.Version, c.Confidence, c.Severity, c.Onset, c.Focus)
		for _, s := range c.Chain {
			fmt.Fprintln(&b, "  ", s.Service, s.Kind, s.Symptom, s.Act, s.Span, s.Records, s.Change.Evidence, s.Message)
		}
	}
	for _, s := range f.Signatures[:min(len(f.Signatures), 10)] {
		fmt.Fprintln(&b, name(s), s.Severity, s.Trend, s.PerMinute, s.Focus)
	}
	for _, e := range f.Events {
		fmt.Fprintln(&b, e.Time.Format(time.TimeOnly), e.Change, e.Service)
	}
	return b.String()
}

// checkContract holds findings to what Findings and Cause promise.
func checkContract(t *testing.T, f *severity.Findings) {
	t.Helper()
	text := describe(f)
	anyCause := func(is func(severity.Cause) bool) bool { return slices.ContainsFunc(f.Causes, is) }
	for broken, is := range map[string]bool{
		"more than five causes":        len(f.Causes) > 5,
		"an incident without a cause":  (f.Incident != nil) != (len(f.Causes) > 0),
		"a signature is lost":          len(f.Signatures) != len(f.Period.Signatures),
		"a cause has no chain":         anyCause(func(c severity.Cause) bool { return len(c.Chain) == 0 }),
		"a cause has no evidence":      anyCause(func(c severity.Cause) bool { return c.Evidence.Line == 0 }),
		"a cause does not lead":        len(f.Causes) > 0 && f.Causes[0].Signature != nil && f.Causes[0].Signature != f.Signatures[0],
		"critical with no incident":    f.Incident == nil && len(f.Signatures) > 0 && f.Signatures[0].Severity == severity.Critical,
		"more failures than requests":  f.Incident != nil && f.Incident.Failed > f.Incident.Requests,
		"it ends before it starts":     f.Incident != nil && !f.Incident.End.IsZero() && f.Incident.End.Before(f.Incident.Start),
		"events out of order":          !slices.IsSortedFunc(f.Events, func(a, b severity.Event) int { return a.Time.Compare(b.Time) }),
		"not the severest first":       !slices.IsSortedFunc(f.Signatures, func(a, b *severity.Signature) int { return int(b.Severity) - int(a.Severity) }),
		"a number that is not defined": strings.Contains(text, " NaN") || strings.Contains(text, "Inf ") || strings.Contains(text, "854775"),
	} {
		if is {
			t.Errorf("%s:\n%s", broken, text)
		}
	}
}
