package severity_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/bench/gen"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/severity"
)

func generate(t *testing.T, c gen.Config) ([]byte, gen.Truth) {
	t.Helper()
	var log bytes.Buffer
	truth, err := gen.Write(&log, c)
	if err != nil {
		t.Fatal(err)
	}
	return log.Bytes(), truth
}

// The tests are statistical, so a miss in a scenario is allowed. bench/accuracy measures the rates.
func TestScenarios(t *testing.T) {
	const seeds, mostMisses = 10, 2
	for _, scenario := range append(gen.Incidents(), "healthy") {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			var misses []string
			for seed := range uint64(seeds) {
				log, truth := generate(t, gen.Config{Scenario: scenario, Seed: seed, Records: 4000})
				if f := assess(t, log, nil); !agrees(f, truth.Cause) {
					misses = append(misses, fmt.Sprintf("seed %d: want %+v\n%s", seed, truth.Cause, describe(f)))
				}
			}
			if len(misses) > mostMisses {
				t.Error(strings.Join(misses, "\n"))
			}
		})
	}
}

func agrees(f *severity.Findings, want *gen.Cause) bool {
	if want == nil || len(f.Causes) == 0 {
		return want == nil && len(f.Causes) == 0 && f.Signatures[0].Severity < severity.Critical
	}
	c := f.Causes[0]
	if c.Signature == nil {
		return want.Is(c.Service, "")
	}
	return want.Is(c.Service, c.Signature.Template) && (want.Field == "" || c.Focus != nil && c.Focus.Value == want.Value)
}

func TestDefiningCase(t *testing.T) {
	for _, meaningless := range []bool{false, true} {
		log, truth := generate(t, gen.Config{Scenario: "defining", Meaningless: meaningless})
		var text bytes.Buffer
		if err := report.Write(&text, assess(t, log, nil), report.JSON, report.Options{}); err != nil {
			t.Fatal(err)
		}
		var summary struct {
			Causes     []struct{ Service string }
			Signatures []struct {
				Class, Severity string
				Count           int64
				PerMinute       float64
			}
		}
		if err := sonic.Unmarshal(text.Bytes(), &summary); err != nil {
			t.Fatal(err)
		}
		if text.Len() > 8<<10 || len(summary.Signatures) != 20 || len(summary.Causes) != 1 {
			t.Fatalf("want 20 signatures and one cause in 8 KiB, got %d bytes: %s", text.Len(), &text)
		}
		lead := summary.Signatures[0]
		if lead.Class != truth.Cause.Class || lead.Count != 41 || lead.Severity != "critical" || summary.Causes[0].Service != truth.Cause.Service {
			t.Errorf("%+v leads, want the 41 of %s", lead, truth.Cause.Class)
		}
		for _, s := range summary.Signatures {
			if ratio := s.PerMinute * 360 / float64(s.Count); s.Count != truth.Classes[s.Class] || ratio < 0.9 || ratio > 1.1 {
				t.Errorf("got %+v, want %d in six hours", s, truth.Classes[s.Class])
			}
		}
	}
}

func TestSample(t *testing.T) {
	log, err := os.ReadFile("../testdata/incident.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	want{
		cause: "PoolExhausted", focus: "host=ledger-2", chain: "ledger checkout gateway", confidence: severity.HighConfidence,
		trends:     trends{"MailboxRejected": severity.Periodic, "TokenExpired": severity.Steady},
		severities: severities{"PoolExhausted": severity.Critical, "PaymentTimeout": severity.High, "MailboxRejected": severity.Medium},
	}.check(t, assess(t, log, nil))
}

func TestFindingsDependOnTheRecordsAlone(t *testing.T) {
	log, baseline := shop(t, 1, gen.Cascade), shop(t, 2, gen.NoFault)
	first := describe(assess(t, log, baseline))
	lines := slices.Collect(bytes.Lines(log))
	for workers := 1; workers <= 4; workers++ {
		rand.New(rand.NewPCG(1, uint64(workers))).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		opts := aggregate.Options{Read: ingest.Options{Workers: workers, ChunkSize: 5000 * workers}}
		if again := describe(severity.Assess(scan(t, bytes.Join(lines, nil), opts), scan(t, baseline, opts))); again != first {
			t.Fatalf("shuffled, with %d workers:\n%s\nin order:\n%s", workers, again, first)
		}
	}
}

// FuzzAssess reads five bytes as a flow, and holds the findings to their contract on any ragged log.
func FuzzAssess(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 80 {
		seed := make([]byte, 5*r.IntN(12))
		for i := range seed {
			seed[i] = byte(r.Uint32())
		}
		f.Add(seed, uint8(r.IntN(14)), uint8(r.IntN(8)))
	}
	kinds := []kind{
		pool, timeout, gateway.with("host", "h#"), gateway.with("host", "h1"), ok("db") + `,"duration_ms":#`, ok("db") + `,"duration_ms":9#0`,
		logged("warn", "", "careful"), logged("fatal", "db", "crashed"), pool.with("trace_id", "trace-$"), ok("api").with("trace_id", "trace-$"),
	}
	f.Fuzz(func(t *testing.T, plan []byte, scale, split uint8) {
		var flows []flow
		unit := float64(int(1)<<(scale%14)) / 16
		for ; len(plan) >= 5 && len(flows) < 12; plan = plan[5:] {
			from := float64(plan[2]) * unit
			flows = append(flows, flow{kinds[int(plan[0])%len(kinds)], int(plan[1]) >> (plan[4] % 8), from, from + float64(plan[3])*unit, plan[4] > 127})
		}
		var baseline []byte
		if n := int(split); n < len(flows) {
			baseline, flows = write(flows[:n]...), flows[n:]
		}
		checkContract(t, assess(t, write(flows...), baseline))
	})
}

func TestParseSeverity(t *testing.T) {
	if s, err := severity.ParseSeverity(" High "); s != severity.High || err != nil {
		t.Errorf("got %v, %v", s, err)
	}
	if _, err := severity.ParseSeverity("urgent"); err == nil || !strings.Contains(err.Error(), "critical, high") {
		t.Errorf("got %v, want an error that lists the severities", err)
	}
}
