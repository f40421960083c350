package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/digest"
)

// Flags is the filters and overrides behind a summary, as they would be typed.
// It is the JSON summary's "options", so that a summary can be checked later.
type Flags struct {
	Since    string   `json:"since"` // RFC 3339, however it was given
	Until    string   `json:"until"`
	Level    string   `json:"level"`
	Service  []string `json:"service"`
	Where    []string `json:"where"`
	Grep     []string `json:"grep"`
	Field    []string `json:"field"` // ROLE=PATH
	TZ       string   `json:"tz"`    // a zone's name, or an offset such as +02:00
	Baseline []string `json:"baseline"`
	By       string   `json:"by"`
}

const offsetLayout = "-07:00"

// FlagsOf returns the flags of a scan, given the paths of its baseline.
func FlagsOf(opts aggregate.Options, baselines []string) Flags {
	filter := opts.Filter
	f := Flags{
		Since: formatBound(filter.Since), Until: formatBound(filter.Until),
		Service: filter.Services, Where: filter.Where, Grep: filter.Grep,
		TZ: zoneName(opts.Read.Zone), Baseline: baselines, By: opts.By,
	}
	if filter.Level > ingest.Debug {
		f.Level = filter.Level.String()
	}
	for _, role := range slices.Sorted(maps.Keys(opts.Read.Fields)) {
		for _, path := range opts.Read.Fields[role] {
			f.Field = append(f.Field, role+"="+path)
		}
	}
	return f
}

func formatBound(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func zoneName(zone *time.Location) string {
	if zone == nil || zone == time.UTC {
		return ""
	}
	if _, err := time.LoadLocation(zone.String()); err != nil || zone.String() == "" {
		return time.Unix(0, 0).In(zone).Format(offsetLayout) // a fixed zone, whose name is only a label
	}
	return zone.String()
}

// Options returns the options of a scan with these flags. Opening the baseline is left to the caller.
func (f Flags) Options() (opts aggregate.Options, err error) {
	opts.By = f.By
	opts.EarlierAsBaseline = f.Since != "" && len(f.Baseline) == 0
	opts.Filter = ingest.Filter{Services: f.Service, Where: f.Where, Grep: f.Grep}
	if opts.Filter.Since, err = parseBound("since", f.Since); err != nil {
		return opts, err
	}
	if opts.Filter.Until, err = parseBound("until", f.Until); err != nil {
		return opts, err
	}
	if f.Level != "" {
		if opts.Filter.Level, err = ingest.ParseLevel(f.Level); err != nil {
			return opts, err
		}
	}
	if opts.Read.Zone, err = parseZone(f.TZ); err != nil {
		return opts, err
	}
	for _, field := range f.Field {
		if opts.Read.Fields == nil {
			opts.Read.Fields = map[string][]string{}
		}
		role, path, _ := strings.Cut(field, "=")
		opts.Read.Fields[role] = append(opts.Read.Fields[role], path)
	}
	if err := opts.Read.Validate(); err != nil {
		return opts, err
	}
	return opts, opts.Filter.Validate()
}

func parseBound(name, value string) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	t, err := time.Parse(time.RFC3339Nano, value)
	if err != nil {
		return t, fmt.Errorf("%s is %q, which is not an RFC 3339 time", name, value)
	}
	return t, nil
}

func parseZone(name string) (*time.Location, error) {
	if t, err := time.Parse(offsetLayout, name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name) // "" is UTC
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %q", name)
	}
	return zone, nil
}

// list returns the flags that are set.
func (f Flags) list() []digest.Flag {
	return slices.DeleteFunc([]digest.Flag{
		{Name: "since", Values: []string{f.Since}},
		{Name: "until", Values: []string{f.Until}},
		{Name: "level", Values: []string{f.Level}},
		{Name: "service", Values: f.Service, Repeatable: true},
		{Name: "where", Values: f.Where, Repeatable: true},
		{Name: "grep", Values: f.Grep, Repeatable: true},
		{Name: "field", Values: f.Field, Repeatable: true},
		{Name: "tz", Values: []string{f.TZ}},
		{Name: "baseline", Values: f.Baseline, Repeatable: true},
		{Name: "by", Values: []string{f.By}, ScanOnly: true},
	}, func(f digest.Flag) bool { return len(f.Values) == 0 || !f.Repeatable && f.Values[0] == "" })
}
