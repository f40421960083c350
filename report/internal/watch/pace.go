package watch

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

const (
	// tick is the seconds between two checks at the least.
	tick = 5
	// With no news, checks thin out to one in calmPause seconds, or in openPause while an alert is open.
	calmPause, openPause = 10 * 60, 60
	// A meter's recent count fades over recentTicks, and its usual rate over usualTicks.
	recentTicks, usualTicks = 6, 360
	// newsworthy is a log-likelihood ratio that a hundred steady meters reach by chance a few times a day.
	newsworthy = 11
	// A heartbeat is known after so many beats, and missed after as many.
	beats = 3
	// Requests are metered from slowMillis on, in bins that are each four times as long.
	slowMillis = 16
	// mostMeters bounds the memory and the work of a tick. In a flood, the rest share one meter.
	mostMeters = 8192
)

// A pace says when a diagnosis is worth its cost: soon after some count has left
// its usual rate, and then ever more seldom. It decides only when to look, never what is wrong.
type pace struct {
	problems *signature.Memo[*meter]
	byKey    map[uint64]*meter
	meters   []*meter
	overflow meter

	ticks         float64
	news, checked int64 // Unix seconds
	heard         int64 // when a tick last had a record
	records       int   // in this tick
}

// A meter counts one kind of record by the tick.
type meter struct {
	key           uint64
	count         float64 // in this tick
	recent, older float64 // faded counts; a record passes from the first to the second
	quiet, gap    float64 // ticks without a record: now, and the most of late
	steady        bool    // its silence is news
	told          float64 // the surprise when it was last news
}

func newPace() *pace {
	p := &pace{byKey: map[uint64]*meter{}, news: ingest.NoTime}
	p.problems = signature.NewMemo(p.problem)
	return p
}

func (p *pace) problem(r *ingest.Record, template []byte) *meter {
	return p.meter(xxh3.HashSeed(template, xxh3.HashSeed(r.Class, xxh3.Hash(r.Service))))
}

func (p *pace) meter(key uint64) *meter {
	m := p.byKey[key]
	if m == nil {
		if len(p.meters) >= mostMeters {
			return &p.overflow
		}
		m = &meter{key: key}
		p.byKey[key], p.meters = m, append(p.meters, m)
	}
	return m
}

// count meters a record by its instance, its template if it is a problem, its status and its duration.
func (p *pace) count(r *ingest.Record) {
	p.records++
	writer := xxh3.HashSeed(r.Instance, xxh3.Hash(r.Service))
	m := p.meter(writer)
	m.count, m.steady = m.count+1, true
	if r.Level >= ingest.Warn {
		p.problems.Of(r).count++
	} else if r.Status >= 400 {
		p.meter(writer+uint64(r.Status)).count++
	}
	if r.Duration >= slowMillis {
		p.meter(writer+uint64(bits.Len64(uint64(min(r.Duration, math.MaxInt32)))+1)/2).count++
	}
}

// endTick reads the meters, and notes any news.
func (p *pace) endTick(now int64) {
	if p.ticks++; p.records > 0 || p.ticks == 1 {
		p.heard, p.records = now, 0
	}
	// The ticks that the recent and the older counts stand for.
	recent := recentTicks * -math.Expm1(-p.ticks/recentTicks)
	older := usualTicks*-math.Expm1(-p.ticks/usualTicks) - recent + 1
	news := p.overflow.read(recent, older) || p.news == ingest.NoTime
	for _, m := range p.meters {
		news = m.read(recent, older) || news
	}
	if news {
		p.news = now
	}
	if len(p.meters) >= mostMeters && int64(p.ticks)%usualTicks == 0 {
		p.dropIdle()
	}
}

// dropIdle makes room for new meters.
func (p *pace) dropIdle() {
	kept := p.meters[:0]
	for _, m := range p.meters {
		if m.recent+m.older >= 1 {
			kept = append(kept, m)
		} else {
			delete(p.byKey, m.key)
		}
	}
	p.meters, p.problems = kept, signature.NewMemo(p.problem)
}

// read ends a tick, and reports whether the meter's surprise is new or has doubled.
func (m *meter) read(recentExposure, olderExposure float64) bool {
	const negligible = 1e-9 // keeps a fading count from the slow arithmetic of tiny numbers
	passed := m.recent / recentTicks
	m.recent, m.older = m.recent-passed+m.count+negligible, m.older*(1-1.0/usualTicks)+passed
	if m.quiet++; m.count > 0 {
		m.count, m.quiet, m.gap = 0, 0, max(m.quiet, m.gap*(1-1.0/usualTicks))
	}
	usual := m.older / olderExposure
	var surprise float64
	if expected := usual * recentExposure; m.recent > 2 && m.recent > 1.5*expected {
		surprise = m.recent*math.Log(m.recent/(expected+0.02)) - (m.recent - expected)
	}
	if m.steady && m.quiet > 1 && m.recent+m.older >= beats {
		// Records come in bursts, which makes a gap less surprising, or as a heartbeat, which makes it more so.
		surprise = max(surprise, 0.7*usual*m.quiet, newsworthy*m.quiet/(beats*m.gap))
	}
	if surprise < newsworthy/2 {
		m.told = 0
	} else if surprise >= max(newsworthy, 2*m.told) {
		m.told = surprise
		return true
	}
	return false
}

// due reports whether to check now.
func (p *pace) due(now int64, open bool) bool {
	pause := min((now-p.news)/3, calmPause)
	switch idle := p.heard <= p.checked; { // then only the silence grows
	case idle && open:
		pause = openPause
	case idle:
		pause = min(p.checked-p.heard, calmPause)
	case open:
		pause = min((now-p.news)/12, openPause)
	}
	return now-p.checked >= pause
}
