package severity_test

import (
	"bytes"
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
	for _, c := range []struct {
		name          string
		now, baseline []flow
		want          want
	}{
		{"the same, in a shorter period", now, yesterday, want{phrases: []string{"Timeout against the baseline: same"}}},
		{"the same, at five times the load", usual(5, 0, 600), yesterday, want{phrases: []string{"Timeout against the baseline: same"}}},
		{"a new error", append(now, even(pool, 12, 0, 600)), yesterday, want{
			causes: "Pool", phrases: []string{"absent from the baseline (1,320 records in 60m); 12 in 10m", "Pool is critical and new"},
		}},
		{"three of a new error", append(now, even(pool, 3, 0, 600)), yesterday, want{
			causes: "Pool", phrases: []string{"low confidence", "Pool is high and new"},
		}},
		{"one of a new error", append(now, even(pool, 1, 300, 600)), yesterday, want{phrases: []string{"Pool is medium and new"}}},
		{"more of a known one", append(now, even(timeout, 100, 0, 600)), yesterday, want{
			causes: "Timeout", phrases: []string{"6 times as frequent as in the baseline (120 where 20 were due)", "critical and rising"},
		}},
		{"an error that is gone", now[:3], yesterday, want{phrases: []string{"gone: Timeout"}}},
		{"a service that is gone", now[1:], yesterday, want{causes: "api", phrases: []string{"no records from api; the baseline has 600"}}},
		{"a burst that the baseline has too", append(now, even(pool, 40, 300, 330)), append(yesterday, even(pool, 50, 900-day, 930-day)), want{
			phrases: []string{"the baseline has the like"},
		}},
		{"a thin baseline", append(now, even(pool, 60, 0, 600)), usual(1, -day, 100-day), want{
			causes: "Pool", phrases: []string{"low confidence", "thin baseline (35 records"},
		}},
		{"slower throughout", []flow{even(ok("db")+`,"duration_ms":90#`, 100, 0, 600)}, []flow{even(ok("db")+`,"duration_ms":5#`, 600, -day, hour-day)}, want{
			causes: "db", phrases: []string{"times slower than in the baseline"},
		}},
	} {
		t.Run(c.name, func(t *testing.T) { c.want.check(t, assess(t, write(c.now...), write(c.baseline...))) })
	}
	want{phrases: []string{"it has no records"}}.check(t, assess(t, write(now...), []byte("\n")))
}

func TestEarlierRecordsServeAsBaseline(t *testing.T) {
	log := write(append(usual(1, 0, hour), even(pool, 150, 2000, hour), even(gateway, 900, 2030, hour))...)
	for since, phrase := range map[time.Duration]string{
		30 * time.Minute: "absent from the baseline",
		35 * time.Minute: "began at 10:33:20, before the window",
	} {
		opts := aggregate.Options{Filter: ingest.Filter{Since: start.Add(since)}, EarlierAsBaseline: true}
		want{causes: "Pool, Gateway", phrases: []string{phrase}}.check(t, severity.Assess(scan(t, log, opts), nil))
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
			gen.LostTime: {causes: "ledger", phrases: []string{"traces lose time at ledger"}},
			gen.CutShort: {causes: "ledger", phrases: []string{`traces leave their usual sequence after "received the entry`}},
			gen.Cascade:  {causes: "PoolExhausted, PaymentTimeout, UpstreamUnavailable", phrases: []string{"first error in 100% of"}, without: []string{"before traces"}},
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
		{"in the same second", failing(3000), want{
			causes: "Pool, Gateway", phrases: []string{"first error in 100% of 40 failing traces", "comes after Pool in db in 100% of its 40 traces"},
		}},
		{"with no change", failing(0), want{phrases: []string{"1. Pool", "nothing changed, but failures spread from Pool in db"}}},
	})
}
