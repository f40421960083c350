package severity_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/logtriage/logtriage/severity"
)

type signalCase struct {
	name  string
	flows []flow
	want  want
}

func run(t *testing.T, cases []signalCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.want.check(t, assess(t, write(c.flows...), nil)) })
	}
}

var traffic = even(ok("api"), 600, 0, hour)

var retryBursts = []flow{
	traffic, even(failure("a", "A"), 6, 400, 410), even(failure("b", "B"), 8, 1100, 1110),
	even(failure("c", "C"), 5, 2500, 2510), even(failure("d", "D"), 9, 3300, 3310),
}

// scattered has 20 errors that each come once at some time, and two or three times more in the same few minutes.
func scattered() []flow {
	flows := []flow{traffic, even(failure("db", "E0"), 1, 3100, 3101)}
	for i := range 20 {
		k, at := failure("db", fmt.Sprint("E", i)), float64(i)
		flows = append(flows, even(k, 1, 140*at, hour), even(k, 2, 3000+5*at, 3200+5*at))
	}
	return flows
}

func repeat(k kind, count int, first, length, period, end float64) (flows []flow) {
	for at := first; at < end; at += period {
		flows = append(flows, random(k, count, at, at+length))
	}
	return flows
}

// retried has a failure at each of some seconds, logged five times over with no trace id.
func retried(k kind, seconds ...float64) (flows []flow) {
	for _, at := range seconds {
		flows = append(flows, even(k, 5, at, at+10))
	}
	return flows
}

// poisson returns so many seconds at random between two others.
func poisson(n int, from, to float64) (seconds []float64) {
	r := rand.New(rand.NewPCG(7, uint64(n)))
	for range n {
		seconds = append(seconds, from+r.Float64()*(to-from))
	}
	return seconds
}

// day varies the rate of each kind sevenfold over 24 hours.
func day(kinds ...kind) (flows []flow) {
	for h := range 24 {
		for _, k := range kinds {
			flows = append(flows, random(k, int(80+60*math.Sin(float64(h)*math.Pi/12)), float64(h)*hour, float64(h+1)*hour))
		}
	}
	return flows
}

type (
	trends     = map[string]severity.Trend
	severities = map[string]severity.Severity
)

func TestOnsets(t *testing.T) {
	run(t, []signalCase{
		{"a small burst beside a loud error", []flow{even(timeout, 1200, 0, hour), even(pool, 41, 3000, 3090)}, want{
			cause: "Pool", over: true, start: 3000, trends: trends{"Pool": severity.Burst}, severities: severities{"Pool": severity.Critical},
		}},
		{"a step up", []flow{traffic, even(timeout, 360, 0, hour), even(timeout, 480, 2400, hour)}, want{cause: "Timeout", start: 2400, trends: trends{"Timeout": severity.Rising}}},
		{"a burst of a rare error", []flow{traffic, random(pool, 6, 0, hour), even(pool, 30, 2000, 2060)}, want{cause: "Pool", over: true, start: 2000}},
		{"the log begins mid-incident", []flow{traffic, even(pool, 150, 0, 900), even(gateway, 900, 0, 960), even(gateway, 40, 0, hour)}, want{
			cause: "Pool", over: true, trends: trends{"Pool": severity.Stopped, "Gateway": severity.Falling},
		}},
		{"a lull is no recovery", []flow{traffic, even(pool, 200, 2000, 3000), even(pool, 90, 3150, hour)}, want{cause: "Pool", start: 2000, trends: trends{"Pool": severity.New}}},
		{"a burst among retries", append(retryBursts, even(pool, 30, 2000, 2020)), want{cause: "Pool", over: true}},
		{"a burst of an error that is always retried", append(retried(pool, poisson(12, 0, 6*hour)...),
			even(ok("api"), 600, 0, 6*hour), even(pool, 60, 4*hour, 4*hour+90)), want{cause: "Pool", over: true, start: 4 * hour}},
		{"a dip early in an incident that the log begins in", []flow{
			traffic, even(pool, 200, 0, 100), even(pool, 30, 100, 150), even(pool, 3000, 150, 2000),
		}, want{cause: "Pool", over: true}},
		{"a lull in the surge of a log's only error", []flow{
			even(timeout, 1700, 0, 12000), even(timeout, 900, 12000, 13600), even(timeout, 4500, 13680, 6*hour),
		}, want{cause: "Timeout", start: 12000}},
		{"a leap after a slow climb", append(day(timeout), even(timeout, 6000, 9*hour, 10*hour)), want{cause: "Timeout", over: true, start: 9 * hour}},
		{"many errors, each too rare to show it", scattered(), want{cause: "E0", over: true, start: 3000}},
		{"one crash", []flow{traffic, even(logged("fatal", "api", "panic: out of range"), 1, 3000, 3001)}, want{cause: "panic: out of range", kind: "crash", over: true}},
		{"a log without levels", []flow{traffic, even(`"service":"db","message":"connection refused"`, 50, 2500, 2600)}, want{cause: "connection refused", over: true}},
		{"all errors leap together", []flow{
			even(pool, 100, 0, hour), even(timeout, 200, 0, hour), even(gateway, 300, 0, hour),
			even(pool, 300, 2400, hour), even(timeout, 600, 2460, hour), even(gateway, 900, 2520, hour),
		}, want{cause: "Pool", start: 2400}},
		{"two strays beside many new errors on one host", []flow{
			random(ok("api").with("host", "h#"), 3000, 0, 2*hour), even(pool, 2, 600, 7000), even(failure("api", "Disk").with("host", "h3"), 1416, 5000, 2*hour),
		}, want{cause: "Disk", focus: "host=h3", start: 5000}},
	})
}

func TestEvidenceLiesInTheChange(t *testing.T) {
	log := write(scattered()...)
	cause := assess(t, log, nil).Causes[0]
	if line := bytes.Split(log, []byte("\n"))[cause.Evidence.Line-1]; !bytes.Contains(line, []byte("T10:5")) {
		t.Errorf("a rise from 10:50 cites %s", line)
	}
}

func TestNothingChanged(t *testing.T) {
	calm := want{}
	run(t, []signalCase{
		{"steady errors", []flow{random(timeout, 2000, 0, hour), random(pool, 100, 0, hour)}, calm},
		{"five scattered records", []flow{traffic, random(pool, 5, 0, hour)}, calm},
		{"a day's drift, in errors alone", day(pool, timeout, gateway), calm},
		{"a day's drift, in one error", day(pool), calm},
		{"a day's drift beside a loud job", append(day(pool, timeout), repeat(gateway, 200, 600, 60, hour, 24*hour)...), calm},
		{"a gap between retried errors is no silence", append(retried(pool, slices.Concat(poisson(26, 0, 3.4*hour), poisson(6, 5*hour, 6*hour))...),
			random(timeout, 2000, 0, 6*hour)), calm},
		{"a rare error, retried, that happens to start late", append(retried(pool, 2300, 2700, 3400), traffic), calm},
		{"one retried failure of a known error", append(retried(pool, 2000), traffic, even(pool, 4, 100, hour), even(pool, 1, 2012, 2013)), calm},
		{"three retry bursts that are only roughly even", append(retried(pool, 300, 1500, 2800), traffic), want{trends: trends{"Pool": severity.Steady}}},
		{"errors that follow a leap in traffic", []flow{
			even(ok("a"), 300, 0, hour), even(ok("b"), 300, 0, hour), even(ok("c"), 300, 0, hour), even(pool, 150, 0, hour),
			even(ok("a"), 600, 2400, hour), even(ok("b"), 600, 2400, hour), even(ok("c"), 600, 2400, hour), even(pool, 300, 2400, hour),
		}, calm},
		{"rare errors that are each retried", retryBursts, calm},
		{"warnings at start-up", []flow{traffic, even(logged("warn", "api", "cache is cold"), 40, 0, 30)}, calm},
		{"the longest gaps of several hosts in a day", []flow{random(ok("api").with("host", "h#"), 20000, 0, 24*hour)}, calm},
		{"a burst of info among errors", []flow{even(pool, 100, 0, hour), even(ok("batch"), 500, 2000, 2100)}, calm},
		{"an hourly job", append(repeat(pool, 200, 600, 60, hour, 4*hour), even(ok("api"), 600, 0, 4*hour)), want{
			trends: trends{"Pool": severity.Periodic}, severities: severities{"Pool": severity.Medium},
		}},
	})
}

func TestOrder(t *testing.T) {
	surge := []flow{traffic, even(timeout, 200, 0, hour), even(timeout, 1500, 2020, hour)}
	run(t, []signalCase{
		{"a cascade, each louder", []flow{traffic, even(pool, 30, 2000, 2600), even(timeout, 200, 2010, 2600), even(gateway, 900, 2020, 2600)}, want{
			cause: "Pool", over: true, chain: "db checkout gateway",
		}},
		{"a cascade of two dozen records", []flow{
			even(ok("api"), 20, 0, 600), even(pool, 3, 400, 410), even(timeout, 8, 415, 500), even(gateway, 12, 430, 600),
		}, want{cause: "Pool"}},
		{"a cascade in a log of errors alone", []flow{even(failure("web", "Old"), 20, 0, 200), even(pool, 30, 80, 200), even(timeout, 40, 85, 200), even(gateway, 90, 90, 200)}, want{cause: "Pool"}},
		{"a quiet, steady error is no opener", []flow{even(pool, 10, 0, 600), even(gateway, 90, 280, 600)}, want{cause: "Gateway"}},
		{"a warning first", []flow{traffic, even(logged("warn", "db", "pool is filling"), 15, 2000, 2200), even(pool, 300, 2200, 3000)}, want{cause: "Pool", over: true, start: 2200}},
		{"a louder burst an hour later", []flow{
			even(ok("api"), 600, 0, 4*hour), even(pool, 20, hour, hour+60), even(gateway, 200, 2*hour, 2*hour+60),
		}, want{cause: "Pool", over: true, chain: "db"}},
		{"one record just before a surge", append(surge, even(pool, 1, 2000, 2001)), want{cause: "Pool"}},
		{"five records on one tenant, in a log that has retries", slices.Concat(surge, retryBursts[1:], []flow{
			even(ok("db").with("tenant", "t#"), 300, 0, hour), even(pool.with("tenant", "t3"), 5, 1990, 2010),
		}), want{cause: "Pool", focus: "tenant=t3"}},
		{"a deploy just before it", append(surge, even(logged("info", "checkout", "deployed"), 1, 2000, 2001)), want{cause: "Timeout", kind: "change"}},
		{"a deploy long before it", append(surge, even(logged("info", "checkout", "deployed"), 1, 600, 601)), want{cause: "Timeout", kind: "errors"}},
	})
}

func TestFocus(t *testing.T) {
	usual := even(ok("db").with("tenant", "t#").with("region", "eu").with("request", "r$"), 600, 0, hour)
	onHosts := func(k kind, prefix string) flow { return random(k.with("host", prefix+"#"), 600, 0, hour) }
	run(t, []signalCase{
		{"one tenant", []flow{usual, even(pool.with("tenant", "t77").with("region", "eu").with("request", "q$"), 30, 2000, 2060)}, want{cause: "Pool", over: true, focus: "tenant=t77"}},
		{"neither unique ids nor what all records have", []flow{usual, even(pool.with("tenant", "t#").with("region", "eu").with("request", "q$"), 30, 2000, 2060)}, want{
			cause: "Pool", over: true,
		}},
		{"the only host of a service", []flow{onHosts(ok("a"), "a"), onHosts(ok("b"), "b"), even(pool.with("host", "db0"), 30, 2000, 2060)}, want{cause: "Pool", over: true}},
		{"the excess of a known error", []flow{traffic, onHosts(pool, "db"), random(pool.with("host", "db3"), 180, 2400, hour)}, want{cause: "Pool", focus: "host=db3"}},
	})
}

func TestSilence(t *testing.T) {
	run(t, []signalCase{
		{"for good", []flow{traffic, even(ok("ledger"), 200, 0, 2000)}, want{cause: "ledger", kind: "stopped", start: 2000}},
		{"for a while", []flow{traffic, even(ok("ledger"), 200, 0, 2000), even(ok("ledger"), 60, 3000, hour)}, want{cause: "ledger", over: true}},
		{"before its callers fail", []flow{traffic, even(ok("ledger"), 200, 0, 2000), even(timeout, 900, 2005, hour)}, want{cause: "ledger", chain: "ledger checkout"}},
		{"in a log of errors", []flow{even(gateway, 300, 0, hour), even(pool, 200, 0, 2000), even(timeout, 900, 2005, hour)}, want{cause: "db"}},
		{"after its own crash", []flow{traffic, even(ok("db"), 200, 0, 2000), even(logged("fatal", "db", "out of memory"), 1, 2001, 2002)}, want{cause: "out of memory"}},
		{"not when every service pauses", []flow{
			even(ok("a"), 200, 0, 1000), even(ok("b"), 200, 0, 1000), even(ok("a"), 200, 2600, hour), even(ok("b"), 200, 2600, hour),
		}, want{}},
		{"not a task that ran once", []flow{traffic, even(ok("migrate"), 200, 0, 60)}, want{}},
	})
}

func TestSlowdown(t *testing.T) {
	taking := func(millis string) kind { return ok("db") + kind(`,"duration_ms":`+millis) }
	run(t, []signalCase{
		{"a service", []flow{even(taking("5#"), 160, 0, 2400), even(taking("90#"), 80, 2400, hour)}, want{cause: "db", kind: "slow", start: 2400}},
		{"not a few outliers", []flow{even(taking("5#"), 240, 0, hour), random(taking("9000"), 5, 0, hour)}, want{}},
		{"not a tenth slower", []flow{even(taking("10#"), 160, 0, 2400), even(taking("11#"), 80, 2400, hour)}, want{}},
		{"not from 4 to 11 ms", []flow{even(taking("4"), 1600, 0, 2400), even(taking("11"), 800, 2400, hour)}, want{}},
	})
}

func TestPercentiles(t *testing.T) {
	f := assess(t, write(even(ok("db")+`,"duration_ms":$`, 50, 0, 0)), nil)
	if d := f.Services[0].Duration; d == nil || d.P50 != 24 || d.P99 != 49 || d.Estimated {
		t.Errorf("durations 0 to 49 gave %+v, want an exact 24 and 49", d)
	}
}

func TestLimitsAreNoted(t *testing.T) {
	short := write(even(logged("warn", "db", "careful"), 90, 0, 4), even(pool, 20, 3, 4), even(timeout, 50, 0, 4))
	untimed := bytes.ReplaceAll(short, []byte(`"ts":"2026-05-04T`), []byte(`"x":"`))
	for note, log := range map[severity.Note][]byte{severity.ShortWindow: short, severity.NoTimes: untimed, severity.FewRecords: write(even(pool, 4, 0, hour))} {
		f := assess(t, log, nil)
		if (want{}).check(t, f); !slices.Equal(f.Notes, []severity.Note{note}) {
			t.Errorf("notes %q, want %q", f.Notes, note)
		}
	}
	if f := assess(t, short, nil); name(f.Signatures[0]) != "Timeout" || name(f.Signatures[1]) != "Pool" {
		t.Errorf("not ranked by level and count:\n%s", describe(f))
	}
	if text := describe(assess(t, nil, nil)); text != "" {
		t.Errorf("an empty log has findings: %s", text)
	}
}
