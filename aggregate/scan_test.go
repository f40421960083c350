package aggregate_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

func TestCountsBySignatureServiceAndTime(t *testing.T) {
	p := periodOf(t, aggregate.Options{}, []entry{
		{at: second(70), level: "error", service: "api", class: "Timeout", message: "order 17 failed"},
		{at: second(5), level: "error", service: "db", class: "Timeout", message: "order 4 failed"},
		{at: second(5), level: "error", service: "api", class: "Refused", message: "order 9 failed"},
		{at: second(70), level: "error", service: "api", class: "Timeout", message: "order 18 failed"},
		{at: second(0), level: "info", service: "api", message: "listening"},
	})
	if p.Records != 5 || len(p.Signatures) != 3 || !p.From.Equal(start) || !p.To.Equal(second(70)) {
		t.Fatalf("%d records in %d signatures from %v to %v", p.Records, len(p.Signatures), p.From, p.To)
	}
	sig := signatureWith(t, p, "Timeout")
	at := start.Unix()
	if want := []aggregate.Bucket{{at + 5, at + 5, 1}, {at + 70, at + 70, 2}}; !slices.Equal(sig.Series.Buckets, want) {
		t.Errorf("buckets %v, want %v", sig.Series.Buckets, want)
	}
	if sig.Count != 3 || sig.Evidence.Line != 2 || sig.Streams[0].Service != "api" || sig.Streams[0].Count != 2 {
		t.Errorf("count %d, evidence %v, first stream %+v", sig.Count, sig.Evidence, sig.Streams[0])
	}
	if api := p.Services[0]; api.Name != "api" || api.Records != 4 || api.Errors != 3 {
		t.Errorf("service %+v", api)
	}
}

func TestLongSeriesWidensAndKeepsItsEnds(t *testing.T) {
	var entries []entry
	for i := range 6000 {
		entries = append(entries, entry{at: second(3 * i), level: "error", message: "slow"})
	}
	s := periodOf(t, aggregate.Options{}, entries).Signatures[0].Series
	first, last := s.Buckets[0], s.Buckets[len(s.Buckets)-1]
	if s.Width != 5 || first.First != start.Unix() || last.Last != second(3*5999).Unix() {
		t.Errorf("width %d, from %v to %v", s.Width, first, last)
	}
	var sum int64
	for _, b := range s.Widen(aggregate.BucketWidth(7 * time.Minute)).Buckets {
		if sum += b.Count; b.First/900 != b.Last/900 {
			t.Errorf("bucket %v crosses a quarter of an hour", b)
		}
	}
	if sum != 6000 {
		t.Errorf("buckets hold %d records", sum)
	}
}

func TestWildTimesDoNotStretchTheWindow(t *testing.T) {
	for name, tc := range map[string]struct {
		extra []time.Time
		wild  int64
	}{
		"unset clocks":      {[]time.Time{time.Unix(1, 0), time.Unix(2, 0), start.AddDate(73, 0, 0)}, 3},
		"before the epoch":  {[]time.Time{time.Date(1901, 1, 1, 0, 0, 0, 5, time.UTC)}, 1},
		"a straggler":       {[]time.Time{start.AddDate(0, -2, 0)}, 1},
		"a quiet yesterday": {[]time.Time{start.AddDate(0, 0, -1)}, 0},
		"a second batch":    {slices.Repeat([]time.Time{start.AddDate(0, -2, 0)}, 30), 0},
	} {
		var entries []entry
		for i := range 200 {
			entries = append(entries, entry{at: second(i), level: "error", message: "slow"})
		}
		for _, at := range tc.extra {
			entries = append(entries, entry{at: at.UTC(), level: "error", message: "slow"})
		}
		p := periodOf(t, aggregate.Options{}, entries)
		if p.OutOfWindow != tc.wild || p.Records != int64(len(entries)) || p.From.Equal(start) != (tc.wild > 0) || !p.To.Equal(second(199)) {
			t.Errorf("%s: %d of %d records outside %v to %v", name, p.OutOfWindow, p.Records, p.From, p.To)
		}
	}
}

func TestSamplesAreWholeWhenRareAndFairWhenLoud(t *testing.T) {
	var entries []entry
	for i := range 8000 {
		entries = append(entries, entry{at: second(i), level: "error", message: "loud", tenant: word(i % 4)})
	}
	entries = append(entries, slices.Repeat([]entry{{at: start, level: "error", message: "rare", tenant: "a"}}, 200)...)
	entries = append(entries, entry{at: start, level: "error", message: "rare", tenant: "b"})
	p := periodOf(t, aggregate.Options{}, entries)

	share := func(s *aggregate.Stream, tenant string) (weight float64) {
		for _, x := range s.Samples {
			if slices.Contains(x.Fields, ingest.Field{Key: "tenant", Value: tenant}) {
				weight += x.Weight
			}
		}
		return weight / float64(s.Count)
	}
	if rare := signatureWith(t, p, "rare").Streams[0]; rare.Sampled || share(rare, "a") != 200.0/201 {
		t.Errorf("rare: sampled %v, share %v", rare.Sampled, share(rare, "a"))
	}
	if loud := signatureWith(t, p, "loud").Streams[0]; !loud.Sampled || math.Abs(share(loud, word(0))-0.25) > 0.08 {
		t.Errorf("loud: sampled %v, share %v", loud.Sampled, share(loud, word(0)))
	}
}

func TestRareFailingTracesAreAllKept(t *testing.T) {
	var entries []entry
	for i := range 9000 {
		entries = append(entries, entry{at: second(i), level: "info", message: "served", trace: fmt.Sprint("ok", i)})
	}
	for i := range 20 {
		entries = append(entries,
			entry{at: second(i + 1), level: "error", service: "api", message: "upstream failed", trace: fmt.Sprint("bad", i)},
			entry{at: second(i), level: "error", service: "db", message: "disk full", trace: fmt.Sprint("bad", i)})
	}
	p := periodOf(t, aggregate.Options{}, entries)
	if len(p.Traces) != 2048 || len(p.Failures) != 20 {
		t.Fatalf("%d traces, %d failures", len(p.Traces), len(p.Failures))
	}
	for _, trace := range p.Failures {
		if len(trace.Events) != 2 || trace.Events[0].Stream.Service != "db" {
			t.Errorf("trace %s: %+v", trace.ID, trace.Events)
		}
	}
}

func TestBreakdownIsExact(t *testing.T) {
	by := periodOf(t, aggregate.Options{By: "tenant"}, []entry{
		{level: "info", message: "ok", tenant: "a"}, {level: "info", message: "ok", tenant: "a"},
		{level: "fatal", message: "no", tenant: "b"}, {level: "error", message: "no"},
	}).By
	want := []aggregate.ValueCount{{"b", 1, 1}, {"a", 2, 0}}
	if !slices.Equal(by.Values, want) || by.Distinct != 2 || by.Hit != 1 || by.Missing.Errors != 1 || by.Rest.Records != 0 {
		t.Errorf("%+v", by)
	}
}

func TestABreakdownHidesAValueThatEveryRecordCallsASecret(t *testing.T) {
	entries := []entry{
		{level: "info", message: "login with password=marigold", tenant: "marigold"},
		{level: "info", message: "login with password=quokka", tenant: "quokka"},
		{level: "info", message: "ok", tenant: "quokka"},
	}
	want := []aggregate.ValueCount{{"quokka", 2, 0}, {"[REDACTED]", 1, 0}}
	for range 2 {
		if got := periodOf(t, aggregate.Options{By: "tenant"}, entries).By.Values; !slices.Equal(got, want) {
			t.Errorf("%v gives %v", entries, got)
		}
		slices.Reverse(entries)
	}
}

func TestEarlierRecordsServeAsBaseline(t *testing.T) {
	path := writeLog(t, t.TempDir(), "app.jsonl", []entry{
		{at: second(0), level: "error", message: "old"}, {at: second(1), level: "info", message: "old"},
		{at: second(10), level: "error", message: "new"}, {at: second(20), level: "error", message: "late"},
	})
	opts := aggregate.Options{Filter: ingest.Filter{Since: second(10), Until: second(20), Level: ingest.Error}, EarlierAsBaseline: true}
	now, before := aggregate.Group(scan(t, opts, path), nil)
	if now.Records != 1 || now.Filtered != 3 || before.Records != 1 || before.Signatures[0].Template != "old" {
		t.Errorf("now %d, filtered %d, before %d", now.Records, now.Filtered, before.Records)
	}
	opts.Filter.Since = start
	if _, before := aggregate.Group(scan(t, opts, path), nil); before != nil {
		t.Error("a baseline was made of no records")
	}
}
