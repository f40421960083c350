package verify_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/verify"
)

func TestOurSummariesPass(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	text := l.summary(t, report.Options{})
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(text), "", "  "); err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{
		text, l.summary(t, report.Options{All: true}), l.summary(t, report.Options{Budget: 3500}),
		"\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n"),
		"logtriage: 2 malformed lines\n" + text, "```json\n" + text + "```\n",
	} {
		if v := l.check(t, saved); !v.Approved() || v.Completeness != 1 {
			t.Errorf("%s\n%+v", saved, v)
		}
	}
}

func TestSpoiledSummaries(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	text, cache := l.summary(t, report.Options{}), l.id("cache")
	for _, c := range []struct {
		old, with string
		want      []string
	}{
		{`"CardDeclined":120`, `"CardDeclined":12`, []string{"wrong count for class CardDeclined: the logs have 120, not 12"}},
		{`"DiskFull":1`, `"DiskEmpty":1`, []string{"missing class DiskFull: the logs have 1", "invented class DiskEmpty: the logs have 0, not 1"}},
		{`"records":1466`, `"records":1465`, []string{"wrong count for records: the logs have 1466, not 1465"}},
		{`"info":50`, `"warn":50`, []string{"level info: the logs have 50, not 0", "level warn: the logs have 0, not 50"}},
		{`"ledger":{`, `"books":{`, []string{"invented service books", "missing service ledger"}},
		{`"records":57,"errors":7`, `"records":57,"errors":8`, []string{"errors of service gateway: the logs have 7, not 8"}},
		{`"count":41`, `"count":4`, []string{"(" + cause + "): the logs have 41, not 4"}},
		{`"cache":13`, `"ledger":13`, []string{"in service ledger: the logs have 0, not 13"}},
		{"is unreachable", "is fine", []string{"wrong template for signature " + cache}},
		{cache, "0123456789ab", []string{"invented signature 0123456789ab", "missing signature " + cache}},
		{`"kind":"errors","signature":"` + l.id("bad"), `"kind":"errors","signature":"0123456789ab`, []string{"a cause or event cites it"}},
		{`"line":1426`, `"line":9999`, []string{"app.jsonl:9999: the file has 1466 lines"}},
		{`"signatures":0,"records":0`, `"signatures":0,"records":5`, []string{"omitted records: the logs have 0, not 5"}},
	} {
		spoiled := strings.ReplaceAll(text, c.old, c.with)
		expect(t, c.with, l.check(t, spoiled), c.want...)
	}
}

func TestSummaryOfAnotherLog(t *testing.T) {
	log := usualLog()
	firstLine := log[:bytes.IndexByte(log, '\n')+1]
	before, after := scan(t, log, aggregate.Options{}), scan(t, append(log, firstLine...), aggregate.Options{})
	for _, c := range []struct {
		summary, now logs
		want         string
	}{
		{before, after, "the log has grown since the summary: it has 1467 lines now, and had 1466"},
		{after, before, "the log is shorter than the one summarised"},
	} {
		if v := c.now.check(t, c.summary.summary(t, report.Options{})); v.Approved() || !strings.HasPrefix(v.Reasons[0], c.want) {
			t.Errorf("got %s\nwant first: %s", v, c.want)
		}
	}
}

func TestSummaryCutByItsBudget(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for budget := 700; budget < 2000; budget += 10 {
		var out strings.Builder
		if report.Write(&out, l.findings, report.JSON, report.Options{Budget: budget}) != nil {
			continue
		}
		v := l.check(t, out.String())
		if complete := strings.Contains(out.String(), `"complete":true`); complete != v.Approved() || !complete && !strings.Contains(v.String(), "--budget") {
			t.Errorf("%s%s", &out, v)
		}
	}
}

func TestSummaryCarriesItsOptions(t *testing.T) {
	opts := aggregate.Options{Filter: ingest.Filter{Services: []string{"checkout"}}}
	l := scan(t, usualLog(), opts)
	r, err := verify.Read(strings.NewReader(l.summary(t, report.Options{Flags: report.FlagsOf(opts, nil)})))
	if err != nil {
		t.Fatal(err)
	}
	if flags, ok := r.Flags(); !ok || fmt.Sprint(flags.Service) != "[checkout]" {
		t.Errorf("flags %+v, %v", flags, ok)
	}
	expect(t, "a filtered summary", l.Check(r))
	expect(t, "filtered prose", l.CheckProse("PaymentTimeout: 1234\nCardDeclined: 120"))
}

func TestReadRefusesWhatIsNoReport(t *testing.T) {
	for _, c := range []struct {
		text, want string
		notReport  bool
	}{
		{string(usualLog()), "no logtriage summary", true},
		{`{"a":1}`, "without the schema", true},
		{`{"schema":"logtriage.packet/1"}`, "logtriage.packet/1", true},
		{strings.Repeat("word ", 1<<19), "over 2 MiB", true},
		{`{"schema":"logtriage.summary/1","classes":{"A":1`, "cut short", false},
		{`{"schema":"logtriage.summary/1","classes":{"A":"many"}}`, "wrong type", false},
	} {
		_, err := verify.Read(strings.NewReader(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, verify.ErrNotReport) != c.notReport {
			t.Errorf("%.60s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestVerdictAsJSON(t *testing.T) {
	var out strings.Builder
	err := errors.Join(verify.Verdict{Completeness: 1}.WriteJSON(&out), verify.Verdict{Reasons: []string{"no <id>"}, Completeness: 0.5, Unchecked: []string{"3 hosts"}}.WriteJSON(&out))
	want := `{"verdict":"approved","completeness":1,"reasons":[],"unchecked":[]}` + "\n" + `{"verdict":"rejected","completeness":0.5,"reasons":["no <id>"],"unchecked":["3 hosts"]}` + "\n"
	if err != nil || out.String() != want {
		t.Errorf("got %s, %v", &out, err)
	}
}

func TestSecondReadCanDisagree(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	counts, err := verify.SecondRead(t.Context(), l.in, aggregate.Options{Read: ingest.Options{Workers: 3, ChunkSize: 4096}})
	if err != nil {
		t.Fatal(err)
	}
	p := l.findings.Period
	expect(t, "a true scan", verify.Verdict{Reasons: counts.Check(p)})
	l.findings.Causes[0].Signature.Count--
	expect(t, "a scan that lost a record", verify.Verdict{Reasons: counts.Check(p)}, "class "+cause+": the logs have 41, not 40", "level error")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := verify.SecondRead(ctx, l.in, aggregate.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled second read: %v", err)
	}
}

// A tally redacts names and folds a flood of them; the second read must come to the same.
func TestSecondReadAgreesOnAwkwardNames(t *testing.T) {
	var log bytes.Buffer
	for i := range aggregate.MaxClasses + 500 {
		fmt.Fprintf(&log, `{"level":"error","service":"s%d","error_class":"E%d","message":"failed"}`+"\n", i%7, i)
	}
	for _, name := range []string{`bob@example.com`, `eve@example.com`, `\u001b[31mRed`, `\u001b[0m`, strings.Repeat("Long", 500)} {
		fmt.Fprintf(&log, `{"level":"error","service":"%s","error_class":"%[1]s","message":"failed"}`+"\n", name)
	}
	l := scan(t, log.Bytes(), aggregate.Options{})
	expect(t, "a flood", verify.Verdict{Reasons: l.Counts().Check(l.findings.Period)})
}
