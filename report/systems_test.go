package report_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/report/internal/verify"
	"github.com/logtriage/logtriage/severity"
)

// A recording is a case of testdata/systems, scanned.
type recording struct {
	in       *ingest.Input
	findings *severity.Findings
	evidence string // the words that explain its fault
}

func record(t *testing.T, name string) recording {
	t.Helper()
	dir := "../testdata/systems/" + name
	label, err := os.ReadFile(dir + "/expected.json")
	if err != nil {
		t.Fatal(err)
	}
	var expected struct{ Evidence string }
	if err := sonic.Unmarshal(label, &expected); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	in := ingest.Open([]string{"logs"}, ingest.OpenOptions{})
	tally, err := aggregate.Scan(t.Context(), in, aggregate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return recording{in, severity.Assess(tally, nil), expected.Evidence}
}

func (r recording) write(t *testing.T, format report.Format) string {
	return write(t, r.findings, format, report.Options{Inputs: []string{"logs"}})
}

func (r recording) gate(t *testing.T) *verify.Gate {
	t.Helper()
	gate, err := verify.NewGate(t.Context(), r.in, aggregate.Options{}, r.findings, nil)
	if err != nil {
		t.Fatal(err)
	}
	return gate
}

func judge(t *testing.T, gate *verify.Gate, text string) verify.Verdict {
	t.Helper()
	claim, err := verify.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return gate.Check(claim)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestRecordedIncidentsAreTold(t *testing.T) {
	for name, firstScreen := range map[string][]string{
		"shop/pg-stopped":           {"Incident, still going on: 296 of", "since 05:44:55", "postgresql was shut down", "postgresql received fast shutdown request", "500 (and 4 other routes)"},
		"shop/pg-stopped-localtime": {"logs/worker.log", "--tz +01:00"},
		"shop/bad-deploy":           {"(reading 'amount') at /srv/shop/api/server.js:26", "(version 2.4.0) was deployed"},
		"shop/api-killed":           {"Incident, still going on", "api-2"},
		"media/storage-quota":       {"Incident, now over: 32 of", "Bucket quota exceeded", "Changed shortly before: nothing"},
		"blind-1/case-02":           {"Unknown column", "was deployed"}, // among the reloads of three hosts
		"media/mongodb-killed":      {"connection refused"},
	} {
		t.Run(name, func(t *testing.T) {
			r := record(t, name)
			gate := r.gate(t)
			for _, format := range []report.Format{report.Text, report.Markdown, report.JSON} {
				text := r.write(t, format)
				if !strings.Contains(oneLine(text), r.evidence) {
					t.Errorf("%s lacks %q:\n%s", format, r.evidence, text)
				}
				if verdict := judge(t, gate, text); !verdict.Approved() {
					t.Errorf("%s: %s\n%s", format, verdict, text)
				}
			}
			screen := strings.Join(strings.Split(r.write(t, report.Text), "\n")[:24], "\n")
			for _, want := range append(firstScreen, "Next: logtriage show --timeline --cause "+r.findings.Causes[0].ID[:6]+" logs") {
				if !strings.Contains(oneLine(screen), want) {
					t.Errorf("the first screen lacks %q:\n%s", want, screen)
				}
			}
		})
	}
}

func TestAHealthyLogOpensWithNoIncident(t *testing.T) {
	r := record(t, "media/healthy-rolling-deploy")
	if text := r.write(t, report.Text); !strings.HasPrefix(strings.Split(text, "\n")[2], "No incident") || !strings.Contains(text, "catalog (version 2.14.4) was deployed on 3 instances") {
		t.Error(text)
	}
	if text := r.write(t, report.JSON); strings.Contains(text, `"incident"`) || !strings.Contains(text, `"what":"deployed","version":"2.14.4"`) {
		t.Error(text)
	}
}

func TestALineThatCameWithTheIncidentIsQuoted(t *testing.T) {
	for _, name := range []string{"media/node-frozen", "blind-2/case-11"} { // a rare warning, and a line at level info
		t.Run(name, func(t *testing.T) {
			r := record(t, name)
			for _, format := range []report.Format{report.Text, report.JSON} {
				if text := r.write(t, format); !strings.Contains(oneLine(text), r.evidence) {
					t.Errorf("%s lacks %q:\n%s", format, r.evidence, text)
				}
			}
		})
	}
}

func TestSteadyErrorsDoNotAppearInTheTimeline(t *testing.T) {
	if text := record(t, "shop/healthy-a").write(t, report.Text); strings.Contains(text, "appeared") {
		t.Error(text)
	}
}

func TestOneFailureHasOneRow(t *testing.T) {
	text := record(t, "shop/pg-stopped").write(t, report.Text)
	if n := strings.Count(text, "ECONNREFUSED"); n != 1 {
		t.Errorf("the failure of five routes is told %d times:\n%s", n, text)
	}
}

func TestTheBudgetDropsTheAnswerLast(t *testing.T) {
	r := record(t, "shop/pg-stopped")
	// Each of these is there only if all before it are.
	order := []string{`"headline"`, `"chain"`, `"peakPerMinute"`, `"service":"nginx","message"`, `"errorsPerMinute"`, `/api/products/<id> 401`}
	for budget := 850; ; budget += 150 {
		text := write(t, r.findings, report.JSON, report.Options{Budget: budget})
		absent := slices.IndexFunc(order, func(part string) bool { return !strings.Contains(text, part) })
		if absent < 0 {
			return
		}
		if budget > 4*defaultBudget || slices.ContainsFunc(order[absent:], func(part string) bool { return strings.Contains(text, part) }) {
			t.Fatalf("in %d bytes, %s gave way to something less:\n%s", budget, order[absent], text)
		}
	}
}

func TestShowCauseGivesTheRecordsOfItsChain(t *testing.T) {
	r := record(t, "media/storage-quota")
	cause := r.findings.Causes[0]
	got, last := map[string]int64{}, int64(0)
	read := func(id string) error {
		_, err := show.Read(t.Context(), r.in, r.findings, aggregate.Options{}, show.Query{Cause: id}, func(s show.Record) error {
			if got[s.Service]++; s.Time < last {
				t.Errorf("%s is out of order", s.Place)
			}
			last = s.Time
			return nil
		})
		return err
	}
	if err := read(cause.ID[:6]); err != nil || fmt.Sprint(got) != "map[gateway:32 traefik:32 uploads:32]" {
		t.Errorf("got %v, %v", got, err)
	}
	if err := read("000000"); err == nil || !strings.Contains(err.Error(), cause.ID) {
		t.Errorf("an unknown id: %v", err)
	}
}

func TestTheGateChecksAnIncident(t *testing.T) {
	r := record(t, "media/storage-quota")
	gate := r.gate(t)
	const cause = "The object store refused writes: `Bucket quota exceeded`. "
	for text, want := range map[string]string{
		cause + "The incident began at 06:33:35 and ended at 06:34:28. 32 uploads were lost.": "",
		cause + "32 requests failed between 06:33 and 06:34.":                                 "",
		cause + "The outage lasted from 06:33 to 06:34 UTC. Failed requests: 32":              "",
		cause + "In the first ten seconds, 6 requests failed.":                                "",
		cause + "Before the incident, a deploy at 06:31 went well.":                           "",
		cause + "The incident began at 06:31:10.":                                             "wrong start of the incident",
		cause + "The incident began at 06:33:35 and was resolved at 06:35:09.":                "wrong end of the incident",
		cause + "96 requests failed.":                                                         "wrong count of failed requests",
		cause + "12 requests failed on POST /api/uploads.":                                    "wrong count of failed requests",
		cause + "32 of 5,000 requests failed.":                                                "wrong count of failed requests",
		cause + "32 requests failed from 06:32:00 to 06:34:28.":                               "wrong start of the incident",
		cause + "\n\n- ad4eee (impressions) 17":                                               "wrong count for signature ad4eee",
		"Some uploads did not work.":                                                          "buried lead",
	} {
		verdict := gate.CheckProse(text)
		if want == "" && !verdict.Approved() || want != "" && (len(verdict.Reasons) != 1 || !strings.Contains(verdict.Reasons[0], want)) {
			t.Errorf("%s\n%s\nwant %q", text, verdict, want)
		}
	}
	summary := r.write(t, report.JSON)
	for pattern, falsehood := range map[string]string{
		`"start":"[^"]*"`: `"start":"2026-12-27T06:31:00Z"`, `"end":"[^"]*"`: `"end":"2026-12-27T06:35:09Z"`, `"failed":32`: `"failed":96`,
	} {
		if verdict := judge(t, gate, regexp.MustCompile(pattern).ReplaceAllString(summary, falsehood)); len(verdict.Reasons) != 1 {
			t.Errorf("%s: %s", falsehood, verdict)
		}
	}
}

func TestAnHonestPostMortemNeedsEveryClassAndNoFavicon(t *testing.T) {
	gate := record(t, "shop/pg-stopped").gate(t)
	const story = "PostgreSQL was shut down at 05:44:55, and 296 requests have failed since 05:44:55.\n\n- Error: 296\n- DatabaseError: 4\n- RuntimeError: 2\n"
	for text, want := range map[string]string{
		story + "- TokenExpiredError: 25\n": "approved",
		story:                               "rejected:\nmissing class TokenExpiredError",
		story + "- TokenExpiredError: 25\n\nThe incident ended at 05:45:00.": "rejected:\nwrong end of the incident: it is still going on",
	} {
		if got := gate.CheckProse(text).String(); !strings.HasPrefix(got, want) {
			t.Errorf("%s\n%s", text, got)
		}
	}
}
