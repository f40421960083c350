package parse

import (
	"time"

	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

const (
	// A runtime stamps a line within this time of the program, if their clocks agree.
	maxPipeDelay = 100 * time.Millisecond
	// A line that is further than this from its runtime's stamp was held back or replayed, and its own time stands.
	maxClockError = time.Minute
	// A collector that keeps up reads a line within this time.
	maxCollectorDelay = 30 * time.Second
	// Zones are whole steps apart, and at most this far.
	zoneStep, maxZoneOffset = 15 * time.Minute, 14 * time.Hour
)

// resolveEnvelope reads a layer that carries a program's line.
func (p *Parser) resolveEnvelope(plan *role.Plan) {
	p.resolve(plan)
	if p.wrapperTime == stamp.None {
		p.wrapperTime, p.byRuntime = p.Time, plan.Runtime
	}
}

// settleTime chooses between the program's time and its wrapper's. One runtime's
// clock orders all the programs under it, so it wins where they disagree. A
// collector's stamp may be late by any amount, and tells only the program's zone.
func (p *Parser) settleTime() {
	if p.Time == stamp.None || p.pinned.Has(role.Time) {
		return
	}
	gap := time.Duration(p.wrapperTime - p.Time)
	if gap < 0 != (p.wrapperTime < p.Time) { // centuries apart
		return
	}
	if p.AtStart && p.Duration > 0 {
		gap -= time.Duration(p.Duration * float64(time.Millisecond))
	}
	zone := gap.Round(zoneStep)
	if zone.Abs() > maxZoneOffset {
		return
	}
	switch drift := (gap - zone).Abs(); {
	case p.byRuntime && drift < maxClockError && !p.AtStart && (drift > maxPipeDelay || p.Time%int64(time.Second) == 0):
		p.Time = p.wrapperTime
	case zone != 0 && drift < maxCollectorDelay && (p.byRuntime || p.lacksZone()):
		p.Time += int64(zone)
	}
}

// lacksZone reports whether the program's time was written without a zone, by reading it again in another.
func (p *Parser) lacksZone() bool {
	if p.elsewhere == nil {
		p.elsewhere = stamp.NewParser(time.FixedZone("", 1), p.config.Now)
	}
	if inner := &p.docs[max(p.layers-1, 0)]; p.layers > 1 {
		for _, c := range p.planOf(inner.Layout).Of(role.Time) {
			if t := p.elsewhere.Value(inner.Text(c.Slot, &p.arena)); t != stamp.None {
				return (t-p.Time)%int64(time.Minute) != 0
			}
		}
	}
	var h plain.Header
	h.Cut(p.first.text, p.elsewhere)
	return h.Time != stamp.None && (h.Time-p.Time)%int64(time.Minute) != 0
}
