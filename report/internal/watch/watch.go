// Package watch keeps a moving window of logs, has it diagnosed when that is
// worth the cost, and raises one alert for each incident. Following and replaying
// differ only in where the records and the present time come from.
package watch

import (
	"cmp"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

// manyFiltered is enough records, with none kept, to suspect a mistyped filter.
const manyFiltered = 100

// Options says what to watch for, and whom to tell.
type Options struct {
	Scan     aggregate.Options
	Baseline *aggregate.Tally // may be nil
	Window   time.Duration

	// These are called one at a time, while reading waits.
	Alert func(*Alert)
	Warn  func(text string)
	Show  func(State) // if set, is kept up to date
}

// A State is what a watch knows at some moment.
type State struct {
	Time     time.Time // the log's present; zero if no record has a time
	Records  int64     // all that were read
	Reading  bool      // it is behind the logs
	Open     bool      // an alert is
	Findings *severity.Findings
}

// A Watcher watches one input, once.
type Watcher struct {
	opts  Options
	match *ingest.Matcher

	// mu is held for each record. Nothing else takes it more than a few times a second, so it costs little.
	mu      sync.Mutex
	ring    *ring
	pace    *pace
	alerter alerter
	records int64
	now     int64 // the Unix second up to which the logs have been read; ingest.NoTime at first
	stats   ingest.Stats

	warnedOfZone, warnedOfFilter bool

	shown     State
	shownAt   time.Time // when its findings were made, by the wall clock
	shownCost time.Duration
}

// New returns a Watcher.
func New(opts Options) (*Watcher, error) {
	match, err := opts.Scan.Filter.Matcher()
	window := int64((opts.Window + time.Second - 1) / time.Second)
	return &Watcher{
		opts: opts, match: match, ring: newRing(opts.Scan, window), pace: newPace(), now: ingest.NoTime,
		alerter: alerter{since: ingest.NoTime, start: ingest.NoTime},
	}, err
}

// step ends the tick at now, and checks if that is due.
func (w *Watcher) step(now, late int64) {
	w.now = now
	w.ring.advance(now)
	w.pace.endTick(now)
	if w.alerter.undecided() || w.pace.due(now, w.alerter.open != nil) {
		w.check(late, false)
	}
}

// check diagnoses what came after the last incident, and gives the alert that this calls for.
func (w *Watcher) check(late int64, whole bool) {
	for again := true; again; {
		since := w.alerter.since
		alert := w.alerter.judge(check{w.assess(since), w.now, late, whole, func() *severity.Findings { return w.assess(ingest.NoTime) }})
		if alert != nil {
			w.pace.news = w.now
			w.opts.Alert(alert)
		}
		if w.alerter.since > since {
			w.ring.split()
			w.pace = newPace() // or the same harm again would be no news
		}
		again = whole && w.alerter.since > since // an incident that is over may have hidden one that is not
	}
	w.pace.checked = w.now
	// The calm before an incident is kept for as long as it lasts, so that it never becomes the usual state.
	w.ring.held = w.alerter.open != nil || w.alerter.undecided()
}

func (w *Watcher) assess(since int64) *severity.Findings {
	f := severity.AssessUntil(w.ring.tally(since, w.stats), w.opts.Baseline, moment(w.now))
	// Either of these would keep a watch quiet for good.
	if len(f.Zones) > 0 && !w.warnedOfZone {
		w.warnedOfZone = true
		w.opts.Warn(phrase.Zone(f.Zones[0]))
	}
	filter := w.opts.Scan.Filter // a level or a start may well leave nothing yet
	if f.Period.Records == 0 && f.Period.Filtered >= manyFiltered && filter.Level == ingest.Debug && filter.Since.IsZero() && filter.Until.IsZero() && !w.warnedOfFilter {
		w.warnedOfFilter = true
		w.opts.Warn("so far, no record passes the filters")
	}
	return f
}

// show brings the shown state up to date. Its findings are renewed as often as takes a small share of the time.
func (w *Watcher) show(now int64, reading, force bool) {
	const busyParts, idleParts, idlePause = 10, 100, tick * time.Second
	if w.opts.Show == nil {
		return
	}
	state := State{moment(now), w.records, reading, w.alerter.open != nil, w.shown.Findings}
	pause := busyParts * w.shownCost
	if state.Records == w.shown.Records {
		pause = max(idleParts*w.shownCost, idlePause)
	}
	if changed := state.Records != w.shown.Records || !state.Time.Equal(w.shown.Time); force || state.Open != w.shown.Open || changed && time.Since(w.shownAt) >= pause {
		began := time.Now()
		// An open alert's incident is the one to show, whatever worse the window holds.
		since := int64(ingest.NoTime)
		if state.Open {
			since = w.alerter.since
		}
		state.Findings = w.assess(since)
		w.shown, w.shownAt, w.shownCost = state, time.Now(), time.Since(began)
	}
	w.opts.Show(state)
}

// end makes the last check, and returns the last state.
func (w *Watcher) end(read ingest.Stats, judge bool) State {
	w.stats = read
	w.stats.Lines, w.stats.Bytes, w.stats.FastPath = read.Blank+read.Malformed, 0, 0 // the epochs add their own
	if judge && w.now != ingest.NoTime {
		w.check(0, true)
	}
	state := State{Time: moment(w.now), Records: w.records, Open: w.alerter.open != nil, Findings: w.assess(ingest.NoTime)}
	if w.opts.Show != nil {
		w.opts.Show(state)
	}
	state.Time = cmp.Or(state.Time, time.Now().Truncate(time.Second))
	return state
}

// Use calls use with the window's tally, which is valid until it returns. It may be called at any time.
func (w *Watcher) Use(use func(*aggregate.Tally) error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return use(w.ring.tally(ingest.NoTime, w.stats))
}
