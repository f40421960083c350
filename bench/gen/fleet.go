package gen

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// The fleet is a busy, healthy system of a realistic variety, for benchmarks.
const (
	fleetServices, kindsPerService = 25, 40
	fleetInstances                 = 4 // of a service
	fleetRecordsPerSecond          = 150
	recordsPerTrace, openTraces    = 6, 32
	tracedShare, timedShare        = 0.6, 0.5 // of the kinds of message
	// Of longEvery kinds, one holds a list and one a query, which makes an eighth of messages longer than 255 bytes.
	longEvery, maxListBytes, maxColumns = 12, 1900, 40
)

var (
	fleetNames = strings.Fields(`gateway checkout auth search inventory ledger notifier shipping webhooks catalog pricing reviews media
		accounts billing fraud loyalty routing scheduler exports imports sessions support tax warehouse`)
	fleetVerbs = strings.Fields(`loaded stored refreshed validated queued skipped merged published fetched resolved rebuilt expired
		scheduled received forwarded released`)
	fleetFaults = strings.Split("cannot load,failed to store,gave up on,timed out waiting for,could not parse,refused to update", ",")
	fleetThings = strings.Fields(`order invoice session cart shipment refund profile token segment batch lease coupon report
		payment device snapshot`)
	fleetClauses = strings.Split("for account {count},in {took},from {addr},with {count} items,after {count} attempts,at {path},"+
		"for {email},under key {hex},as {uuid},using {url},named {quoted},({count} bytes),at offset {count},at {ratio} of its quota", ",")
	fleetClasses = strings.Fields("Timeout Conflict NotFound Unavailable InvalidState QuotaExceeded")
	// fleetLevels repeats each level as often as kinds of message have it.
	fleetLevels = []int{info, info, debug, info, info, info, warn, info, info, info, failure, info, debug, warn, info, failure, info}
)

// Values whose lengths vary, as real ones do.
func init() {
	variables["count"] = func(b []byte, r *rand.Rand) []byte { return appendInt(b, spreadOver(r, 1e6)) }
	variables["took"] = func(b []byte, r *rand.Rand) []byte { return append(appendInt(b, spreadOver(r, 3e4)), "ms"...) }
	variables["ratio"] = func(b []byte, r *rand.Rand) []byte {
		return appendInt(append(appendInt(b, r.IntN(100)), '.'), spreadOver(r, 1e3))
	}
	variables["list"] = func(b []byte, r *rand.Rand) []byte {
		for end := len(b) + 40*spreadOver(r, maxListBytes/40); len(b) < end; {
			b = append(appendInt(b, spreadOver(r, 1e7)), ", "...)
		}
		return b[:len(b)-len(", ")]
	}
}

// spreadOver returns a number from 1 up to most, as likely to have one number of digits as another.
func spreadOver(r *rand.Rand, most float64) int { return int(math.Pow(most, r.Float64())) }

type fleetKind struct {
	shape
	traced, timed, request bool
	weightUpTo             float64 // of this kind and those before it
}

func fleetKinds(r *rand.Rand) []fleetKind {
	var kinds []fleetKind
	var weight float64
	for i := range fleetServices * kindsPerService {
		service := i % fleetServices
		k := fleetKind{traced: r.Float64() < tracedShare, timed: r.Float64() < timedShare, request: i%11 == 0}
		k.level, k.service, k.logger = fleetLevels[i%len(fleetLevels)], fleetNames[service], service%len(fleetLoggers)
		k.version, k.millis = fmt.Sprintf("%d.%d.0", 1+service%3, service), float64(spreadOver(r, 300))
		verb := pick(r, fleetVerbs)
		if k.level >= warn {
			verb = pick(r, fleetFaults)
		}
		if k.level == failure {
			k.class = pick(r, fleetClasses) + "Error"
		}
		words := []string{verb, pick(r, fleetThings), pick(r, []string{"{count}", "{id}", "{uuid}", "{hex}"})}
		for range 1 + r.IntN(3) {
			words = append(words, pick(r, fleetClauses))
		}
		switch i % longEvery {
		case longEvery/2 - 1:
			words = append(words, "covering [{list}]")
		case longEvery - 1:
			words = append(words, "by running SELECT")
			for range 10 + r.IntN(maxColumns) {
				words = append(words, pick(r, fleetThings)+"_"+pick(r, fleetVerbs)+",")
			}
			words = append(words, "id FROM", pick(r, fleetThings), "WHERE id = {count}")
		}
		k.setMessage(strings.Join(words, " "), func(s string) string { return s })
		weight += 1 / float64(i+10) // a few kinds are loud, and most are quiet
		k.weightUpTo = weight
		kinds = append(kinds, k)
	}
	return kinds
}

// A fleetLogger is how one library lays a record out. Each part is written before its value.
type fleetLogger struct {
	time, level, service, version, pod, tenant, trace, duration, class, message string
	levels                                                                      [4]string
	epoch                                                                       bool
}

// fleetLoggers have the keys of an interleaved log. A part ends what the value before it opened.
var fleetLoggers = [...]fleetLogger{
	{
		time: `{"ts":`, level: `,"level":`, service: `,"service":%q`, version: `,"version":%q`, pod: `,"pod":"%s"`,
		tenant: `,"tenant":"%s"`, trace: `,"trace_id":"%s"`, duration: `,"duration_ms":`, message: `,"message":"`,
		class: `,"error_class":%q`, levels: [4]string{`"debug"`, `"info"`, `"warn"`, `"error"`},
	},
	{
		time: `{"time":`, level: `,"level":`, service: `,"name":%q`, version: `,"version":%q`, pod: `,"pid":1,"hostname":"%s"`,
		tenant: `,"req":{"tenant":"%s"}`, trace: `,"trace_id":"%s"`, duration: `,"responseTime":`, message: `,"msg":"`,
		class:  `,"err":{"type":%q,"stack":"%[1]s\n    at handle (/app/src/handler.js:88:17)\n    at async serve (/app/src/server.js:41:5)"}`,
		levels: [4]string{"20", "30", "40", "50"}, epoch: true,
	},
	{
		time: `{"@timestamp":`, level: `,"log":{"level":`, service: `},"service":{"name":%q`, version: `,"version":%q}`, pod: `,"host":{"name":"%s"}`,
		tenant: `,"labels":{"tenant":"%s","city":"Z\u00fcrich"}`, trace: `,"trace":{"id":"%s"}`, duration: `,"duration_ms":`, message: `,"message":"`,
		class: `,"error":{"type":%q}`, levels: [4]string{`"debug"`, `"info"`, `"warn"`, `"error"`},
	},
	{
		time: `{"timestamp":`, level: `,"severity":`, service: `,"app":%q`, version: `,"version":%q`, pod: `,"thread_name":"main","host":"%s"`,
		tenant: `,"mdc":{"tenant":"%s"}`, trace: `,"traceId":"%s"`, duration: `,"elapsed_ms":`, message: `,"message":"`,
		class: `,"exception_class":%q,"stack_trace":"%[1]s\n\tat com.example.Handler.handle(Handler.java:112)` +
			`\n\tat com.example.Server.serve(Server.java:57)\n\tat java.base/java.lang.Thread.run(Thread.java:1583)\n"`,
		levels: [4]string{`"DEBUG"`, `"INFO"`, `"WARN"`, `"ERROR"`},
	},
}

// around splits a part at its value.
func around(part string) (before, after string) {
	before, after, _ = strings.Cut(part, "%s")
	return before, after
}

// WriteFleet writes about c.Bytes of the log of 25 services in 100 pods, with 1,000 pairs of service and
// message. Values vary in length, messages reach 2 KB, and keys come and go. The seed changes the records, not the system.
func WriteFleet(w io.Writer, c Config) (Truth, error) {
	r := rand.New(rand.NewPCG(0, 0))
	kinds := fleetKinds(r)
	heads := make([][fleetInstances]string, len(kinds)) // all that an instance writes alike in each record of a kind
	for i := range kinds {
		k := &kinds[i]
		if !c.Interleaved {
			k.logger = 0
		}
		l := &fleetLoggers[k.logger]
		for n := range heads[i] {
			pod := fmt.Sprintf("%s-7d9f8b6c5-%s", k.service, [fleetInstances]string{"x2k4p", "q8zwn", "m5vtr", "b7hjc"}[n])
			heads[i][n] = l.level + l.levels[k.level] + fmt.Sprintf(l.service+l.version+l.pod, k.service, k.version, pod)
			if k.class != "" {
				heads[i][n] += fmt.Sprintf(l.class, k.class)
			}
		}
	}

	r = rand.New(rand.NewPCG(c.Seed, 1))
	truth, out := Truth{Classes: map[string]int64{}}, bufio.NewWriterSize(w, 256<<10)
	clock := encoder{world: &world{}}
	now := time.Date(2026, time.March, 10, 0, 0, 0, 0, time.UTC).UnixMicro()
	var traces [openTraces]uint64
	for i := range traces {
		traces[i] = r.Uint64()
	}
	var b []byte
	for truth.Bytes < c.Bytes {
		i, _ := slices.BinarySearchFunc(kinds, r.Float64()*kinds[len(kinds)-1].weightUpTo, func(k fleetKind, at float64) int {
			return int(math.Copysign(1, k.weightUpTo-at))
		})
		k := &kinds[min(i, len(kinds)-1)]
		l := &fleetLoggers[k.logger]
		now += int64(r.ExpFloat64() * 1e6 / fleetRecordsPerSecond)
		if clock.millis, b = now/1000, append(b[:0], l.time...); l.epoch {
			b = appendInt(b, int(clock.millis))
		} else {
			b = append(clock.appendTime(append(b, '"')), '"')
		}
		b = append(k.appendMessage(join(b, heads[i][r.IntN(fleetInstances)], l.message), r), '"')
		if before, after := around(l.tenant); r.IntN(4) > 0 {
			b = join(appendInt(join(b, before, "t-"), spreadOver(r, 5000)), after)
		}
		if before, after := around(l.trace); k.traced {
			open := &traces[r.IntN(openTraces)]
			if r.IntN(recordsPerTrace) == 0 {
				*open = r.Uint64()
			}
			clock.trace = *open
			b = join(clock.appendTrace(join(b, before)), after)
		}
		if k.request {
			b = appendInt(join(b, `,"method":"GET","path":"/v1/`, fleetThings[i%len(fleetThings)], "s/"), spreadOver(r, 1e6))
			b = join(b, `","status":`, [...]string{"200", "200", "404", "503"}[k.level])
		}
		if k.timed || k.request {
			b = appendInt(append(b, l.duration...), 1+int(k.millis*math.Exp(0.6*r.NormFloat64())))
		}
		if b = append(b, "}\n"...); k.class != "" {
			truth.Classes[k.class]++
		}
		if _, err := out.Write(b); err != nil {
			return Truth{}, err
		}
		truth.Records, truth.Bytes = truth.Records+1, truth.Bytes+int64(len(b))
	}
	return truth, out.Flush()
}
