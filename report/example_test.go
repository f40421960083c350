package report_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/severity"
)

// The whole pipeline: files to a tally, the tally to findings, and the findings to a summary.
func Example() {
	in := ingest.Open([]string{"../testdata/incident.jsonl"}, ingest.OpenOptions{})
	tally, err := aggregate.Scan(context.Background(), in, aggregate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	findings := severity.Assess(tally, nil)
	if err := report.Write(io.Discard, findings, report.JSON, report.Options{}); err != nil {
		log.Fatal(err)
	}

	worst := findings.Signatures[0]
	fmt.Println(worst.Severity, worst.Class, worst.Count)
	// Output: critical PoolExhausted 46
}
