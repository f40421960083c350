package gen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A scenario stages a world.
type scenario struct {
	name     string
	incident bool
	stage    func(*world)
}

var scenarios = []scenario{
	{"plain", false, plain},
	{"day", false, day},
	{"defining", false, defining},
	{"healthy", false, healthy},
	{"burst-then-surge", true, burstThenSurge},
	{"burst", true, func(w *world) { w.vary(hour, 24*hour); w.trigger(w.onset()) }},
	{"tiny-burst", true, tinyBurst},
	{"new-version", true, newVersion},
	{"bad-host", true, badHost},
	{"cascade", true, cascade},
	{"hourly-job", true, hourlyJob},
	{"later-burst", true, laterBurst},
	{"warning-first", true, warningFirst},
	{"panic", true, textPanic},
	{"silence", true, silence},
	{"recovery", true, recovery},
	{"slowdown", true, slowdown},
}

func plain(w *world) {
	w.Records = cmp.Or(w.Records, 10_000)
	w.background([...]float64{debug: 0.08, info: 0.64, warn: 0.08, failure: 0.2}, 1)
}

func day(w *world) {
	w.seconds = 24 * hour
	plain(w)
}

func defining(w *world) {
	w.Records = cmp.Or(w.Records, 310_000)
	w.background([...]float64{failure: 1}, 2.7)
	for i, f := range w.flows[len(w.flows)-5:] {
		f.weight, f.count = 0, int64(2+i) // a few scattered records
	}
	at := w.seconds * 30 / 31
	f := w.add(w.shape(faults[0]), at, at+90, 41)
	f.tenant = "t-481"
	w.blame(f, "tenant", f.tenant)
}

func healthy(w *world) {
	if w.chance(0.5) {
		w.vary(24*hour, 24*hour)
	} else {
		w.vary(5*minute, 72*hour)
	}
	if w.seconds > 5*hour && w.chance(0.3) {
		w.job(w.between(20, 200))
	}
	if w.seconds > hour && w.chance(0.25) {
		w.retries()
	}
}

func tinyBurst(w *world) {
	w.vary(hour, 24*hour)
	at := w.onset()
	f := w.trigger(at)
	f.to, f.count = at+w.between(10, 30), int64(4+w.rand.IntN(4))
	w.surge(w.loudError(0), at+w.between(40, 2*minute), w.between(3, 12))
}

func burstThenSurge(w *world) {
	w.vary(hour, 24*hour)
	at := w.onset()
	w.trigger(at)
	w.surge(w.loudError(0), at+w.between(20, 4*minute), w.between(3, 12))
}

func newVersion(w *world) {
	w.vary(hour, 24*hour)
	at := w.onset()
	f := w.add(w.fault(), at, w.seconds, w.between(30, 1500))
	f.version = fmt.Sprintf("9.%d.0", w.rand.IntN(40))
	for _, canary := range w.split(f.shape.service, at, w.between(0.2, 1)) {
		canary.version = f.version
	}
	w.blame(f, "version", f.version)
}

func badHost(w *world) {
	w.vary(hour, 24*hour)
	f := w.surge(w.loudError(w.rand.IntN(4)), w.onset(), w.between(3, 15))
	f.host = fmt.Sprintf("%s-%d", f.shape.service, w.rand.IntN(hosts))
	w.blame(f, "host", f.host)
}

func cascade(w *world) {
	w.vary(hour, 12*hour)
	at, count := w.onset(), w.between(30, 200)
	end := min(w.seconds, at+w.between(10*minute, hour))
	traced := w.chance(0.5)
	var before *flow
	for range 3 {
		f := w.add(w.fault(), at, end, count)
		if before == nil {
			w.blame(f, "", "")
		} else if traced {
			f.follows = before
		}
		// The next begins a while after this one has shown itself.
		at += 4*(end-at)/count + w.between(15, 2*minute)
		before, count = f, count*w.between(2, 6)
	}
}

func hourlyJob(w *world) {
	w.vary(4*hour, 24*hour)
	w.job(float64(w.trigger(w.onset()).count) * w.between(2, 8))
}

func laterBurst(w *world) {
	w.vary(4*hour, 24*hour)
	at := w.seconds * w.between(0.25, 0.65)
	first := w.trigger(at)
	if w.chance(0.5) {
		w.surge(w.loudError(0), at+w.between(20, 3*minute), w.between(3, 12))
	}
	at += w.between(50*minute, 70*minute)
	w.add(w.fault(), at, at+w.between(30, 3*minute), float64(first.count)*w.between(2, 10))
}

func warningFirst(w *world) {
	w.vary(hour, 24*hour)
	at, lead := w.onset(), w.between(minute, 8*minute)
	end := pick(w.rand, []float64{at + lead, at + 3*lead})
	w.blame(w.add(w.shape(pick(w.rand, omens)), at, end, w.between(20, 200)), "", "")
	if w.chance(0.5) {
		w.surge(w.loudError(0), at+lead, w.between(3, 12))
	} else {
		w.add(w.fault(), at+lead, at+lead+w.between(5*minute, hour), w.between(100, 2000))
	}
}

func textPanic(w *world) {
	w.vary(hour, 24*hour)
	at := w.onset()
	f := w.add(w.fault(), at, at+1, 1)
	f.panics = true
	w.cause = &Cause{Phrase: panicMessage, Onset: w.time(at)}
	if w.chance(0.7) {
		w.surge(w.loudError(0), at+w.between(5, minute), w.between(3, 12))
	}
}

func silence(w *world) {
	w.vary(hour, 24*hour)
	at, service := w.onset(), w.busyService()
	resumes := w.chance(0.3)
	for _, f := range w.split(service, at, 1) {
		if resumes {
			f.from = (f.from + f.to) / 2
			f.weight /= 2
		} else {
			f.weight = 0
		}
	}
	w.cause = &Cause{Service: service, Onset: w.time(at)}
	if w.chance(0.5) {
		callers := w.fault()
		for callers.service == service {
			callers = w.fault()
		}
		w.add(callers, at+w.between(5, minute), (at+w.seconds)/2, w.between(100, 2000))
	}
}

func recovery(w *world) {
	w.vary(hour, 24*hour)
	end := w.seconds * w.between(0.1, 0.6)
	f := w.add(w.fault(), 0, end, w.between(100, 5000))
	w.blame(f, "", "")
	if w.chance(0.5) { // a known error was up as well, and takes longer to settle
		loud := w.loudError(0)
		end += w.between(30, 3*minute)
		w.add(loud.shape, 0, end, w.usual(loud, end)*w.between(2, 6))
	}
}

func slowdown(w *world) {
	w.vary(hour, 24*hour)
	at, service, factor := w.onset(), w.busyService(), w.between(4, 20)
	for _, f := range w.split(service, at, 1) {
		f.slower = factor
	}
	w.cause = &Cause{Service: service, Onset: w.time(at)}
}

// onset draws when an incident begins.
func (w *world) onset() float64 { return w.seconds * (0.3 + 0.55*w.rand.Float64()) }

func (w *world) time(second float64) time.Time {
	return w.start.Add(time.Duration(second * float64(time.Second)))
}

func (w *world) add(s *shape, from, to, count float64) *flow {
	f := &flow{shape: s, from: min(from, w.seconds), to: min(to, w.seconds), count: int64(math.Round(count))}
	w.flows = append(w.flows, f)
	return f
}

func (w *world) blame(f *flow, field, value string) {
	w.cause = &Cause{
		Service: f.shape.service, Class: f.shape.class, Phrase: f.shape.phrase(),
		Field: field, Value: value, Onset: w.time(f.from),
	}
}

// fault returns an error that is not yet in the log, each from another service.
func (w *world) fault() *shape {
	i := w.rand.IntN(len(w.unused))
	s := w.unused[i]
	w.unused = slices.Delete(w.unused, i, i+1)
	return w.shape(s)
}

// trigger adds the cause: a small burst of a new error on one tenant.
func (w *world) trigger(at float64) *flow {
	f := w.add(w.fault(), at, at+w.between(20, 3*minute), w.between(12, 80))
	f.tenant = fmt.Sprintf("t-%d", firstTenant+w.rand.IntN(tenants))
	w.blame(f, "tenant", f.tenant)
	return f
}

// job adds a harmless burst of about count errors every hour.
func (w *world) job(count float64) {
	s, length := w.fault(), w.between(10, 3*minute)
	for at := w.rand.Float64() * hour; at+length < w.seconds; at += hour {
		start := at + 5*w.rand.Float64()
		w.add(s, start, start+length, count*w.between(0.7, 1.4))
	}
}

// retries adds some rare, harmless errors that are each logged a few times over, with no trace in common.
func (w *world) retries() {
	for range 4 {
		s := w.fault()
		for range int(w.between(2, 40)) {
			at := w.rand.Float64() * (w.seconds - minute)
			w.add(s, at, at+w.between(2, 20), float64(2+w.rand.IntN(5)))
		}
	}
}

// loudError returns the background error of that rank, from 0.
func (w *world) loudError(rank int) *flow { return w.flows[rank] }

// usual returns about how many records a background flow has in so many seconds.
func (w *world) usual(f *flow, seconds float64) float64 {
	return f.weight * float64(w.Records) * seconds / w.seconds
}

// surge multiplies a background flow from a time on, for a while or for good.
func (w *world) surge(f *flow, at, factor float64) *flow {
	const least = 60 // records; fewer could not be told from chance
	end := min(w.seconds, at+w.seconds*w.between(0.05, 0.8))
	load := 0.0
	for _, t := range w.traffic {
		load += t / float64(len(w.traffic))
	}
	extra := w.usual(f, end-at) * (factor - 1) * w.trafficAt((at+end)/2) / load
	return w.add(f.shape, at, end, max(least, extra))
}

// busyService returns one of the three services that log most.
func (w *world) busyService() string {
	weights := map[string]float64{}
	var names []string
	for _, f := range w.flows {
		if weights[f.shape.service] == 0 {
			names = append(names, f.shape.service)
		}
		weights[f.shape.service] += f.weight
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	const leastShare = 0.05
	busy := slices.DeleteFunc(names[:3], func(s string) bool { return weights[s] < leastShare })
	return pick(w.rand, busy)
}

// split moves a share of a service's background, from a time on, into new
// flows, and returns them for the scenario to alter.
func (w *world) split(service string, at, share float64) []*flow {
	var before, total float64
	for i, t := range w.traffic {
		before += t * min(1, max(0, at/slotSeconds-float64(i)))
		total += t * min(1, max(0, w.seconds/slotSeconds-float64(i)))
	}
	var moved []*flow
	for _, f := range w.flows {
		if f.weight == 0 || f.shape.service != service {
			continue
		}
		later := f.weight * (1 - before/total)
		f.to, f.weight = at, f.weight-later
		moved = append(moved, &flow{shape: f.shape, from: at, to: w.seconds, weight: later * share})
		w.flows = append(w.flows, &flow{shape: f.shape, from: at, to: w.seconds, weight: later * (1 - share)})
	}
	w.flows = append(w.flows, moved...)
	return moved
}
