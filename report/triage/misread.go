package triage

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

const (
	// maxExample is the longest record kept to suggest a --field flag from.
	maxExample = 64 << 10
	// Among other logs, one of so few lines of text and no error is only a header, as an empty slow-query log is.
	headerLines = 5
)

// misreadings are indications that a scan misunderstood its input or its options:
// a file with no times or no messages, and a key that no record has.
type misreadings struct {
	files   map[string]*fileRoles
	file    *fileRoles // that of the last record
	unseen  []unseenKey
	anyTime *ingest.Matcher // the filter without its times
}

type fileRoles struct {
	file                string
	hasTime, hasMessage bool
	records, objects    int  // all, and those in JSON; whole only while a role is missing
	hasError            bool // that passes the filter but for its times; looked for only while it has no time
	// example is the earliest JSON record seen while one of the two was missing.
	example     []byte
	exampleLine int64
}

type unseenKey struct {
	flag, path string
	key        *ingest.Key
}

func newMisreadings(opts *aggregate.Options) *misreadings {
	m := &misreadings{files: map[string]*fileRoles{}}
	anyTime := opts.Filter
	anyTime.Since, anyTime.Until = time.Time{}, time.Time{}
	m.anyTime = compiled(anyTime)
	add := func(flag, path string) { m.unseen = append(m.unseen, unseenKey{flag, path, ingest.NewKey(path)}) }
	for _, path := range compiled(opts.Filter).Keys() {
		add("--where", path)
	}
	if opts.By != "" {
		add("--by", opts.By)
	}
	for _, role := range slices.Sorted(maps.Keys(opts.Read.Fields)) {
		for _, path := range opts.Read.Fields[role] {
			add("--field "+role, path)
		}
	}
	return m
}

func (m *misreadings) see(r *ingest.Record) {
	f := m.file
	if f == nil || f.file != r.File || !f.hasTime || !f.hasMessage || len(m.unseen) > 0 {
		m.inspect(r)
	}
}

func (m *misreadings) inspect(r *ingest.Record) {
	if m.file == nil || m.file.file != r.File {
		if m.files[r.File] == nil {
			m.files[r.File] = &fileRoles{file: r.File}
		}
		m.file = m.files[r.File]
	}
	f := m.file
	// A banner above JSON records does not show that their messages were found.
	f.hasMessage = f.hasMessage || len(r.Message) > 0 && !r.Text
	f.hasTime = f.hasTime || r.Time != ingest.NoTime
	f.records++
	if !r.Text {
		f.objects++
	}
	f.hasError = f.hasError || !f.hasTime && r.Level >= ingest.Error && m.anyTime.Match(r)
	if (!f.hasTime || !f.hasMessage) && !r.Text && len(r.Raw) <= maxExample {
		f.offerExample(r.Raw, r.Line)
	}
	m.unseen = slices.DeleteFunc(m.unseen, func(k unseenKey) bool {
		_, found := r.Lookup(k.key)
		return found
	})
}

func (f *fileRoles) offerExample(raw []byte, line int64) {
	if raw != nil && (f.example == nil || line < f.exampleLine) {
		f.example, f.exampleLine = bytes.Clone(raw), line
	}
}

func (m *misreadings) merge(src *misreadings) {
	for name, g := range src.files {
		f := m.files[name]
		if f == nil {
			m.files[name] = g
			continue
		}
		f.hasTime, f.hasMessage = f.hasTime || g.hasTime, f.hasMessage || g.hasMessage
		f.hasError, f.records, f.objects = f.hasError || g.hasError, f.records+g.records, f.objects+g.objects
		f.offerExample(g.example, g.exampleLine)
	}
	m.unseen = slices.DeleteFunc(m.unseen, func(k unseenKey) bool {
		return !slices.ContainsFunc(src.unseen, func(l unseenKey) bool { return k.path == l.path })
	})
}

// untimedWithErrors returns the files that have errors and no times.
func (m *misreadings) untimedWithErrors() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.files)), func(name string) bool { return m.files[name].hasTime || !m.files[name].hasError })
}

func (m *misreadings) warnings(reader *ingest.Describer) []Warning {
	if len(m.files) == 0 {
		return nil
	}
	var untimed, mute []*fileRoles
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		f := m.files[name]
		if !f.hasTime && (f.hasError || f.objects > 0 || f.records > headerLines || len(m.files) == 1) {
			untimed = append(untimed, f)
		}
		if !f.hasMessage && f.example != nil && 2*f.objects >= f.records { // else it is a text log that quotes some JSON
			mute = append(mute, f)
		}
	}
	var warnings []Warning
	if len(untimed) > 0 {
		warnings = append(warnings, missingRole("time", untimed, reader, timeLikeness))
	}
	if len(mute) > 0 {
		warnings = append(warnings, missingRole("message", mute, reader, messageLikeness))
	}
	for _, k := range m.unseen {
		warnings = append(warnings, Warning{Text: fmt.Sprintf("%s: no record has the key %q", k.flag, k.path)})
	}
	return warnings
}

// missingRole words the warning for files in which no key took role, and
// suggests the key whose value is most like what that role holds.
func missingRole(role string, files []*fileRoles, reader *ingest.Describer, likeness func(string) int) Warning {
	where := andMore(files[0].file, len(files)-1)
	if files[0].example == nil {
		return Warning{Text: "no " + role + " found in " + where, Hint: "if its lines are key=value pairs, name the key with --field " + role + "=KEY"}
	}
	// Only a key that is safe to paste into a shell is suggested.
	plainKey := regexp.MustCompile(`^[\w@.-]{1,60}$`)
	key, best := "KEY", 0
	for _, f := range reader.Describe(files[0].example).Fields {
		if score := likeness(f.Value); score > best && plainKey.MatchString(f.Key) {
			key, best = f.Key, score
		}
	}
	return Warning{Text: "no " + role + " field in " + where, Hint: "try --field " + role + "=" + key}
}

func timeLikeness(value string) int {
	// A time of day, or an epoch time between 2001 and 2033 in any unit.
	return len(regexp.MustCompile(`\d\d:\d\d:\d\d|^1\d{9}(\d{3})*(\.\d+)?$`).FindString(value))
}

func messageLikeness(value string) int {
	if timeLikeness(value) > 0 {
		return 0
	}
	return strings.Count(value, " ")
}
