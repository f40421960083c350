package severity

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/bench/gen"
	"github.com/logtriage/logtriage/ingest"
)

func BenchmarkAssess(b *testing.B) {
	for _, log := range []struct {
		name  string
		write func(io.Writer)
	}{
		{"plain", func(w io.Writer) { _, _ = gen.Write(w, gen.Config{Seed: 1, Records: 500_000}) }},
		{"flood", func(w io.Writer) { flood(w, 20_000, 10) }},
		{"5000-services", func(w io.Writer) { flood(w, 5000, 5000) }},
	} {
		b.Run(log.name, func(b *testing.B) {
			var text bytes.Buffer
			log.write(&text)
			tally, err := aggregate.Scan(context.Background(), ingest.Open([]string{ingest.Stdin}, ingest.OpenOptions{Stdin: &text}), aggregate.Options{})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				b.ReportMetric(float64(len(Assess(tally, nil).Signatures)), "signatures")
			}
		})
	}
}

// flood writes 400,000 records of so many signatures. Half of those come in a burst, each at its own time.
func flood(w io.Writer, signatures, services int) {
	const records, start, seconds = 400_000, 1_773_000_000, 6 * 3600
	r := rand.New(rand.NewPCG(1, 2))
	verbs := []string{"open the ledger", "read a block of it", "close", "write to any replica at all", "sync twice"}
	for range records {
		n, at := r.IntN(signatures), r.IntN(seconds)
		if n%2 == 0 {
			at = n*7919%seconds + r.IntN(60)
		}
		fmt.Fprintf(w, `{"ts":%d,"level":"error","service":"s%d","error_class":"E%d","message":"cannot %s","tenant":"t%d","trace_id":"%x","duration_ms":%d}`+"\n",
			start+at, n%services, n/len(verbs), verbs[n%len(verbs)], r.IntN(50), r.IntN(records/4)+1<<40, r.IntN(100))
	}
}
