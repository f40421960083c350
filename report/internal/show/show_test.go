package show_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/severity"
)

type entry struct {
	at                           time.Time
	level, class, message, trace string
}

func second(n int) time.Time { return time.Date(2026, 3, 9, 20, 47, n, 0, time.UTC) }

func writeLog(t *testing.T, dir, name string, entries []entry) string {
	t.Helper()
	var log []byte
	for _, e := range entries {
		log = fmt.Appendf(log, `{"ts":%q,"level":%q,"error_class":%q,"message":%q,"trace_id":%q}`+"\n",
			e.at.Format(time.RFC3339), e.level, e.class, e.message, e.trace)
	}
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, log, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// pick returns the records that q picks from paths. A Signature in q is the
// text of a template, and is replaced by a prefix of that signature's id.
func pick(t *testing.T, opts aggregate.Options, q show.Query, paths ...string) (shown []show.Record, matched int64) {
	t.Helper()
	in := ingest.Open(paths, ingest.OpenOptions{})
	tally, err := aggregate.Scan(t.Context(), in, opts)
	if err != nil {
		t.Fatal(err)
	}
	now, _ := aggregate.Group(tally, nil)
	if q.Signature != "" {
		i := slices.IndexFunc(now.Signatures, func(s *aggregate.Signature) bool { return strings.Contains(s.Template, q.Signature) })
		q.Signature = now.Signatures[i].ID[:6]
	}
	matched, err = show.Read(t.Context(), in, &severity.Findings{Period: now}, opts, q, func(s show.Record) error {
		shown = append(shown, s)
		return nil
	})
	if err := errors.Join(err, in.Close()); err != nil {
		t.Fatal(err)
	}
	return shown, matched
}

func TestShowPicksPagesAndNeighbours(t *testing.T) {
	var entries []entry
	for line := 1; line <= 12; line++ {
		e := entry{at: second(-line), level: "info", message: "served", trace: fmt.Sprint("t", line%5)}
		if line%3 == 0 {
			e.level, e.class, e.message = "error", "Timeout", fmt.Sprintf("order %d failed", line)
		}
		entries = append(entries, e)
	}
	dir := t.TempDir()
	paths := []string{writeLog(t, dir, "a.jsonl", entries), writeLog(t, dir, "b.jsonl", entries[:1])}
	for _, tc := range []struct {
		query   show.Query
		level   ingest.Level
		want    string // line numbers; a neighbour's is in brackets
		matched int64
	}{
		{show.Query{Limit: 2}, 0, "1 2", 13},
		{show.Query{Signature: "failed"}, 0, "3 6 9 12", 4},
		{show.Query{Class: "Timeout", Limit: 2, Offset: 1}, 0, "6 9", 4},
		{show.Query{Class: "Timeout", Limit: 2, Tail: true}, 0, "9 12", 4},
		{show.Query{Class: "Timeout", Limit: 2, Tail: true, Offset: 3}, 0, "3", 4},
		{show.Query{Class: "Timeout", Offset: 9}, 0, "", 4},
		{show.Query{Class: "Time"}, 0, "", 0},
		{show.Query{Limit: 2, Context: 2}, ingest.Error, "[1] [2] 3 [4] [5] 6 [7] [8]", 4},
		{show.Query{Class: "Timeout", Limit: 1, Tail: true, Context: 1}, 0, "[11] 12", 4},
		{show.Query{Trace: "t2"}, 0, "12 7 2", 3},
		{show.Query{Trace: "t2", Limit: 2, Context: 1}, 0, "[11] 12 [6] 7 [8]", 3},
		{show.Query{Trace: "t2", Class: "Timeout"}, 0, "12", 1},
	} {
		shown, matched := pick(t, aggregate.Options{Filter: ingest.Filter{Level: tc.level}}, tc.query, paths...)
		var lines []string
		for _, s := range shown {
			lines = append(lines, fmt.Sprintf(map[bool]string{false: "%d", true: "[%d]"}[s.IsContext], s.Line))
		}
		if got := strings.Join(lines, " "); got != tc.want || matched != tc.matched {
			t.Errorf("%+v: lines %q of %d, want %q of %d", tc.query, got, matched, tc.want, tc.matched)
		}
	}
}

func TestShowRedactsAndClips(t *testing.T) {
	const secret = "opensesame"
	path := writeLog(t, t.TempDir(), "app.jsonl", []entry{{message: "password=" + secret + strings.Repeat(" more", 1000) + " end"}})
	for _, tc := range []struct{ noRedact, full bool }{{false, false}, {false, true}, {true, false}} {
		shown, _ := pick(t, aggregate.Options{NoRedact: tc.noRedact}, show.Query{Full: tc.full}, path)
		for _, text := range []string{shown[0].Message, shown[0].Raw} {
			if strings.Contains(text, secret) != tc.noRedact || strings.Contains(text, " end") != tc.full {
				t.Errorf("%+v: %d bytes: %.60s", tc, len(text), text)
			}
		}
	}
}
