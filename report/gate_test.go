package report_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/bench/gen"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/verify"
	"github.com/logtriage/logtriage/severity"
)

// passesTheGate runs a log through every stage, and has the gate judge each written report of it.
func passesTheGate(t *testing.T, log []byte) {
	in := ingest.Open([]string{"-"}, ingest.OpenOptions{Stdin: bytes.NewReader(log), Reread: true})
	t.Cleanup(func() { _ = in.Close() })
	assess := func(opts aggregate.Options) *severity.Findings {
		tally, err := aggregate.Scan(t.Context(), in, opts)
		if err != nil {
			t.Fatal(err)
		}
		return severity.Assess(tally, nil)
	}
	gate, err := verify.NewGate(t.Context(), in, aggregate.Options{}, assess(aggregate.Options{}), nil)
	if err != nil {
		t.Fatal(err)
	}
	f := assess(aggregate.Options{By: "tenant", Label: "web-1"})
	for _, format := range []report.Format{report.Text, report.Markdown} {
		for _, opts := range []report.Options{{}, {Color: true, Width: 80}, {All: true, Bucket: time.Hour}} {
			text := write(t, f, format, opts)
			if verdict := gate.CheckProse(text); !verdict.Approved() {
				t.Fatalf("%s with %+v: %s\n%s", format, opts, verdict, text)
			}
		}
	}
}

func TestReportsOfIncidentsPassTheGate(t *testing.T) {
	for i, scenario := range append(gen.Incidents(), "healthy") {
		t.Run(scenario, func(t *testing.T) {
			var log bytes.Buffer
			config := gen.Config{Seed: uint64(i), Scenario: scenario, Records: 4000, Interleaved: i%2 == 0, Meaningless: i%3 == 0}
			if _, err := gen.Write(&log, config); err != nil {
				t.Fatal(err)
			}
			passesTheGate(t, log.Bytes())
		})
	}
}

func TestReportsOfAwkwardNamesPassTheGate(t *testing.T) {
	var log bytes.Buffer
	classes := []string{"", "", "", "", "", "", "Error", "Timeout", "TimeoutError", "errors", "502", "a|b", "two words", "x`y", "E_CONN", "数据库错误"}
	for i := range 1500 {
		kind := i % 96
		// Long enough to be wrapped and clipped, with class-like words wherever a cut may fall.
		message := letters(kind) + strings.Repeat(" "+letters(kind)[2:], kind%13) + strings.Repeat(" SocketTimeoutException", 9)
		fmt.Fprintf(&log, `{"ts":%d,"level":"error","service":"api","error_class":%q,"message":%q}`+"\n",
			start.Unix()+int64(i), classes[kind%len(classes)], message)
	}
	passesTheGate(t, log.Bytes())
}
