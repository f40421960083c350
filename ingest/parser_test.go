package ingest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var formatsNow = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

// A formatCase is one case of testdata/formats.
type formatCase struct {
	name, log string
	want      []string
}

func formatCases(t testing.TB) []formatCase {
	files, _ := filepath.Glob("../testdata/formats/*.txt")
	var cases []formatCase
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if name, ok := strings.CutPrefix(line, "== "); ok {
				cases = append(cases, formatCase{name: strings.TrimSpace(name)})
			} else if want, ok := strings.CutPrefix(line, "=> "); ok {
				cases[len(cases)-1].want = append(cases[len(cases)-1].want, strings.TrimSpace(want))
			} else {
				cases[len(cases)-1].log += line
			}
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

// roleLine spells a record as the cases do.
func roleLine(r *Record) string {
	var when string
	if r.Time != NoTime {
		when = strings.TrimPrefix(time.Unix(0, r.Time).UTC().Format("2006-01-02 15:04:05.999999999"), "2026-03-01 ")
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%s | %s | %s | %s | %s", when, r.Level, r.Service, r.Class, r.Message)), " ")
}

func parseAll(p *parser, log string, spell func(*Record) string) (all []string) {
	p.reset(padded([]byte(log)), 1)
	for r := p.next(); r != nil; r = p.next() {
		all = append(all, spell(r))
	}
	return all
}

func TestFormats(t *testing.T) {
	for _, c := range formatCases(t) {
		t.Run(c.name, func(t *testing.T) {
			p := newParser(Options{Now: formatsNow})
			for _, log := range []string{c.log, c.log, "\ufeff" + strings.ReplaceAll(c.log, "\n", "\r\n"), "\x00\x00" + c.log} {
				if got := parseAll(p, log, roleLine); !slices.Equal(got, c.want) {
					t.Fatalf("%q\ngot  %q\nwant %q", log, got, c.want)
				}
			}
		})
	}
}

func TestLinesThatAreNoRecords(t *testing.T) {
	deep := `{"a":` + strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + "}"
	lines := []string{`{"msg":"a"}`, "", `{"msg":"a"`, " \t", `{"msg":"a"} x`, `{"msg":01}`, deep, "{not json", `{"events":[]}`, `{"msg":"a"}`}
	p := newParser(Options{})
	got := parseAll(p, strings.Join(lines, "\n")+"\n", func(r *Record) string { return fmt.Sprint(r.Line) })
	counts := p.lines.Counts
	if !slices.Equal(got, []string{"1", "10"}) || counts.Blank != 3 || counts.Fast == 0 || !slices.Equal(counts.MalformedAt, []int64{3, 5, 6, 7, 8}) {
		t.Errorf("records at %v, counts %+v", got, counts)
	}
}

func TestRolesSurviveHugeRecords(t *testing.T) {
	var wide strings.Builder
	for i := range 4000 { // a record's first 4,096 values can have roles
		fmt.Fprintf(&wide, `"k%d":%d,`, i, i)
	}
	for name, member := range map[string]string{
		"wide":       `"dump":{` + strings.Repeat(wide.String(), 5) + `"z":0},`,
		"wide, flat": wide.String(),
		"deep":       `"dump":` + strings.Repeat(`{"a":`, 1000) + "1" + strings.Repeat("}", 1000) + ",",
		"long key":   `"` + strings.Repeat("k", 1<<20) + `":1,`,
	} {
		line := `{"level":"warn",` + member + `"msg":"last"}` + "\n"
		if got := parseAll(newParser(Options{}), line+line, roleLine); !slices.Equal(got, slices.Repeat([]string{"| warn | | | last"}, 2)) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestTracesInAMessageReadTheSameAtAnyLength(t *testing.T) {
	for _, c := range []struct{ head, frame, tail, want string }{
		{"failed\njava.io.IOException: closed", "\r\n\tat a.B.c(B.java:1)", "\nCaused by: a.GoneException", "| error | | IOException | failed: closed; caused by GoneException"},
		{"failed\nTraceback (most recent call last):", "\n  File \"C:\\new.py\", line 1, in f\n    g()", "\nKeyError: 'a'", "| error | | KeyError | failed: 'a'"},
		{"panic: boom\n\ngoroutine 1 [running]:", "\nmain.f()\n\t/a.go:1", "", "| error | | panic | panic: boom"},
	} {
		for frames := 1; frames < 120; frames++ {
			line := fmt.Sprintf("{\"msg\":%q}\n", c.head+strings.Repeat(c.frame, frames)+c.tail)
			if got := parseAll(newParser(Options{}), line, roleLine); got[0] != c.want {
				t.Fatalf("%d frames: got %q, want %q", frames, got[0], c.want)
			}
		}
	}
	words := "a table" + strings.Repeat("\n  with a row", 200)
	if got := NewDescriber(Options{}).Describe(fmt.Appendf(nil, `{"msg":%q}`, words)).Message; got != words {
		t.Errorf("a long message that is no trace became %q", got)
	}
}

func TestFieldOverrides(t *testing.T) {
	const (
		own     = `{"time":"2026-03-01T01:00:00Z","At":{"Utc":1772366400},"sv":50,"service":"a","who":"b","k":"Boom","msg":"m","say":"s","why":{"type":"Gone","message":"w"}}`
		wrapped = `{"log":"{\"service\":\"a\",\"msg\":\"m\",\"say\":\"s\"}","kubernetes":{"namespace_name":"n"}}`
	)
	for _, c := range []struct {
		line   string
		fields map[string][]string
		want   string
	}{
		{own, map[string][]string{"time": {"at.utc"}, "level": {"sv"}, "service": {"who"}, "class": {"k"}, "message": {"say"}}, "12:00:00 | error | b | Boom | s"},
		{own, map[string][]string{"error": {"why"}, "service": {"absent"}}, "01:00:00 | error | a | Gone | m: w"},
		{own, map[string][]string{"error": {"say"}}, "01:00:00 | error | a | | m: s"},
		{wrapped, map[string][]string{"service": {"namespace_name"}, "message": {"say"}}, "| info | n | | s"},
		{"who=b say=s", map[string][]string{"service": {"who"}, "message": {"say"}}, "| info | b | | s"},
	} {
		if got := parseAll(newParser(Options{Fields: c.fields}), c.line+"\n", roleLine); len(got) != 1 || got[0] != c.want {
			t.Errorf("%v: got %q, want %q", c.fields, got, c.want)
		}
	}
}

func TestTraceIDs(t *testing.T) {
	const id = "4bf92f3577b34da6a3ce929d0e0e4736"
	for member, want := range map[string]string{
		`"trace":{"id":"` + id + `"}`:                                   id,
		`"traceparent":"00-` + id + `-00f067aa0ba902b7-01"`:             id,
		`"trace":"projects/p/traces/` + id + `"`:                        id,
		`"traceId":"00000000000000000000000000000000","request_id":"7"`: "7",
		`"trace":"Error: x\n at y"`:                                     "",
		`"trace_id":"-"`:                                                "",
	} {
		got := parseAll(newParser(Options{}), `{"msg":"m",`+member+"}\n", func(r *Record) string { return string(r.Trace) })
		if got[0] != want {
			t.Errorf("%s: got %q", member, got[0])
		}
	}
}

func TestLookup(t *testing.T) {
	for _, c := range []struct{ line, key, want string }{
		{`{"req":{"Tenant":"t\u00e9"}}`, "tenant", "té"},
		{`{"req":{"tenant":"a"},"tenant":"b"}`, "tenant", "b"},
		{`{"req.user":{"id":7}}`, "REQ.user.id", "7"},
		{`{"subtenant":"a"}`, "tenant", "none"},
		{`{"tenant":null}`, "tenant", "none"},
		{`{"tenant":""}`, "tenant", ""},
		{`{"log":"{\"ok\":true}","stream":"stderr"}`, "ok", "true"},
		{`{"log":"{\"ok\":true}","stream":"stderr"}`, "stream", "stderr"},
		{`{"Body":"b","Attributes":[{"Key":"n","Value":{"Type":"Int64","Value":3}}]}`, "n", "3"},
		{`level=info msg=m tenant="a b"`, "tenant", "a b"},
		{`[pod/shop-0/web] ready`, "pod", "shop-0"},
	} {
		got := parseAll(newParser(Options{}), c.line+"\n"+c.line+"\n", func(r *Record) string {
			if value, ok := r.Lookup(NewKey(c.key)); ok {
				return string(value)
			}
			return "none"
		})
		if !slices.Equal(got, []string{c.want, c.want}) {
			t.Errorf("%s in %s: got %q, want %q", c.key, c.line, got, c.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	d := NewDescriber(Options{})
	for raw, want := range map[string]Details{
		`{"ts":1772366400,"level":"error","service":"s","msg":"m","err":"e","trace_id":"abcdef","status":504,"a":{"b":"c"},"duration_ms":5,"n":null}`: {
			Message: "m: e", Fields: []Field{{"status", "504"}, {"a.b", "c"}}, Duration: 5, Status: 504, Cause: "e"},
		`{"log":"{\"msg\":\"m\",\"took\":\"1.5s\"}\n","pod":"shop-0"}`: {Message: "m", Fields: []Field{{"pod", "shop-0"}}, Duration: 1500, Instance: "shop-0"},
		`{"request":"GET /a HTTP/1.1","status":"200","request_time":"0.014"}`: {
			Message: "GET /a 200", Fields: []Field{{"request", "GET /a HTTP/1.1"}, {"status", "200"}}, Duration: 14, Route: "GET /a", Status: 200},
		`{"msg":"m","caller":"a.go:1","duration":0.25}`: {Message: "m", Fields: []Field{{"caller", "a.go:1"}}, Duration: 250},
		`{"msg":"m","duration":250000000}`:              {Message: "m", Duration: 250},
		"ValueError: bad\n  at f":                       {Message: "bad", Duration: -1, Cause: "ValueError: bad", Stack: "ValueError: bad\n  at f"},
		`{"broken`:                                      {Duration: -1},
	} {
		if got := d.Describe([]byte(raw)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", raw, got, want)
		}
	}
}

func TestExplainNamesTheKeyThatWon(t *testing.T) {
	p := newParser(Options{Explain: true})
	parseAll(p, `{"log":"{\"ts\":1772366400,\"msg\":\"m\",\"took\":3}","time":"2026-03-01T12:00:00Z"}`+"\nWARN slow\n", roleLine)
	got := p.roles()
	slices.SortFunc(got, func(a, b RoleUse) int { return strings.Compare(a.Role+a.Key, b.Role+b.Key) })
	want := []RoleUse{{"duration", "took", 1}, {"level", "(text)", 1}, {"message", "(text)", 1}, {"message", "msg", 1}, {"time", "ts", 1}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestFastPathTakesEveryLineAndAllocatesNothing(t *testing.T) {
	logs := map[string][]byte{"plain": generated(t, false, 2000), "interleaved": generated(t, true, 2000)}
	for _, name := range []string{"docker-json-file.jsonl", "docker-compose.log", "caddy.jsonl", "nginx-access.jsonl", "python-structlog.jsonl"} {
		log, err := os.ReadFile("../testdata/dialects/" + name)
		if err != nil {
			t.Fatal(err)
		}
		logs[name] = padded(log)
	}
	key := NewKey("tenant")
	for name, log := range logs {
		p := newParser(Options{})
		allocations := testing.AllocsPerRun(3, func() {
			p.reset(log, 1)
			for r := p.next(); r != nil; r = p.next() {
				r.Lookup(key)
			}
		})
		if lines := int64(bytes.Count(log, []byte("\n"))); allocations > 0 || p.lines.Counts.Fast != lines {
			t.Errorf("%s: %v allocations; %d of %d lines on the fast path", name, allocations, p.lines.Counts.Fast, lines)
		}
	}
}
