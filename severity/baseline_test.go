package severity_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/bench/gen"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

// usual is a healthy period at so many times the ordinary load.
func usual(load, from, to float64) []flow {
	count := func(perHour float64) int { return int(perHour * load * (to - from) / hour) }
	return []flow{
		even(ok("api"), count(600), from, to), even(logged("info", "web", "drew a page"), count(300), from, to),
		even(logged("info", "db", "ran a query"), count(300), from, to), even(timeout, count(120), from, to),
	}
}

func TestBaseline(t *testing.T) {
	const day = 24 * hour
	yesterday, now := usual(1, -day, hour-day), usual(1, 0, 600)
	var strays []flow
	for i := range 12 {
		strays = append(strays, even(failure("web", fmt.Sprint("Stray", i)), 1, float64(290*i)-day, 0))
	}
	for _, c := range []struct {
		name          string
		now, baseline []flow
		want          want
	}{
		{"the same, in a shorter period", now, yesterday, want{trends: trends{"Timeout": severity.Steady}}},
		{"the same, at five times the load", usual(5, 0, 600), yesterday, want{trends: trends{"Timeout": severity.Steady}}},
		{"a new error", append(now, even(pool, 12, 0, 600)), yesterday, want{cause: "Pool", trends: trends{"Pool": severity.New}}},
		{"one new error where the baseline has no strays", append(now, even(pool, 1, 300, 600)), yesterday, want{cause: "Pool", over: true, confidence: severity.MediumConfidence}},
		{"one new error where it has many", append(now, even(pool, 1, 300, 600)), append(yesterday, strays...), want{severities: severities{"Pool": severity.Medium}}},
		{"more of a known one", append(now, even(timeout, 100, 0, 600)), yesterday, want{cause: "Timeout", trends: trends{"Timeout": severity.Rising}}},
		{"a service that is gone", now[1:], yesterday, want{cause: "api", kind: "stopped"}},
		{"a burst that the baseline has too", append(now, even(pool, 40, 300, 330)), append(yesterday, even(pool, 50, 900-day, 930-day)), want{}},
		{"a thin baseline", append(now, even(pool, 60, 0, 600)), usual(1, -day, 100-day), want{cause: "Pool", confidence: severity.MediumConfidence}},
		{"slower throughout", []flow{even(ok("db")+`,"duration_ms":90#`, 100, 0, 600)}, []flow{even(ok("db")+`,"duration_ms":5#`, 600, -day, hour-day)}, want{cause: "db", kind: "slow"}},
	} {
		t.Run(c.name, func(t *testing.T) { c.want.check(t, assess(t, write(c.now...), write(c.baseline...))) })
	}
	if f := assess(t, write(now[:3]...), write(yesterday...)); len(f.Gone) != 1 || f.Gone[0].Class != "Timeout" || f.Incident != nil {
		t.Errorf("gone: %v\n%s", f.Gone, describe(f))
	}
	if f := assess(t, write(now...), []byte("\n")); !slices.Contains(f.Notes, severity.EmptyBaseline) {
		t.Errorf("an empty baseline gets the notes %q", f.Notes)
	}
}

func TestEarlierRecordsServeAsBaseline(t *testing.T) {
	log := write(append(usual(1, 0, hour), even(pool, 150, 2000, hour), even(gateway, 900, 2030, hour))...)
	for _, since := range []time.Duration{30 * time.Minute, 35 * time.Minute} {
		opts := aggregate.Options{Filter: ingest.Filter{Since: start.Add(since)}, EarlierAsBaseline: true}
		want{cause: "Pool", start: 2000, chain: "db gateway"}.check(t, severity.Assess(scan(t, log, opts), nil))
	}
}

func shop(t *testing.T, seed uint64, fault gen.ShopFault) []byte {
	t.Helper()
	var log bytes.Buffer
	if err := gen.WriteShop(&log, seed, fault); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func TestTracesAgainstABaseline(t *testing.T) {
	for seed := range uint64(3) {
		baseline := shop(t, 100+seed, gen.NoFault)
		for fault, w := range map[gen.ShopFault]want{
			gen.NoFault:  {},
			gen.LostTime: {cause: "ledger", kind: "slow"},
			gen.CutShort: {cause: "ledger", kind: "path"},
			gen.Cascade:  {cause: "PoolExhausted", focus: "host=ledger-2", chain: "ledger checkout gateway"},
		} {
			t.Run(string(fault), func(t *testing.T) { w.check(t, assess(t, shop(t, seed, fault), baseline)) })
		}
	}
}

func TestFirstToFail(t *testing.T) {
	failing := func(from float64) []flow {
		traced := func(k kind, lag float64) flow { return even(k.with("trace_id", "trace-$"), 40, from+lag, hour+lag) }
		return []flow{traffic, traced(pool, 0), traced(gateway, 0.1), traced(gateway, 0.2)}
	}
	run(t, []signalCase{
		{"in the same second", failing(3000), want{cause: "Pool", chain: "db gateway"}},
		{"with no change", failing(0), want{}},
	})
}
