package triage

import (
	"errors"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

const (
	// A file's times are nearly always written one way, so its first lines and a share of the rest are enough to tell.
	zoneCheckLines = 1024
	zoneCheckEvery = 256
)

// A zoneCheck looks for records whose times name no zone, when "30 minutes ago"
// would pick other records if those times were local and not UTC.
type zoneCheck struct {
	inUTC, inLocal *ingest.Describer
	since, until   time.Time
	offset         time.Duration // of the local zone
	found          bool
}

// newZoneCheck returns nil if the zone of such times makes no difference, or has been given.
func newZoneCheck(c *Config, opts *aggregate.Options) *zoneCheck {
	if c.TZ != "" || !dependsOnZone(c.Since, c.Now) && !dependsOnZone(c.Until, c.Now) {
		return nil
	}
	local := opts.Read
	local.Zone = c.Now.Location()
	_, offset := c.Now.Zone()
	return &zoneCheck{
		inUTC: ingest.NewDescriber(opts.Read), inLocal: ingest.NewDescriber(local),
		since: opts.Filter.Since, until: opts.Filter.Until, offset: time.Duration(offset) * time.Second,
	}
}

func (z *zoneCheck) see(r *ingest.Record, kept bool) {
	if z.found || r.Time == ingest.NoTime || r.Inherited {
		return
	}
	if r.Line <= zoneCheckLines || r.Line%zoneCheckEvery == 0 || !kept && r.Level >= ingest.Error && z.passesIfLocal(r) {
		z.found = z.inUTC.Time(r.Raw) != z.inLocal.Time(r.Raw)
	}
}

func (z *zoneCheck) passesIfLocal(r *ingest.Record) bool {
	t := time.Unix(0, r.Time).Add(-z.offset)
	return !t.Before(z.since) && (z.until.IsZero() || t.Before(z.until))
}

func errAmbiguousZone(now time.Time) error {
	return WithHint(errors.New("a time counted from now is ambiguous: the log's times name no zone, and this machine is at UTC"+now.Format("-07:00")),
		"add --tz Local if the log is in this machine's time, or --tz UTC if it is in UTC")
}
