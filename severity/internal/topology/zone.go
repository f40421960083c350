package topology

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/onset"
)

const (
	// Nearly all zones are whole half hours from UTC, and none is more than 14 hours.
	zoneStep, farthestZone = 30 * 60, 14 * 3600
	// zoneSlack is how far one log may reach beyond the others and still line up with them.
	zoneSlack = 3 * 60
	// zoneRecords is the fewest that show a shift. One line hours later is only a stray.
	zoneRecords = 3
)

// A ZoneDoubt names logs whose times state no zone, and line up with the others only in another one.
type ZoneDoubt struct {
	Files  []ingest.Place // without a line
	Shift  int64          // seconds by which they run ahead of the others
	Offset int64          // seconds east of UTC: the zone that lines them up
	// Fixable says that the other logs state their zones, so that --tz moves only these.
	Fixable bool
}

func doubtZones(sources []aggregate.Source) []ZoneDoubt {
	timed := slices.DeleteFunc(slices.Clone(sources), func(s aggregate.Source) bool { return s.First == ingest.NoTime })
	if len(timed) < 2 {
		return nil
	}
	// The busiest log is the reference, with those that overlap it. One that states its zone goes first.
	busiest := slices.MaxFunc(timed, func(a, b aggregate.Source) int {
		if a.Zoneless != b.Zoneless && min(a.Records, b.Records) >= busyRecords {
			return boolInt(b.Zoneless) - boolInt(a.Zoneless)
		}
		return int(a.Records - b.Records)
	})
	reference := spanOf(busiest)
	for _, s := range timed {
		if own := spanOf(s); !s.Zoneless && s.Records >= busyRecords {
			reference = onset.Span{From: min(reference.From, own.From), To: max(reference.To, own.To)}
		}
	}
	var doubts []ZoneDoubt
	slices.SortStableFunc(timed, func(a, b aggregate.Source) int {
		return boolInt(a.Records < zoneRecords) - boolInt(b.Records < zoneRecords)
	})
	for _, s := range timed {
		shift := onlyShift(spanOf(s), reference)
		if !s.Zoneless || shift == 0 {
			continue
		}
		i := slices.IndexFunc(doubts, func(d ZoneDoubt) bool { return d.Shift == shift })
		if i < 0 && s.Records >= zoneRecords {
			i, doubts = len(doubts), append(doubts, ZoneDoubt{Shift: shift, Offset: s.Offset + shift, Fixable: !busiest.Zoneless})
		}
		if i >= 0 {
			doubts[i].Files = append(doubts[i].Files, ingest.Place{Label: s.Label, File: s.File})
		}
	}
	return doubts
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

func spanOf(s aggregate.Source) onset.Span {
	return onset.Span{From: s.First / 1e9, To: s.Last/1e9 + 1}
}

// onlyShift returns the one difference of zones that puts own within reference, or 0 if there are several or none.
func onlyShift(own, reference onset.Span) (found int64) {
	fits := 0
	for shift := int64(-farthestZone); shift <= farthestZone; shift += zoneStep {
		if own.From-shift >= reference.From-zoneSlack && own.To-shift <= reference.To+zoneSlack {
			found, fits = shift, fits+1
		}
	}
	if fits != 1 {
		return 0
	}
	return found
}

// Shift returns how far the clock of the log that holds a place seems to run ahead, or 0 if it is not in doubt.
func (m *Map) Shift(at ingest.Place) int64 {
	at.Line, at.Stamp = 0, 0
	for _, d := range m.Zones {
		if slices.Contains(d.Files, at) {
			return d.Shift
		}
	}
	return 0
}

// ordered returns the span of the logs whose zones are not in doubt.
func (m *Map) ordered(p *aggregate.Period) onset.Span {
	window := onset.Span{From: p.From.Unix(), To: p.To.Unix() + 1}
	if len(m.Zones) == 0 {
		return window
	}
	span := onset.Span{From: window.To, To: window.From}
	for _, s := range p.Sources {
		if own := spanOf(s); s.First != ingest.NoTime && m.Shift(ingest.Place{Label: s.Label, File: s.File}) == 0 {
			span = onset.Span{From: min(span.From, own.From), To: max(span.To, own.To)}
		}
	}
	return span.Within(window)
}
