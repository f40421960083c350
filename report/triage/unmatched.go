package triage

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/report/internal/words"
)

const (
	// maxNamed values fit in a few lines, and are all the services of most systems.
	maxNamed = 20
	// maxNamedBytes is more than a name that anyone would type.
	maxNamedBytes = 80
)

// A census notes what a log holds until some record passes the filters, so that
// filters that pass nothing can be told what there is. The level does not count
// as a filter here: a log with no errors has still been examined.
type census struct {
	scope       *ingest.Matcher // the filter without its level
	level       ingest.Level
	examined    bool
	first, last int64 // times; first > last until there is one
	probes      []*probe
}

// A probe tries one filter by itself.
type probe struct {
	flag   string // as typed
	noun   string // for its values
	path   string // of the key whose values those are
	key    *ingest.Key
	match  *ingest.Matcher
	passed bool
	values []seenValue // the first in sorted order, and one more to show that there are more
}

// A seenValue is a value as it was logged, and as it may be printed.
type seenValue struct{ value, shown string }

func newCensus(f ingest.Filter) *census {
	c := &census{level: f.Level, first: math.MaxInt64, last: ingest.NoTime}
	f.Level = ingest.Debug
	c.scope = compiled(f)
	add := func(flag string, typed []string, noun, path string, part ingest.Filter) {
		if len(typed) > 0 {
			c.probes = append(c.probes, &probe{flag: spelled(flag, typed), noun: noun, path: path, key: ingest.NewKey(path), match: compiled(part)})
		}
	}
	add("service", f.Services, "services", ":service", ingest.Filter{Services: f.Services})
	add("instance", f.Instances, "instances", ":instance", ingest.Filter{Instances: f.Instances})
	for _, where := range f.Where {
		part := ingest.Filter{Where: []string{where}}
		path := compiled(part).Keys()[0]
		add("where", part.Where, "values of "+path, path, part)
	}
	return c
}

// compiled compiles a part of a filter that has been validated.
func compiled(f ingest.Filter) *ingest.Matcher {
	m, _ := f.Matcher()
	return m
}

func spelled(flag string, values []string) string {
	var args []string
	for _, value := range values {
		args = append(args, "--"+flag, quote.Shell(value))
	}
	return strings.Join(args, " ")
}

func (c *census) see(r *ingest.Record, kept bool) {
	if c.examined = kept || r.Level < c.level && c.scope.Match(r); c.examined {
		return
	}
	if r.Time != ingest.NoTime {
		c.first, c.last = min(c.first, r.Time), max(c.last, r.Time)
	}
	for _, p := range c.probes {
		if p.passed = p.passed || p.match.Match(r); !p.passed {
			value, _ := r.Lookup(p.key)
			p.note(value, r.Raw)
		}
	}
}

// note keeps a value if it is among the first. raw is its record, which may show it to be a secret.
func (p *probe) note(value, raw []byte) {
	i := slices.IndexFunc(p.values, func(known seenValue) bool { return known.value >= string(value) })
	if i < 0 {
		i = len(p.values)
	} else if p.values[i].value == string(value) {
		return
	}
	if len(value) > 0 && i <= maxNamed {
		p.keep(seenValue{string(value), aggregate.Scrub(redact.Find(string(raw)), p.path, string(value), maxNamedBytes, true)})
	}
}

func (p *probe) keep(v seenValue) {
	i, known := slices.BinarySearchFunc(p.values, v, func(a, b seenValue) int { return strings.Compare(a.value, b.value) })
	switch {
	case known && strings.Contains(v.shown, redact.Mark):
		p.values[i] = v
	case !known && i <= maxNamed:
		p.values = slices.Insert(p.values[:min(len(p.values), maxNamed)], i, v)
	}
}

func (c *census) merge(src *census) {
	c.examined = c.examined || src.examined
	c.first, c.last = min(c.first, src.first), max(c.last, src.last)
	for i, p := range c.probes {
		p.passed = p.passed || src.probes[i].passed
		for _, value := range src.probes[i].values {
			p.keep(value)
		}
	}
}

// errUnexamined is why nothing can pass. The warnings say why there was no record.
var errUnexamined = errors.New("no record was examined")

// examined reports whether any record passed the filters, the level aside.
func (s *Session) examined() bool {
	if s.census.examined || !s.tally.HasSnapshots() {
		return s.census.examined
	}
	// Of the filters that a snapshot can answer, the level is the one that leaves its records examined.
	p := s.Findings().Period
	return p.Records > 0 || p.Filtered > 0 && len(s.opts.Filter.Services) == 0
}

// cannotPass says why the records that were examined are too few to call the logs sound, or returns nil.
func (s *Session) cannotPass() error {
	if !s.examined() {
		return errUnexamined
	}
	if p := s.Findings().Period; p.Stats.Malformed > p.Records+p.Filtered {
		return errors.New("there are more malformed lines than records")
	}
	return nil
}

// skippedErrors names the files whose errors a time filter dropped for having no time, or returns nil.
func (s *Session) skippedErrors() error {
	files, f := s.misreadings.untimedWithErrors(), s.opts.Filter
	if len(files) == 0 || f.Since.IsZero() && f.Until.IsZero() {
		return nil
	}
	return WithHint(errors.New("there are errors with no time, which --since and --until leave out, in "+andMore(files[0], len(files)-1)),
		"check that by itself with no time filter, or name its time with --field time=KEY")
}

// unexamined says why no record was examined, and what the logs do hold. It returns nil if one was.
func (s *Session) unexamined() error {
	stats := s.Stats()
	switch {
	case s.examined():
		return nil
	case s.ReadNothing():
		return errors.New("no log could be read")
	case s.Findings().Period.Filtered > 0:
		return s.unmatched()
	case stats.Malformed > 0:
		return errors.New("the input has no record: every line is malformed")
	case s.byStores:
		flags := s.Flags()
		return WithHint(fmt.Errorf("the input has no record from %s to %s", flags.Since, flags.Until), "look further back with --since")
	}
	return errors.New("the input has no record")
}

func (s *Session) unmatched() error {
	c, f := s.census, s.opts.Filter
	none := "no record of " + words.Count(s.Findings().Period.Filtered) + " passes "
	for _, p := range c.probes {
		if len(p.values) > 0 && !p.passed {
			return WithHint(errors.New(none+p.flag), "the logs have these %s", p.named())
		}
	}
	first, last := time.Unix(0, c.first).In(s.opts.Read.Zone), time.Unix(0, c.last).In(s.opts.Read.Zone)
	switch {
	case f.Since.IsZero() && f.Until.IsZero():
		return errors.New(none + "the filters")
	case c.first > c.last:
		return errors.New(none + "--since or --until, as none has a time")
	}
	err := fmt.Errorf("%sthe filters: the logs run from %s to %s", none, first.Format(time.RFC3339), last.Format(time.RFC3339))
	if f.Since.After(last) {
		if command := s.onTheLogsDate(last); command != "" {
			return WithHint(err, "for the log's own date: %s", command)
		}
	}
	return err
}

func (p *probe) named() string {
	var names []string
	for _, value := range p.values[:min(len(p.values), maxNamed)] {
		names = append(names, value.shown)
	}
	if len(p.values) > maxNamed {
		names = append(names, "and more")
	}
	return p.noun + ": " + strings.Join(slices.Compact(names), ", ")
}

// onTheLogsDate returns the command with its relative times counted from the log's end, or "" if it has none.
func (s *Session) onTheLogsDate(end time.Time) string {
	c, zone := s.config, s.opts.Read.Zone
	if !isRelative(c.Since, zone) {
		return ""
	}
	since, _ := parseWhen(c.Since, end, zone)
	args := withFlag(c.Args, "since", since.In(zone).Format(localLayout))
	if isRelative(c.Until, zone) {
		until := since.Add(s.opts.Filter.Until.Sub(s.opts.Filter.Since))
		args = withFlag(args, "until", until.In(zone).Format(localLayout))
	}
	for i := range args {
		args[i] = quote.Shell(args[i])
	}
	command, _ := redact.Text(strings.Join(args, " "))
	return command
}

// withFlag returns a copy of args in which the flag has this value.
func withFlag(args []string, flag, value string) []string {
	args, flag = slices.Clone(args), "--"+flag
	found := false
	for i, arg := range args {
		if i > 0 && args[i-1] == flag {
			args[i], found = value, true
		} else if strings.HasPrefix(arg, flag+"=") {
			args[i], found = flag+"="+value, true
		}
	}
	if !found {
		args = append(args, flag, value)
	}
	return args
}

// NoMatch says what there is to show, for a query that matched nothing.
func (s *Session) NoMatch(q Query) []Warning {
	classes := &probe{noun: "classes"}
	for _, signature := range s.Findings().Period.Signatures {
		classes.note([]byte(signature.Class), nil)
	}
	if q.Class == "" || len(classes.values) == 0 {
		return nil
	}
	return []Warning{{Text: "no record matches --class " + quote.Shell(q.Class), Hint: "the logs have these " + classes.named()}}
}

// absentServices returns a warning for each of several services that has no record. The others would hide that.
func (s *Session) absentServices() (warnings []Warning) {
	wanted := s.opts.Filter.Services
	for _, name := range wanted {
		if len(wanted) > 1 && !slices.ContainsFunc(s.Findings().Period.Services, func(have *aggregate.Service) bool { return have.Name == name }) {
			warnings = append(warnings, Warning{Text: "no record that passes the filters is from the service " + cmp.Or(name, `""`)})
		}
	}
	return warnings
}
