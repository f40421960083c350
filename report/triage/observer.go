package triage

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// maxExample is the longest record kept to suggest a --field flag from.
const maxExample = 64 << 10

// A watch looks for signs that a scan misunderstood its input or its options:
// a file with no times or no messages, and a key that no record has.
type watch struct {
	files  map[string]*watchedFile
	file   *watchedFile // that of the last record
	unseen []watchedKey
}

type watchedFile struct {
	file                string
	hasTime, hasMessage bool
	// example is the earliest JSON record seen while one of the two was missing.
	example     []byte
	exampleLine int64
}

type watchedKey struct {
	flag, path string
	key        *ingest.Key
}

func newWatch(opts *aggregate.Options, match *ingest.Matcher) watch {
	w := watch{files: map[string]*watchedFile{}}
	add := func(flag, path string) { w.unseen = append(w.unseen, watchedKey{flag, path, ingest.NewKey(path)}) }
	for _, path := range match.Keys() {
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
	return w
}

func (w *watch) see(r *ingest.Record, _ bool) {
	f := w.file
	if f == nil || f.file != r.File || !f.hasTime || !f.hasMessage || len(w.unseen) > 0 {
		w.inspect(r)
	}
}

func (w *watch) inspect(r *ingest.Record) {
	if w.file == nil || w.file.file != r.File {
		if w.files[r.File] == nil {
			w.files[r.File] = &watchedFile{file: r.File}
		}
		w.file = w.files[r.File]
	}
	f := w.file
	// A banner above JSON records does not show that their messages were found.
	f.hasMessage = f.hasMessage || len(r.Message) > 0 && !r.Text
	f.hasTime = f.hasTime || r.Time != ingest.NoTime
	if (!f.hasTime || !f.hasMessage) && !r.Text && len(r.Raw) <= maxExample {
		f.offerExample(r.Raw, r.Line)
	}
	w.unseen = slices.DeleteFunc(w.unseen, func(k watchedKey) bool {
		_, found := r.Lookup(k.key)
		return found
	})
}

func (f *watchedFile) offerExample(raw []byte, line int64) {
	if raw != nil && (f.example == nil || line < f.exampleLine) {
		f.example, f.exampleLine = bytes.Clone(raw), line
	}
}

func (w *watch) merge(src *watch) {
	for name, g := range src.files {
		f := w.files[name]
		if f == nil {
			w.files[name] = g
			continue
		}
		f.hasTime, f.hasMessage = f.hasTime || g.hasTime, f.hasMessage || g.hasMessage
		f.offerExample(g.example, g.exampleLine)
	}
	w.unseen = slices.DeleteFunc(w.unseen, func(k watchedKey) bool {
		return !slices.ContainsFunc(src.unseen, func(l watchedKey) bool { return k.path == l.path })
	})
}

func (w *watch) warnings(reader *ingest.Describer) []string {
	if len(w.files) == 0 {
		return nil
	}
	var untimed, mute []*watchedFile
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		f := w.files[name]
		if !f.hasTime {
			untimed = append(untimed, f)
		}
		if !f.hasMessage && f.example != nil {
			mute = append(mute, f)
		}
	}
	var warnings []string
	if len(untimed) > 0 {
		warnings = append(warnings, missingRole("time", untimed, reader, timeLikeness))
	}
	if len(mute) > 0 {
		warnings = append(warnings, missingRole("message", mute, reader, messageLikeness))
	}
	for _, k := range w.unseen {
		warnings = append(warnings, fmt.Sprintf("%s: no record has the key %q", k.flag, k.path))
	}
	return warnings
}

// missingRole words the warning for files in which no key took role, and
// suggests the key whose value is most like what that role holds.
func missingRole(role string, files []*watchedFile, reader *ingest.Describer, likeness func(string) int) string {
	where := redact.Printable(files[0].file)
	if len(files) > 1 {
		where += fmt.Sprintf(" and %d more", len(files)-1)
	}
	if files[0].example == nil {
		return fmt.Sprintf("no %s found in %s\nhint: if its lines are key=value pairs, name the key with --field %[1]s=KEY", role, where)
	}
	// Only a key that is safe to paste into a shell is suggested.
	plainKey := regexp.MustCompile(`^[\w@.-]{1,60}$`)
	key, best := "KEY", 0
	for _, f := range reader.Describe(files[0].example).Fields {
		if score := likeness(f.Value); score > best && plainKey.MatchString(f.Key) {
			key, best = f.Key, score
		}
	}
	return fmt.Sprintf("no %s field in %s\nhint: try --field %[1]s=%[3]s", role, where, key)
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
