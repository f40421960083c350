package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/verify"
	"github.com/logtriage/logtriage/severity"
)

const (
	lead = "- SignatureVerificationFailed: 41\n"
	// others is all that a report needs beside the lead and PaymentTimeout.
	others = "- CardDeclined: 120\n- Timeout: 7\n- DiskFull: 1\n- cache node <num> is unreachable: 13\n"
	whole  = lead + "- PaymentTimeout: 1,234\n" + others
)

// trueReports returns the reports in testdata, with ids for their {{template prefixes}}.
func trueReports(t testing.TB, l logs) map[string]string {
	ids := strings.NewReplacer("{{bad}}", l.id("bad"), "{{cache}}", l.id("cache"), "{{bad:6}}", l.id("bad")[:6], "{{cache:6}}", l.id("cache")[:6])
	paths, _ := filepath.Glob("testdata/true/*")
	if len(paths) == 0 {
		t.Fatal("no reports in testdata/true")
	}
	reports := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		reports[filepath.Base(path)] = ids.Replace(string(text))
	}
	return reports
}

func TestTrueReportsPassHoweverTheyAreSaved(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for name, text := range trueReports(t, l) {
		t.Run(name, func(t *testing.T) {
			for _, saved := range []string{
				text,
				"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
				"> " + strings.ReplaceAll(text, "\n", "\n> "),
				"Here is the report:\n\n```markdown\n" + text + "```\n",
				strings.ReplaceAll(text, "\n", " \n"),
			} {
				expect(t, saved, l.check(t, saved))
			}
		})
	}
}

// Whatever its style, a true report with one thing spoiled is rejected for that thing alone.
func TestSpoiledReportsFail(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for name, text := range trueReports(t, l) {
		t.Run(name, func(t *testing.T) {
			for _, c := range [][3]string{
				{"CardDeclined", "the card trouble", "missing class CardDeclined: the logs have 120"},
				{"120", "121", "class CardDeclined"},
				{"120", "about a hundred", "class CardDeclined"},
				{"41", "a handful", "class " + cause},
				{"13", "14", "signature " + l.id("cache")},
			} {
				spoiled := replaceWord(text, c[0], c[1])
				expect(t, spoiled, l.check(t, spoiled), c[2])
			}
		})
	}
}

func replaceWord(text, old, with string) string {
	return regexp.MustCompile(`\b(x?)`+old+`(x?)\b`).ReplaceAllString(text, "${1}"+with+"${2}")
}

func TestWaysToGiveACount(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for _, text := range []string{
		"PaymentTimeout (1234)", "PaymentTimeout: 1,234.", "1,234 PaymentTimeout errors", "**PaymentTimeout**: **1,234**",
		"`PaymentTimeout` × `1234`", "_PaymentTimeout_ x1234", "1234x PaymentTimeout", "1,234× PaymentTimeout", "PaymentTimeout x1,234",
		"1,234x PaymentTimeout", "PaymentTimeout—1,234—is old", "PaymentTimeout - 1234", "PaymentTimeout=1234", "PaymentTimeout:1234",
		"class=PaymentTimeout count=1234", "PaymentTimeout (n=1,234)", `"PaymentTimeout": 1234,`, "PaymentTimeout,1234,10.3",
		"PaymentTimeout\t1234", "PaymentTimeout: 1 234", "PaymentTimeout: 1\u202f234", "PaymentTimeout: 1,234/1,466 records",
		"PaymentTimeout's 1,234 records", "A 1,234-record run of PaymentTimeout", "[PaymentTimeout](#below): 1234",
		"<tr><td>PaymentTimeout</td><td>1,234</td></tr>", "PaymentTimeout 出现了1234次。", "PaymentTimeout: 1,234 (10.3/min, 84.2%), 01:00:00 to 02:59:54",
		"PaymentTimeout, e.g. on charge 100, came to 1,234.", "PaymentTimeout ran at 10.3/min. for 1,234 in all.",
		"PaymentTimeout was the loudest, and\nwent on all night, for a total of\n1234. Nothing else came close.",
		"- PaymentTimeout\n  - Count: 1,234\n  - Rate: 10.3/min", "- PaymentTimeout is old. It came to\n  1,234 records.",
		"### PaymentTimeout (1,234)", "## PaymentTimeout\n1,234 records", "PaymentTimeout is old. It occurred 1,234 times.",
		"| PaymentTimeout | 1,234 | 10.3 |", "\x1b[1mPaymentTimeout\x1b[0m  \x1b[31m1,234\x1b[0m",
		"PaymentTimeout: 1,234 signatures of a slow provider", "checkout/PaymentTimeout: 1,234", "PaymentTimeout in May: 1,234",
		"PaymentTimeout ....... 1234", "PaymentTimeout...1234", "PaymentTimeout -> 1234",
	} {
		expect(t, text, l.CheckProse(lead+others+"\n"+text))
	}
}

func TestNumbersThatAreNoCount(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for _, text := range []string{
		"a handful of %s", "%s: 410", "%s: 141", "%s: 1,041", "%s: 41,000", "%s: 4.1", "%s: 0.41", "%s: 41.5", "%s: 41%%", "%s: 41k",
		"%s for 41s", "%s for 41 seconds",
		"%s on tenant t-41", "%s at app.jsonl:41", "%s at line 41", "%s in v1.41", "%s, ticket #41", "%s with attempt=41", "%s on 41 hosts",
		"%s is new. There were 41 retries.", "%s is new\n\n41 retries", "- %s\n- Retries: 41", "| %s | some |\n| retries | 41 |",
		"41. %s", "## %s\n41 retries", "We waited for 41\n\n%s had a few",
	} {
		text = fmt.Sprintf(text, cause)
		expect(t, text, l.CheckProse(text+"\n\n"+strings.TrimPrefix(whole, lead)), "the logs have 41")
	}
}

func TestFalseReports(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for _, c := range []struct {
		text string
		want []string
	}{
		{strings.Replace(whole, "1,234", "1,243", 1), []string{"wrong count for class PaymentTimeout: the logs have 1234, not 1243"}},
		{strings.Replace(whole, "- Timeout: 7", "- 7 more PaymentTimeout", 1), []string{"missing class Timeout: the logs have 7"}},
		{strings.Replace(whole, "DiskFull", "DiskFullish", 1), []string{"missing class DiskFull", "invented class DiskFullish"}},
		{strings.Replace(whole, "DiskFull", "diskfull", 1), []string{"missing class DiskFull"}},
		{strings.Replace(whole, "DiskFull: 1", "<!-- DiskFull: 1 -->", 1), []string{"missing class DiskFull"}},
		{strings.Replace(whole, "cache node", "a node", 1), []string{"missing signature " + l.id("cache")}},
		{"SignatureVerificationFailed: 120\nCardDeclined: 41\n\n" + strings.Replace(whole[len(lead):], "- CardDeclined: 120\n", "", 1),
			[]string{"the logs have 41, not 120", "the logs have 120, not 41"}},
		{whole + "\nA DatabaseConnectionError set it off.", []string{"invented class DatabaseConnectionError"}},
		{whole + "\nSee `java.io.EOFException`, **LoginFailed**.", []string{"invented class EOFException", "invented class LoginFailed"}},
		{whole + "\nTwo GatewayTimeouts came first.", []string{"invented class GatewayTimeout"}},
		{whole + "\nSee 0a1b2c3d4e5f and signature 0a1b2c3d.", []string{"invented signature 0a1b2c3d4e5f", "invented signature 0a1b2c3d:"}},
		{whole + "\nSee app.jsonl:1467.", []string{"no such line app.jsonl:1467: the file has 1466 lines"}},
		{whole + "\nSee `/var/log/app.jsonl:0`.", []string{"no such line /var/log/app.jsonl:0"}},
		{whole + "\nSee lines 1400-9,000 of app.jsonl.", []string{"no such line app.jsonl:9000"}},
		{whole + "\nSee line 300000.", []string{"no such line 300000: the logs have 1466 lines"}},
		{whole + "\nSee db.log:3.", []string{"no input has that name"}},
		{whole[len(lead):] + lead, []string{"buried lead: signature " + l.id("bad") + " (" + cause + "), with 41 records"}},
		{"PaymentTimeout, CardDeclined and DiskFull are old news.\n\n" + whole, []string{"buried lead"}},
	} {
		expect(t, c.text, l.CheckProse(c.text), c.want...)
	}
}

func TestWhatIsNoFalseCitation(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for _, text := range []string{
		"It wraps a SocketReadException.", "An Error, an Exception, and Failed retries.", "Raise readTimeout.", "See https://wiki.test/ReadTimeout.", "The PaymentTimeouts went on.",
		"Roll back commit 0a1b2c3, or trace 4bf92f3577b34da6a3ce929d0e0e4736.", "Build `9e1f4c` is to blame.", "A decade of facade code.",
		"See app.jsonl:1466, line 1, and app.jsonl#L20.", "See handler.go:99999 and line 5000 of Pay.java.", "On 20260310 at 023510, port 8080.",
		"The request 123e4567-e89b-12d3-a456-426614174000 failed.", "Signature verification failed for the signature header.",
	} {
		expect(t, text, l.CheckProse(whole+"\n"+text))
	}
}

func TestTheLead(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	buried := whole[len(lead):] + lead
	for _, opening := range []string{
		"PaymentTimeout and CardDeclined are noise; " + cause + " is not.",
		"PaymentTimeout, PaymentTimeout, PaymentTimeout (" + l.id("charge") + "), CardDeclined, and then " + cause,
		"It began with " + l.id("bad")[:6] + ".",
		"It began with `bad signature on event <num>`.",
	} {
		expect(t, opening, l.CheckProse(opening+"\n\n"+buried))
	}

	// A silent service may lead as well, and without a cause anything may.
	silence := &severity.Change{Kind: severity.Silence, Part: l.findings.Causes[0].Lead.Part}
	l.findings.Causes = append(l.findings.Causes, severity.Cause{Service: "ledger", Lead: silence, Chain: []severity.Step{{Change: silence}}})
	expect(t, "a service", l.CheckProse("The ledger fell silent.\n\n"+buried))
	expect(t, "another service", l.CheckProse("The ledger-proxy fell silent.\n\n"+buried), "buried lead")
	l.findings.Causes = nil
	expect(t, "no cause", l.CheckProse(buried))
}

func TestCompleteness(t *testing.T) {
	l := scan(t, usualLog(), aggregate.Options{})
	for text, want := range map[string]float64{"": 0, lead: 0.1666, lead + others: 0.8333, whole: 1, whole + "FooError": 1} {
		if got := l.CheckProse(text).Completeness; got != want {
			t.Errorf("%q: completeness %v, want %v", text, got, want)
		}
	}
	if v := scan(t, nil, aggregate.Options{}).CheckProse("All quiet."); !v.Approved() || v.Completeness != 1 {
		t.Errorf("an empty log: %+v", v)
	}
}

// FuzzReport holds that no text breaks the gate or its reasons, and that
// nothing put after a whole report takes away from its completeness.
func FuzzReport(f *testing.F) {
	l := scan(f, usualLog(), aggregate.Options{})
	for _, text := range trueReports(f, l) {
		f.Add(text)
	}
	f.Add(`{"schema":"logtriage.summary/1","classes":{"\u001b":1},"signatures":[{"id":"","count":-1}],"omitted":{"signatures":9}}`)
	f.Add("1. =1 :2 x\n\t- 99999999999999999999,000 line 99999999999999999999 of a.log\x1b[")
	f.Fuzz(func(t *testing.T, text string) {
		if v := l.CheckProse(whole + "\n" + text); v.Completeness != 1 {
			t.Errorf("completeness %v: %s", v.Completeness, v)
		}
		r, err := verify.Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, reason := range l.Check(r).Reasons {
			if reason != redact.Printable(reason) {
				t.Errorf("an unprintable reason: %q", reason)
			}
		}
	})
}
