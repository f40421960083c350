package report_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/severity"
	"github.com/logtriage/logtriage/signature"
)

var (
	formats = []report.Format{report.Text, report.JSON, report.Markdown, report.HTML}
	start   = time.Date(2026, 3, 9, 20, 0, 0, 0, time.UTC)
)

const windowSeconds = 6 * 3600

// A shape says what findings to make up. Signature i has i+1 records and is
// the i-th most severe; the first is a cause.
type shape struct {
	signatures, classes, services int
	suffix                        string // ends every string that would come from a log
}

func (s shape) findings() *severity.Findings {
	p := &aggregate.Period{Stats: ingest.Stats{Files: 1}, From: start, To: start.Add((windowSeconds - 1) * time.Second)}
	f := &severity.Findings{Period: p}
	for i := range s.services {
		f.Services = append(f.Services, &severity.Service{
			Service: &aggregate.Service{Name: fmt.Sprint("service-", i, s.suffix)}, Trend: severity.Steady,
		})
	}
	series := make([][]aggregate.Series, s.services)
	for i := range s.signatures {
		service := f.Services[i%s.services]
		sig := s.signature(i, service.Name)
		f.Signatures = append(f.Signatures, sig)
		series[i%s.services] = append(series[i%s.services], sig.Series)
		service.Records += sig.Count
		service.Errors += sig.Count
		p.Records += sig.Count
	}
	for i, service := range f.Services {
		service.Series = aggregate.Sum(series[i]...)
		service.ErrorSeries = service.Series
	}
	lead := f.Signatures[0]
	lead.Severity, lead.Trend = severity.Critical, severity.New
	lead.Focus = &severity.Focus{Field: "tenant" + s.suffix, Value: "t-481" + s.suffix, Share: 1, OtherShare: 0.003}
	change := changeOf(f.Services[0].Name, severity.Change{Kind: severity.Errors, Level: ingest.Error, Count: 1, Stream: lead.Streams[0]})
	f.Causes = []severity.Cause{{
		ID: "c0ffee123456", Kind: "errors", Lead: change, Signature: lead, Service: f.Services[0].Name, Confidence: severity.MediumConfidence,
		Evidence: lead.Evidence, Onset: start, Focus: lead.Focus, Trace: "7f" + s.suffix,
		Chain: []severity.Step{{
			Change: change, Time: start, Service: f.Services[0].Name, Message: "a sample" + s.suffix, Frame: "app.go:12" + s.suffix,
			Records: 1, Signatures: f.Signatures[:1], Evidence: lead.Evidence,
		}},
	}}
	f.Incident = &severity.Incident{
		Start: start, End: start, Worst: change, Failed: 1, Requests: 9, Services: []string{f.Services[0].Name},
		On: []severity.Focus{*lead.Focus}, Signatures: f.Signatures[:1],
	}
	f.Events = []severity.Event{{Time: start, Change: "appeared", Signature: lead, Service: f.Services[0].Name, Of: change}}
	return f
}

// changeOf returns c as a change of a service, in the first second.
func changeOf(service string, c severity.Change) *severity.Change {
	c.Part = another(c.Part)
	c.Part.Name, c.From, c.To = service, start.Unix(), start.Unix()+1
	return &c
}

// another makes a value of a type that has no name outside its package.
func another[T any](*T) *T { return new(T) }

func withoutIncident(f *severity.Findings) *severity.Findings {
	f.Incident, f.Causes, f.Events = nil, nil, nil
	return f
}

func (s shape) signature(i int, service string) *severity.Signature {
	leaf := signature.Leaf{Level: ingest.Error, Template: fmt.Sprintf("step %s of order <id> failed%s", letters(i), s.suffix)}
	if s.classes > 0 {
		// Runs of one class, so that the last classes have only the least severe signatures.
		leaf.Class = "Fault" + letters(i*s.classes/s.signatures) + s.suffix
	}
	second, count := start.Unix()+int64(i*97%windowSeconds), int64(i+1)
	sig := &aggregate.Signature{
		ID: leaf.ID(), Level: leaf.Level, Class: leaf.Class, Template: leaf.Template, Count: count,
		Series:   aggregate.Series{Width: 1, Buckets: []aggregate.Bucket{{First: second, Last: second, Count: count}}},
		Evidence: ingest.Place{File: "app.jsonl" + s.suffix, Line: count},
	}
	sig.Streams = []*aggregate.Stream{{
		Signature: sig, Service: service, Count: count, Series: sig.Series,
		Samples: []aggregate.Sample{{
			Place: sig.Evidence, Time: second * 1e9,
			Details: &ingest.Details{Message: "a sample" + s.suffix, Fields: []ingest.Field{{Key: "host" + s.suffix, Value: "web-1" + s.suffix}}},
		}},
	}}
	return &severity.Signature{Signature: sig, Severity: severity.Medium, Trend: severity.Steady, PerMinute: float64(count) / 360}
}

// letters spells n in base 26.
func letters(n int) string {
	word := ""
	for range 4 {
		word, n = string(rune('a'+n%26))+word, n/26
	}
	return word
}

// withEverything adds the parts that only some findings have.
func withEverything(f *severity.Findings, suffix string) *severity.Findings {
	f.Baseline = &aggregate.Period{Records: 500, From: start.Add(-time.Hour), To: start}
	f.Gone = []*aggregate.Signature{{ID: "0123456789ab", Level: ingest.Info, Template: "cache warmed" + suffix, Count: 300}}
	f.Signatures[0].Baseline = &severity.Comparison{Change: "new"}
	f.Signatures[1].Baseline = &severity.Comparison{Change: "more", Count: 1, PerMinute: 0.001, Ratio: 5.5}
	f.Services[0].Duration = &severity.Percentiles{P50: 12, P99: 1800, Estimated: true}
	name := f.Services[1].Name
	silence := changeOf(name, severity.Change{Kind: severity.Silence, Usual: 1})
	f.Causes = append(f.Causes, severity.Cause{
		ID: "decade123456", Kind: "stopped", Lead: silence, Service: name, Confidence: severity.LowConfidence,
		Chain: []severity.Step{{Change: silence, Time: start, Service: name}},
	})
	f.Changes = []*severity.Change{changeOf(name, severity.Change{
		Kind: severity.Action, Act: "deployed", Version: "v2" + suffix, Example: &f.Signatures[1].Streams[0].Samples[0],
	})}
	f.Notes = []severity.Note{severity.ThinBaseline}
	f.Period.Coarsened = []string{"templates of Fault" + suffix + " were coarsened"}
	f.Period.Stats.Problems = []ingest.Problem{{File: "old.gz" + suffix, Message: "cut off"}}
	f.Period.By = &aggregate.Breakdown{Key: "tenant", Distinct: 40, Hit: 40}
	for i := range 40 {
		f.Period.By.Values = append(f.Period.By.Values, aggregate.ValueCount{Value: fmt.Sprint("t-", i, suffix), Records: 2, Errors: 1})
	}
	return f
}

func write(t testing.TB, f *severity.Findings, format report.Format, opts report.Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, f, format, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// A summary is the part of the JSON that tests look into.
type summary struct {
	Options  report.Flags
	Input    struct{ Records int64 }
	Services map[string]struct{ Series [][2]any }
	Classes  map[string]int64
	Timeline struct {
		BucketSeconds int64
		Errors        []int64
		Note          string
	}
	Causes     []struct{ Signature string }
	Signatures []struct {
		ID, Class string
		Count     int64
		Evidence  *struct{ File string }
		Series    [][2]any
	}
	Omitted struct {
		Signatures, Details, Services, Classes int
		Records                                int64
	}
	Complete bool
}

func parse(t testing.TB, text string) (s summary) {
	t.Helper()
	if err := sonic.UnmarshalString(text, &s); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return s
}
