package ingest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// recordCases reads testdata/records.txt: some lines, then what their one record must have.
func recordCases(t testing.TB) (cases []formatCase) {
	text, err := os.ReadFile("../testdata/records.txt")
	if err != nil {
		t.Fatal(err)
	}
	var log string
	for line := range strings.Lines(string(text)) {
		if wants, last := strings.CutPrefix(strings.TrimSpace(line), "=> "); last {
			cases, log = append(cases, formatCase{log: log, want: []string{wants}}), ""
		} else if !strings.HasPrefix(line, "== ") {
			log += line
		}
	}
	return cases
}

func TestRecordFields(t *testing.T) {
	for _, c := range recordCases(t) {
		p := newParser(Options{Now: formatsNow})
		for range 2 { // the second reading takes the fast path
			if got := parseAll(p, c.log, func(r *Record) string { return spellFields(r, c.want[0]) }); !slices.Equal(got, c.want) {
				t.Errorf("%sgot  %q\nwant %q", c.log, got, c.want)
				break
			}
		}
	}
}

// spellFields spells the fields of r that wants names, as "name=value; name=value".
func spellFields(r *Record, wants string) string {
	var all []string
	for want := range strings.SplitSeq(wants, "; ") {
		name, _, _ := strings.Cut(want, "=")
		value, _ := r.Lookup(NewKey(":" + name))
		switch name {
		case "time":
			value = time.Unix(0, r.Time).UTC().AppendFormat(nil, "15:04:05.999999")
		case "level":
			value = []byte(r.Level.String())
		case "start":
			value = fmt.Append(nil, r.StampedAtStart)
		case "cause":
			value = []byte(NewDescriber(Options{}).Describe(r.Raw).Cause)
		case "frame":
			value = []byte(NewDescriber(Options{}).Describe(r.Raw).Frame)
		}
		all = append(all, name+"="+string(value))
	}
	return strings.Join(all, "; ")
}

func TestDescriberKeepsNoStackOfAnEarlierRecord(t *testing.T) {
	d := NewDescriber(Options{})
	if d.Describe([]byte("ERROR failed\njava.io.IOException: full\n\tat a.B.c(B.java:1)")).Stack == "" {
		t.Fatal("the first record has no stack")
	}
	if got := d.Describe([]byte("Mar 10, 2026 2:26:17 AM com.example.Server handle\nWARNING: slow")); got.Message != "slow" || got.Stack != "" || got.Frame != "" {
		t.Errorf("got %+v", got)
	}
}

func TestPathNamesWhatTheRecordDoesNot(t *testing.T) {
	for _, c := range []struct{ line, service, instance, want string }{
		{`{"msg":"m","pid":1,"hostname":"box","name":"api"}`, "api", "api-2", "api api-2 box"},
		{`{"msg":"m","pid":1,"hostname":"box","name":"api"}`, "all", "all", "api box box"},
		{`{"msg":"m","pid":1,"hostname":"box","name":"api"}`, "", "", "api box box"},
		{`{"msg":"m","pid":1,"name":"cart-server"}`, "cart", "cart", "cart cart "},
		{`{"msg":"m","service":"cart-server","pod":"cart-0"}`, "cart", "cart-1", "cart-server cart-0 "},
		{`{"message":"m","levelname":"INFO","name":"werkzeug"}`, "shop", "shop", "shop shop "},
		{`{"message":"m","levelname":"INFO","name":"shop"}`, "", "", "shop  "},
		{`INFO:urllib3:retrying`, "worker", "worker", "worker worker "},
	} {
		got := parseAll(newParser(Options{}), c.line+"\n", func(r *Record) string {
			r.name([]byte(c.service), []byte(c.instance))
			return fmt.Sprintf("%s %s %s", r.Service, r.Instance, r.Node)
		})
		if got[0] != c.want {
			t.Errorf("%s in the file of %q, %q: got %q, want %q", c.line, c.service, c.instance, got[0], c.want)
		}
	}
}

func TestFirstPathPresentWins(t *testing.T) {
	fields := map[string][]string{"instance": {"worker", "slot"}}
	for line, want := range map[string]string{
		`{"msg":"m","slot":"s","worker":"w","pod":"p"}`:             "w",
		`{"msg":"m","slot":"s","worker":""}`:                        "s",
		`{"msg":"m","pod":"p"}`:                                     "p",
		`{"log":"{\"msg\":\"m\",\"worker\":\"w\"}","slot":"s"}`:     "w",
		`{"log":"{\"msg\":\"m\",\"slot\":\"s\"}","worker":"w"}`:     "w",
		`{"log":"{\"msg\":\"m\",\"slot\":\"s\"}","pod_name":"p-0"}`: "s",
	} {
		if got := parseAll(newParser(Options{Fields: fields}), line+"\n", func(r *Record) string { return string(r.Instance) }); got[0] != want {
			t.Errorf("%s: got %q, want %q", line, got[0], want)
		}
	}
}

func TestWhereCompares(t *testing.T) {
	const log = `{"msg":"a","status":200,"retries":3,"pod":"x-0"}
{"msg":"b","status":503,"retries":"4","took":"1.5s","pod":"x-1"}
{"msg":"c","retries":"many","note":"a>b"}
`
	for _, c := range []struct {
		filter Filter
		want   string
	}{
		{Filter{Where: []string{":status>=500"}}, "b"},
		{Filter{Where: []string{":STATUS<500"}}, "a"},
		{Filter{Where: []string{":status!=200"}}, "bc"},
		{Filter{Where: []string{"retries>3"}}, "b"},
		{Filter{Where: []string{"retries >= 3", "retries<=3"}}, "a"},
		{Filter{Where: []string{":duration>1499.5"}}, "b"},
		{Filter{Where: []string{"note=a>b"}}, "c"},
		{Filter{Instances: []string{"x-1", "y"}}, "b"},
	} {
		m, err := c.filter.Matcher()
		if err != nil {
			t.Fatal(err)
		}
		got := parseAll(newParser(Options{}), log, func(r *Record) string {
			if m.Match(r) {
				return string(r.Message)
			}
			return ""
		})
		if strings.Join(got, "") != c.want {
			t.Errorf("%+v: got %q, want %q", c.filter, got, c.want)
		}
	}
	for _, where := range [][]string{{"retries>many"}, {":stauts=500"}, {"n>3", "n<=3"}, {">3"}} {
		if (Filter{Where: where}).Validate() == nil {
			t.Errorf("%q was accepted", where)
		}
	}
}
