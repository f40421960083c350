package triage

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// localLayout writes a time as --since takes it, in the zone of --tz.
	localLayout = "2006-01-02T15:04:05"
)

// A fraction of a second is accepted after any seconds, with a point or a comma.
var (
	clockLayouts = [...]string{"15:04:05", "15:04"}
	zoneLayouts  = [...]string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"}
	dateLayouts  = [...]string{"2006-01-02", "2006/01/02"}
)

// parseWhen reads the value of --since or --until. One that names no zone is in zone.
func parseWhen(text string, now time.Time, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "now" {
		return now, nil
	}
	if d, err := ParseDuration(strings.TrimSuffix(strings.TrimPrefix(text, "-"), " ago")); err == nil {
		return now.Add(-d), nil
	}
	if epoch, ok := strings.CutPrefix(text, "@"); ok {
		if seconds, err := strconv.ParseUint(epoch, 10, 33); err == nil {
			return time.Unix(int64(seconds), 0), nil
		}
	}
	text = strings.ToUpper(text)
	if clock, ok := parseClock("", text, zone); ok {
		return latestPast(clock, now), nil
	}
	for _, date := range dateLayouts {
		if t, err := time.ParseInLocation(date, text, zone); err == nil {
			return t, nil
		}
		for _, separator := range [...]string{"T", " "} {
			if t, ok := parseClock(date+separator, text, zone); ok {
				return t, nil
			}
		}
	}
	return time.Time{}, errors.New("use a date and time (2026-03-10T02:30), a time of day (02:30) or a duration (30m)")
}

// parseClock reads a time of day, after a date if there is a layout for one.
func parseClock(date, text string, zone *time.Location) (time.Time, bool) {
	for _, clock := range clockLayouts {
		for _, offset := range zoneLayouts {
			in := zone
			if offset != "" {
				in = time.UTC
			}
			if t, err := time.ParseInLocation(date+clock+offset, text, in); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// latestPast returns the last time, up to now, at which clock's zone showed clock's time of day.
func latestPast(clock, now time.Time) time.Time {
	year, month, today := now.In(clock.Location()).Date()
	on := func(day int) time.Time {
		return time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location())
	}
	if t := on(today); !t.After(now) {
		return t
	}
	return on(today - 1)
}

// ParseDuration reads a positive duration, which may start with whole days: 90s, 1h30m, 2d, 1d12h.
func ParseDuration(text string) (d time.Duration, err error) {
	if days, rest, ok := strings.Cut(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		d, text = time.Duration(n)*day, "0s"+rest
	}
	if err == nil {
		var rest time.Duration
		rest, err = time.ParseDuration(text)
		d += rest
	}
	if err != nil || d <= 0 {
		return 0, errors.New("use a duration above zero, such as 30s, 5m, 1h30m or 2d")
	}
	return d, nil
}

// isRelative reports whether the time that text names depends on when it is read.
func isRelative(text string, zone *time.Location) bool {
	now := time.Unix(0, 0)
	today, err := parseWhen(text, now, zone)
	later, _ := parseWhen(text, now.Add(2*day), zone)
	return err == nil && !today.Equal(later)
}

// dependsOnZone reports whether text is relative, and names another time on the clock in UTC than in now's zone.
func dependsOnZone(text string, now time.Time) bool {
	inUTC, _ := parseWhen(text, now, time.UTC)
	local, _ := parseWhen(text, now, now.Location())
	return isRelative(text, time.UTC) && inUTC.UTC().Format(localLayout) != local.In(now.Location()).Format(localLayout)
}
