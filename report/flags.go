package report

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/digest"
)

// Flags is the filters and overrides behind a summary, as they would be typed.
// It is the JSON summary's "options", so that a summary can be checked later.
// Each field is also a flag of the command and an argument of the MCP tools.
type Flags struct {
	Since    string   `json:"since" usage:"only records from 'TIME' on: 2026-03-10T02:30, 02:30 (the latest one past) or 30m (ago)"`
	Until    string   `json:"until" usage:"only records before 'TIME'"`
	Level    string   `json:"level" usage:"only 'LEVEL' and above: debug, info, warn, error, fatal"`
	Service  []string `json:"service" usage:"only the service 'NAME'"`
	Instance []string `json:"instance" usage:"only the pod, host or container 'NAME'"`
	Where    []string `json:"where" usage:"only records where 'KEY=VALUE', KEY!=VALUE or KEY>=NUMBER; a bare key matches at any depth, and :status, :route, :duration, :service, :instance and :file in any format"`
	Grep     []string `json:"grep" usage:"only records that match 'REGEXP' (RE2)"`
	Field    []string `json:"field" usage:"name the key for a role, as 'ROLE=PATH': time, level, service, instance, class, message, error, trace, duration"`
	TZ       string   `json:"tz" usage:"the 'ZONE' of times that name none: Europe/Paris, +02:00, Local (default UTC)"`
	Baseline []string `json:"baseline" usage:"compare with the healthy period in 'INPUT'"`
	By       string   `json:"by" usage:"count records and errors by the value of 'KEY', such as tenant or :route" only:"scan"`
}

// A Flag is one field of a Flags. It has One value, or Many if it can be repeated.
type Flag struct {
	Name     string
	Usage    string // a word in backquotes names the value
	ScanOnly bool
	One      *string
	Many     *[]string
}

// Each returns the fields of f.
func (f *Flags) Each() (flags []Flag) {
	for field, value := range reflect.ValueOf(f).Elem().Fields() {
		flag := Flag{Name: field.Tag.Get("json"), Usage: strings.ReplaceAll(field.Tag.Get("usage"), "'", "`"), ScanOnly: field.Tag.Get("only") == "scan"}
		flag.One, _ = value.Addr().Interface().(*string)
		flag.Many, _ = value.Addr().Interface().(*[]string)
		flags = append(flags, flag)
	}
	return flags
}

const offsetLayout = "-07:00"

// FlagsOf returns the flags of a scan, given the paths of its baseline.
func FlagsOf(opts aggregate.Options, baselines []string) Flags {
	filter := opts.Filter
	f := Flags{
		Since: formatBound(filter.Since), Until: formatBound(filter.Until),
		Service: filter.Services, Instance: filter.Instances, Where: filter.Where, Grep: filter.Grep,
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
	opts.Filter = ingest.Filter{Services: f.Service, Instances: f.Instance, Where: f.Where, Grep: f.Grep}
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
	if err := ingest.ValidateKey(f.By); err != nil {
		return opts, fmt.Errorf("--by: %w", err)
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
func (f Flags) list() (set []digest.Flag) {
	for _, flag := range f.Each() {
		if flag.Many != nil && len(*flag.Many) > 0 {
			set = append(set, digest.Flag{Name: flag.Name, Values: *flag.Many, Repeatable: true, ScanOnly: flag.ScanOnly})
		} else if flag.One != nil && *flag.One != "" {
			set = append(set, digest.Flag{Name: flag.Name, Values: []string{*flag.One}, ScanOnly: flag.ScanOnly})
		}
	}
	return set
}
