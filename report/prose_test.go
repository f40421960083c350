package report_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

func TestTextFitsItsColumns(t *testing.T) {
	f := withEverything(shape{signatures: 60, classes: 8, services: 12, suffix: "-数据库"}.findings(), "")
	for _, s := range f.Signatures {
		s.Template += strings.Repeat(" and then 连接超时连接超时 /a/long/path", 9)
	}
	f.Causes[0].Chain[0].Message = f.Signatures[0].Template
	colours := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, opts := range []report.Options{{}, {All: true, Bucket: time.Hour}, {Color: true}, {Width: 80}, {Width: 140, Color: true}} {
		text := write(t, f, report.Text, opts)
		if opts.Color != strings.Contains(text, "\x1b") || opts.Color != strings.Contains(text, "█") {
			t.Errorf("%+v: colour or sparklines are wrong:\n%s", opts, text)
		}
		for line := range strings.Lines(colours.ReplaceAllString(text, "")) {
			if limit := cmp.Or(opts.Width, 100); words.Width(line) > limit {
				t.Errorf("%+v: over %d columns: %s", opts, limit, line)
			}
		}
	}
}

func TestEveryClassHasItsTotalInARow(t *testing.T) {
	f := shape{signatures: 90, classes: 45, services: 2, suffix: strings.Repeat("Long", 25)}.findings()
	totals := map[string]int64{}
	for _, s := range f.Signatures {
		totals[s.Class] += s.Count
	}
	for _, format := range []report.Format{report.Text, report.Markdown, report.HTML} {
		text := strings.ReplaceAll(write(t, f, format, report.Options{}), "</tr>", "\n")
		for class, n := range totals {
			if row := fmt.Sprintf(`%[1]s.*[ >]%[2]d[ <]| %[2]d .*%[1]s`, class, n); !regexp.MustCompile(row).MatchString(text) {
				t.Fatalf("%s: no row has %s with %d", format, class, n)
			}
		}
	}
}

func TestTemplatesShowWhereTheyDiffer(t *testing.T) {
	f := shape{signatures: 3, services: 1}.findings()
	endings, prefix := []string{"connection refused", "no such host", "certificate expired"}, strings.Repeat("while syncing the ledger: ", 9)
	for i, s := range f.Signatures {
		s.Template = prefix + endings[i]
	}
	withoutIncident(f)
	for _, format := range []report.Format{report.Text, report.Markdown} {
		text := strings.Join(strings.Fields(write(t, f, format, report.Options{})), " ")
		for _, ending := range endings {
			if !strings.Contains(text, ending) || strings.Contains(text, prefix) {
				t.Errorf("%s does not show %q without its prefix:\n%s", format, ending, text)
			}
		}
	}
}

func TestNextCommand(t *testing.T) {
	flags := report.Flags{Level: "warn", Service: []string{"a", "b"}, Grep: []string{"it's $x"}, By: "tenant", Baseline: []string{"old logs"}}
	const carried = `--grep 'it'\''s $x' --baseline 'old logs'`
	for _, c := range []struct {
		change func(*severity.Cause)
		inputs []string
		want   string
	}{
		{nil, []string{"a b.log", "-"}, "--timeline --cause c0ffee --level warn --service a --service b " + carried + " 'a b.log' -"},
		{nil, []string{"-x"}, carried + " -- -x"},
		{nil, nil, carried + " app.jsonl"},
		{nil, strings.Fields(strings.Repeat("one-of-many.log ", 500)), carried + " INPUT..."},
		{func(c *severity.Cause) { c.Signature, c.Evidence.File = nil, "$(id)" }, nil, "show --context 5 '$(id):1'"},
	} {
		f := shape{signatures: 2, services: 1}.findings()
		if c.change != nil {
			c.change(&f.Causes[0])
		}
		text := write(t, f, report.Text, report.Options{Flags: flags, Inputs: c.inputs})
		if !strings.HasSuffix(text, c.want+"\n") {
			t.Errorf("want an ending of %s, got\n%s", c.want, text)
		}
	}
}

func TestShortIDsAreUnique(t *testing.T) {
	f := shape{signatures: 3, services: 1}.findings()
	f.Signatures[0].ID, f.Signatures[1].ID, f.Signatures[2].ID = "abcdef120000", "abcdef130000", "abcde0000000"
	text := write(t, f, report.Text, report.Options{})
	for _, id := range []string{" abcdef12 ", " abcdef13 ", " abcde0 "} {
		if !strings.Contains(text, id) {
			t.Errorf("no %q in\n%s", id, text)
		}
	}
}

// render turns Markdown into HTML as a permissive chat client would, and returns the elements it made.
func render(t *testing.T, markdown string) string {
	var out bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	spansGone := regexp.MustCompile(`(?s)<code>.*?</code>`).ReplaceAllString(out.String(), "")
	return strings.Join(regexp.MustCompile(`<[^/]\w*`).FindAllString(spansGone, -1), "")
}

func FuzzMarkdownStaysText(f *testing.F) {
	for _, seed := range []string{
		"` <b>x</b> `", "``` [a](b) ![c](d)", " | x | **y** _z_ ~~w~~", `\| \\| \`, " www.example.com https://example.com a@example.com",
		" <!-- ", "\n\n# heading\n- item", " &lt; 1. - + > #", " (www.example.com) :smile:",
	} {
		f.Add(seed)
	}
	elements := func(t *testing.T, suffix string) string {
		findings := withEverything(shape{signatures: 3, classes: 2, services: 2, suffix: suffix}.findings(), suffix)
		return render(t, write(t, findings, report.Markdown, report.Options{All: true, Inputs: []string{"a" + suffix}}))
	}
	f.Fuzz(func(t *testing.T, suffix string) {
		if got, want := elements(t, suffix), elements(t, ""); got != want {
			t.Errorf("%q changed the document's structure:\n%s\n%s", suffix, got, want)
		}
	})
}

func TestUnprintableTextNeverReachesATerminal(t *testing.T) {
	const nasty = "\x1b[2J\x07\u009b\u202e\xff\r"
	f := withEverything(shape{signatures: 2, services: 2}.findings(), "")
	// These are the strings that the earlier stages leave as they found them.
	f.Signatures[0].Evidence = ingest.Place{Label: nasty, File: nasty, Line: 1}
	f.Causes[0].Evidence, f.Causes[0].Trace = f.Signatures[0].Evidence, nasty
	step := &f.Causes[0].Chain[0]
	step.Message, step.Frame, step.Evidence, step.Details = nasty, nasty, f.Causes[0].Evidence, []ingest.Field{{Key: nasty, Value: nasty}}
	f.Signatures[1].Streams[0].Samples[0].Message = nasty
	f.Period.Stats.Problems[0] = ingest.Problem{File: nasty, Message: nasty}
	f.Period.By.Key, f.Period.By.Values[0].Value = nasty, nasty
	f.Signatures[0].Streams[0].Samples[0] = aggregate.Sample{Trace: nasty, Details: &ingest.Details{Message: nasty, Fields: step.Details}}
	for _, format := range formats {
		var shown strings.Builder
		_ = report.WriteShown(&shown, show.Record{Place: f.Causes[0].Evidence, Raw: nasty, Message: nasty}, format, false)
		text := write(t, f, format, report.Options{Flags: report.Flags{Grep: []string{nasty}}}) + shown.String()
		if strings.ContainsAny(text, "\x1b\x07\u009b\u202e\r") || strings.Contains(text, "\xff") {
			t.Errorf("%s: %q", format, text)
		}
	}
}

func TestWriteShown(t *testing.T) {
	record := show.Record{
		Place: ingest.Place{File: "a.log", Line: 7}, Signature: "3f9a1c07d2b4", Time: start.UnixNano() + 25e7,
		Level: ingest.Fatal, Service: "api", Message: "boom <x>", Raw: "panic: boom\r\n```",
	}
	context := show.Record{Place: ingest.Place{Label: "web-1", File: "a.log", Line: 9}, Time: ingest.NoTime, Raw: "x", IsContext: true}
	for format, want := range map[report.Format]string{
		report.Text:     "a.log:7: panic: boom\n    ```\nweb-1:a.log:9- x\n",
		report.Markdown: "At `a.log:7`:\n\n````\npanic: boom\n```\n````\n\nAt `web-1:a.log:9` (context):\n\n```\nx\n```\n\n",
		report.JSON: `{"file":"a.log","line":7,"signature":"3f9a1c07d2b4","time":"2026-03-09T20:00:00.25Z","level":"fatal","service":"api",` +
			`"class":"","message":"boom <x>","raw":"panic: boom\r\n` + "```\"}\n" +
			`{"label":"web-1","file":"a.log","line":9,"signature":"","time":null,"level":"debug","service":"","class":"","message":"","raw":"x","context":true}` + "\n",
	} {
		var out strings.Builder
		err := errors.Join(report.WriteShown(&out, record, format, false), report.WriteShown(&out, context, format, false))
		if err != nil || out.String() != want {
			t.Errorf("%s: got %q, %v; want %q", format, out.String(), err, want)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	f := shape{signatures: 50, classes: 5, services: 2}.findings()
	for _, format := range formats {
		if err := report.Write(fullDisk{}, f, format, report.Options{}); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	if err := report.WriteShown(fullDisk{}, show.Record{}, report.JSON, false); !errors.Is(err, errFull) {
		t.Errorf("a shown record: got %v", err)
	}
}

func TestWhatLimitsTheFindingsStandsBesideNoCause(t *testing.T) {
	const note = "the log is too short to show change"
	f := shape{signatures: 2, services: 1}.findings()
	withoutIncident(f).Notes = []severity.Note{severity.ShortWindow}
	for _, format := range []report.Format{report.Text, report.Markdown} {
		text := write(t, f, format, report.Options{})
		if !regexp.MustCompile(`(?s)No incident found\..{1,20}`+note).MatchString(text) || strings.Count(text, note) != 1 {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}

func TestHowManySignaturesAreListed(t *testing.T) {
	for _, c := range []struct{ signatures, notable, listed int }{{24, 24, 24}, {60, 60, 20}, {60, 14, 14}, {60, 2, 10}, {60, 0, 20}, {18, 2, 18}} {
		f := shape{signatures: c.signatures, services: 1}.findings()
		withoutIncident(f)
		for i, s := range f.Signatures {
			if s.Level = ingest.Warn; i >= c.notable {
				s.Severity = severity.Info
			}
		}
		if n := strings.Count(write(t, f, report.Text, report.Options{}), "of order <id>"); n != c.listed {
			t.Errorf("%+v: %d are listed", c, n)
		}
	}
}

func TestEmptyColumnsAreLeftOut(t *testing.T) {
	f := shape{signatures: 2, services: 1}.findings()
	heading := func() string {
		return strings.Join(strings.Fields(regexp.MustCompile("SEVERITY.*").FindString(write(t, f, report.Text, report.Options{}))), " ")
	}
	if got := heading(); got != "SEVERITY ID COUNT /MIN TREND CLASS AND TEMPLATE" {
		t.Errorf("with errors alone: %s", got)
	}
	f.Signatures[1].Level, f.Period.From, f.Period.To = ingest.Warn, time.Time{}, time.Time{}
	if got := heading(); got != "SEVERITY ID LEVEL COUNT CLASS AND TEMPLATE" {
		t.Errorf("without times: %s", got)
	}
}
