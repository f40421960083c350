package triage_test

import (
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/triage"
)

// said runs a session on log, and returns its error or else its warnings.
func said(t *testing.T, c triage.Config, log string) string {
	t.Helper()
	c.Inputs, c.Stdin = []string{"-"}, strings.NewReader(log)
	session, err := triage.New(c)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	var warnings []triage.Warning
	if err := session.Run(t.Context()); err != nil {
		warnings = append(warnings, triage.WarningOf(err))
	} else {
		warnings = session.Warnings()
	}
	var text string
	for _, w := range warnings {
		text += w.Text + "\n" + w.Hint + "\n"
	}
	return text
}

func TestWarnings(t *testing.T) {
	const good = `{"ts":"2026-03-09T20:47:03Z","service":"api","message":"hello","tenant":"a","api_key":"opensesame"}`
	for _, tc := range []struct {
		log   string
		flags report.Flags
		want  string
	}{
		{good, report.Flags{By: "tenant"}, ""},
		{good, report.Flags{Level: "error"}, ""},
		{"", report.Flags{By: "tenant"}, "the input has no record"},
		{`{"born":"2026-03-09T20:47:03Z","message":"hello"}`, report.Flags{}, "try --field time=born"},
		{"banner\n" + `{"ts":"2026-03-09T20:47:03Z","said":"disk is full"}`, report.Flags{}, "try --field message=said"},
		{`{"ts":"2026-03-09T20:47:03Z","x; rm":"disk is full"}`, report.Flags{}, "try --field message=KEY"},
		{"2026-03-09T20:47:03Z start\n" + `{"results":[5]}` + "\n2026-03-09T20:47:04Z done\n", report.Flags{}, ""},
		{good, report.Flags{By: "tenent"}, `--by: no record has the key "tenent"`},
		{good, report.Flags{Where: []string{"zone!=a"}}, `--where: no record has the key "zone"`},
		{good, report.Flags{Field: []string{"service=app"}}, `--field service: no record has the key "app"`},
		{good, report.Flags{Service: []string{"api", "wbe"}}, "from the service wbe"},
		{good, report.Flags{Where: []string{"tenant=b"}}, "values of tenant: a"},
		{good, report.Flags{Where: []string{"api_key=b"}}, "values of api_key: [REDACTED]"},
	} {
		if got := said(t, triage.Config{Flags: tc.flags}, tc.log); !strings.Contains(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s %+v: got %q, want %q", tc.log, tc.flags, got, tc.want)
		}
	}
}

func TestATimeFromNowNeedsTheZoneOfALogThatNamesNone(t *testing.T) {
	west := time.Date(2026, 3, 9, 18, 5, 0, 0, time.FixedZone("", -7*60*60))
	const zoneless, zoned = "2026-03-09 18:00:00 FATAL db down\n", "2026-03-09T18:00:00-07:00 FATAL db down\n"
	for _, tc := range []struct {
		log     string
		flags   report.Flags
		now     time.Time
		refused bool
	}{
		{zoneless, report.Flags{Since: "10m"}, west, true},
		{zoneless, report.Flags{Until: "10m"}, west, true},
		{zoneless, report.Flags{Since: "01:00"}, west, true}, // in UTC that was 5 minutes ago
		{`{"time":"2026-03-09 18:00:00","msg":"db down"}`, report.Flags{Since: "10m"}, west, true},
		{strings.Repeat(zoned, 1100) + zoneless, report.Flags{Since: "10m"}, west, true},
		{zoneless, report.Flags{Since: "17:30"}, west, false},
		{zoneless, report.Flags{Since: "10m", TZ: "UTC"}, west, false},
		{zoneless, report.Flags{Since: "2026-03-09 17:00"}, west, false},
		{zoneless, report.Flags{Since: "10m"}, west.UTC(), false},
		{zoned, report.Flags{Since: "10m"}, west, false},
	} {
		got := said(t, triage.Config{Flags: tc.flags, Now: tc.now}, tc.log)
		if (strings.Contains(got, "--tz Local") && strings.Contains(got, "--tz UTC")) != tc.refused {
			t.Errorf("%.40q %+v at %v: %q", tc.log, tc.flags, tc.now, got)
		}
	}
}
