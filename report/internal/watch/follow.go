package watch

import (
	"context"
	"time"

	"github.com/logtriage/logtriage/ingest"
)

const (
	// pollEvery is how often the clock is read and the view told of new lines.
	pollEvery = 250 * time.Millisecond
	// grace is the seconds that a line takes from its writer to the tally, with some to spare.
	grace = 2
	// A log whose times are within inStep seconds of the wall clock is taken to be alive, and right.
	inStep = 60
	// A log is catching up if, within one poll, it gives backlogRecords that move its time on by backlogSeconds.
	backlogRecords, backlogSeconds = 200, 3
	// The logs found at the start have been read once none has been catching up for settlePolls.
	settlePolls = 4
	// leapRecords in a row must agree before the present leaps ahead by more than an epoch.
	leapRecords = 20
	// mostLate is the seconds of delay that are allowed for in a buffered or shipped log. More is another zone.
	mostLate = 5 * 60
	// restParts keeps checks to a fifth of the time at the most, however slow they are.
	restParts = 4
)

// A follower drives a Watcher by the wall clock. Times are the log's Unix seconds, unless they are a time.Time.
type follower struct {
	*Watcher
	logs map[string]*followed
	last *followed
	wall int64 // the wall clock at the last poll

	// The present is newest and, while the logs are alive, the time since that was seen.
	newest   int64
	newestAt time.Time
	alive    bool

	calmPolls int  // in a row, in which no log was catching up
	started   bool // the logs found at the start have been read
	rested    time.Time
}

// A followed is one log.
type followed struct {
	name    string
	latest  int64 // the time of its last record
	from    int64 // that of its first in this poll
	records int   // in this poll
	leaping int
	live    bool      // it is being read as it is written
	busy    time.Time // when it was last catching up
	late    float64   // the longest delay of its lines, fading
	seen    time.Time
}

func (w *Watcher) newFollower(wall time.Time) *follower {
	return &follower{Watcher: w, logs: map[string]*followed{}, wall: wall.Unix(), newest: ingest.NoTime}
}

// Follow reads in, which follows its logs, until ctx or the last of them ends.
func (w *Watcher) Follow(ctx context.Context, in *ingest.Input) State {
	f := w.newFollower(time.Now())
	opts := w.opts.Scan.Read
	opts.Workers = 1 // which keeps each log's records in order
	done := make(chan ingest.Stats)
	go func() { done <- in.Read(ctx, opts, func() func(*ingest.Record) bool { return f.visit }) }()
	polls := time.NewTicker(pollEvery)
	defer polls.Stop()
	for {
		select {
		case <-polls.C:
			w.mu.Lock()
			f.poll(time.Now())
			w.mu.Unlock()
		case stats := <-done:
			w.mu.Lock()
			defer w.mu.Unlock()
			f.readClock(time.Now())
			if f.newest != ingest.NoTime {
				w.now = max(w.now, f.newest+1)
			}
			stats.Interrupted = false // that is how following ends
			return w.end(stats, ctx.Err() == nil)
		}
	}
}

func (f *follower) visit(r *ingest.Record) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	l := f.last
	if l == nil || l.name != r.File {
		if l = f.logs[r.File]; l == nil {
			l = &followed{name: r.File, latest: ingest.NoTime, live: f.started}
			f.logs[r.File] = l
		}
		f.last = l
	}
	if l.live && (r.Time == ingest.NoTime || r.Inherited) {
		r.Time, r.Inherited = max(r.Time, f.arrival()), true
	}
	f.records++
	kept, second := f.match.Match(r), secondOf(r.Time)
	if l.records++; l.records == 1 || l.from == ingest.NoTime {
		l.from = second
	}
	if second != ingest.NoTime {
		l.latest = second
	}
	if at, ok := f.place(l, second); ok {
		if f.ring.add(r, kept, at); kept && f.started {
			f.pace.count(r)
		}
	}
	return true
}

// arrival returns the time, in nanoseconds, for a record that comes now and has none.
func (f *follower) arrival() int64 {
	if f.newest == ingest.NoTime || f.newest > f.wall-inStep && f.newest < f.wall+inStep {
		return time.Now().UnixNano()
	}
	return f.present(time.Now()) * 1e9
}

// place returns the second by which a record is to expire, or false if it has. A wrong clock or
// zone neither empties the window nor hides a live log: such records expire by their arrival.
func (f *follower) place(l *followed, second int64) (int64, bool) {
	g := f.ring
	switch {
	case second == ingest.NoTime:
		return g.now, true
	case second <= g.now:
		if l.leaping = 0; g.remembers(second) {
			return second, true
		}
		return g.now, l.live && l.records <= backlogRecords || l.live && second-l.from < backlogSeconds
	case g.now != ingest.NoTime && second > g.now+g.length:
		if l.leaping++; l.leaping < leapRecords {
			return g.now, true
		}
	}
	g.advance(min(second, f.wall+grace))
	return min(second, g.now), true
}

// poll moves the present on, and takes the step that is due.
func (f *follower) poll(wall time.Time) {
	catchingUp, behind, late := f.readClock(wall)
	if f.calmPolls++; catchingUp || f.records == 0 {
		f.calmPolls = 0
	}
	switch now := f.present(wall); {
	case !f.started && f.calmPolls < settlePolls:
	case !f.started:
		f.start(now)
	case now == ingest.NoTime || behind || wall.Before(f.rested):
	case floor(now-grace, tick) > f.now:
		began := time.Now()
		f.step(floor(now-grace, tick), late)
		f.rested = wall.Add((restParts + 1) * time.Since(began))
	}
	f.show(f.present(wall), !f.started && f.records > 0 || behind, false)
}

// start judges the logs found at the start. What was over by then gives no alert.
func (f *follower) start(now int64) {
	f.started = true
	for _, l := range f.logs {
		l.live = true
	}
	if now != ingest.NoTime {
		f.now, f.alerter.start = f.newest+1, f.newest
		f.check(0, true)
	}
	f.show(now, false, true)
}

func (f *follower) present(wall time.Time) int64 {
	if !f.alive {
		return f.newest
	}
	return f.newest + int64(wall.Sub(f.newestAt)/time.Second)
}

// readClock learns the present from the records since the last poll. It reports whether a log is
// catching up, whether such a one lags the others, and by how much a live log's lines may be delayed.
func (f *follower) readClock(wall time.Time) (catchingUp, behind bool, late int64) {
	const fade = 1 - float64(pollEvery)/float64(time.Hour)
	f.wall = wall.Unix()
	before, newest, ahead, grew := f.present(wall), int64(ingest.NoTime), int64(ingest.NoTime), false
	for _, l := range f.logs {
		if l.latest > f.wall+inStep {
			ahead = max(ahead, l.latest)
		} else {
			newest = max(newest, l.latest)
		}
	}
	if newest == ingest.NoTime {
		newest = ahead // all are in a zone east of the one that they are read in
	}
	for name, l := range f.logs {
		timed := l.records > 0 && l.from != ingest.NoTime
		switch delay := before - l.from; {
		case timed && l.records >= backlogRecords && l.latest-l.from >= backlogSeconds:
			l.busy = wall
			catchingUp = true
		case timed && f.alive && l.live && delay < mostLate:
			l.late = max(l.late, float64(delay-grace))
		}
		if l.records > 0 {
			l.seen, grew = wall, grew || l.live && timed
		} else if wall.Sub(l.seen) > f.opts.Window && l.latest != newest {
			delete(f.logs, name)
			f.last = nil
		}
		behind = behind || wall.Sub(l.busy) < time.Second && l.latest < newest-2*tick
		l.records, l.late, late = 0, l.late*fade, max(late, int64(l.late))
	}
	if newest != f.newest {
		f.newest, f.newestAt = newest, wall
	}
	f.alive = f.newest != ingest.NoTime && (f.alive || grew || f.newest > f.wall-inStep && f.newest < f.wall+inStep)
	return catchingUp, behind, late
}
