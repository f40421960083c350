package ingest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Filter says which records count. The zero Filter passes them all.
type Filter struct {
	// Since is the first instant that passes and Until the first that does
	// not. With either set, a record with no time does not pass.
	Since, Until time.Time
	Level        Level    // this level and above
	Services     []string // any of these
	Instances    []string // any of these
	// Where holds KEY=VALUE, KEY!=VALUE, and comparisons with a number by <, <=,
	// > or >=. All must hold, except that several values wanted of one key are alternatives.
	Where []string
	Grep  []string // regular expressions; each must match the record or its message
}

// Validate reports a condition that cannot be parsed or can never hold.
func (f Filter) Validate() error {
	_, err := f.Matcher()
	return err
}

// A Matcher is a compiled Filter. It is safe for concurrent use.
type Matcher struct {
	filter       Filter
	since, until int64
	conditions   []condition
	patterns     []*regexp.Regexp
	passesAll    bool
}

// A condition is all that a filter asks of one key.
type condition struct {
	path            string
	key             *Key
	wanted, refused []string
	least, most     float64 // the numbers that pass, if bounded
	bounded         bool
}

// Matcher compiles f.
func (f Filter) Matcher() (*Matcher, error) {
	if !f.Since.IsZero() && !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return nil, errors.New("--since is not before --until, so no record could pass")
	}
	m := &Matcher{filter: f, since: nanoseconds(f.Since), until: nanoseconds(f.Until)}
	for _, where := range f.Where {
		if err := m.addCondition(where); err != nil {
			return nil, err
		}
	}
	for _, expr := range f.Grep {
		pattern, err := regexp.Compile(expr)
		if err != nil {
			return nil, fmt.Errorf("--grep: %w", err)
		}
		m.patterns = append(m.patterns, pattern)
	}
	m.passesAll = m.since == NoTime && m.until == NoTime && f.Level == Debug && len(f.Services)+len(f.Instances)+len(f.Where)+len(f.Grep) == 0
	return m, nil
}

// nanoseconds is UnixNano, held to the range of a Record's Time.
func nanoseconds(t time.Time) int64 {
	if t.IsZero() {
		return NoTime
	}
	return max(int64(t.Sub(time.Unix(0, 0))), NoTime+1)
}

// whereSyntax splits a condition into its key, operator and value.
var whereSyntax = regexp.MustCompile(`(?s)^([^=<>]+?) *(!=|=|<=|>=|<|>)(.*)$`)

func (m *Matcher) addCondition(where string) error {
	parts := whereSyntax.FindStringSubmatch(where)
	if parts == nil || parts[1] == "!" {
		return fmt.Errorf("--where %q is not KEY=VALUE, KEY!=VALUE or a comparison such as KEY>=NUMBER", where)
	}
	path, operator, value := parts[1], parts[2], parts[3]
	if err := ValidateKey(path); err != nil {
		return fmt.Errorf("--where: %w", err)
	}
	i := slices.IndexFunc(m.conditions, func(c condition) bool { return strings.EqualFold(c.path, path) })
	if i < 0 {
		i = len(m.conditions)
		m.conditions = append(m.conditions, condition{path: path, key: NewKey(path), least: math.Inf(-1), most: math.Inf(1)})
	}
	switch c := &m.conditions[i]; operator {
	case "=":
		c.wanted = append(c.wanted, value)
	case "!=":
		c.refused = append(c.refused, value)
	default:
		n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || math.IsNaN(n) {
			return fmt.Errorf("--where %q compares with %q, which is not a number", where, value)
		}
		if c.bound(operator, n); c.least > c.most {
			return fmt.Errorf("--where %q contradicts another condition on %s, so no record could pass", where, path)
		}
	}
	return nil
}

func (c *condition) bound(operator string, n float64) {
	switch c.bounded = true; operator {
	case ">":
		c.least = max(c.least, math.Nextafter(n, math.Inf(1)))
	case ">=":
		c.least = max(c.least, n)
	case "<":
		c.most = min(c.most, math.Nextafter(n, math.Inf(-1)))
	case "<=":
		c.most = min(c.most, n)
	}
}

// Keys returns the keys that the filter's Where conditions name.
func (m *Matcher) Keys() []string {
	var paths []string
	for _, c := range m.conditions {
		paths = append(paths, c.path)
	}
	return paths
}

// Match reports whether r passes the filter.
func (m *Matcher) Match(r *Record) bool { return m.passesAll || m.match(r) }

func (m *Matcher) match(r *Record) bool {
	if r.Level < m.filter.Level || r.Time < m.since {
		return false
	}
	if m.until != NoTime && (r.Time >= m.until || r.Time == NoTime) {
		return false
	}
	if len(m.filter.Services) > 0 && !oneOf(m.filter.Services, r.Service) {
		return false
	}
	if len(m.filter.Instances) > 0 && !oneOf(m.filter.Instances, r.Instance) {
		return false
	}
	for i := range m.conditions {
		if !m.conditions[i].holds(r) {
			return false
		}
	}
	for _, pattern := range m.patterns {
		if !pattern.Match(r.Message) && !pattern.Match(r.Raw) {
			return false
		}
	}
	return true
}

func (c *condition) holds(r *Record) bool {
	value, ok := r.Lookup(c.key)
	if !ok {
		return len(c.wanted) == 0 && !c.bounded
	}
	if c.bounded {
		if n, err := strconv.ParseFloat(string(value), 64); err != nil || !(c.least <= n && n <= c.most) {
			return false
		}
	}
	return (len(c.wanted) == 0 || oneOf(c.wanted, value)) && !oneOf(c.refused, value)
}

func oneOf(options []string, value []byte) bool {
	for _, option := range options {
		if option == string(value) {
			return true
		}
	}
	return false
}
