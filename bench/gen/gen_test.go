package gen_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/bench/gen"
)

func write(t *testing.T, c gen.Config) (string, gen.Truth) {
	t.Helper()
	var log strings.Builder
	truth, err := gen.Write(&log, c)
	if err != nil {
		t.Fatal(err)
	}
	return log.String(), truth
}

func TestTruthMatchesTheLog(t *testing.T) {
	for i, scenario := range append(gen.Incidents(), "plain", "defining", "healthy") {
		c := gen.Config{Seed: uint64(i), Scenario: scenario, Records: 3000}
		log, truth := write(t, c)
		if again, _ := write(t, c); again != log {
			t.Errorf("%s: the same seed gave another log", scenario)
		}
		if truth.Bytes != int64(len(log)) || truth.Records < c.Records {
			t.Errorf("%s: truth is %d records in %d bytes; wrote %d bytes", scenario, truth.Records, truth.Bytes, len(log))
		}
		for class, want := range truth.Classes {
			if got := strings.Count(log, `"error_class":"`+class+`"`); int64(got) != want {
				t.Errorf("%s: %d of %s, truth says %d", scenario, got, class, want)
			}
		}
		if truth.Cause != nil && !strings.Contains(log, truth.Cause.Phrase) {
			t.Errorf("%s: the cause %q is not in the log", scenario, truth.Cause.Phrase)
		}
	}
}

func TestLinesAreJSON(t *testing.T) {
	for _, interleaved := range []bool{false, true} {
		log, truth := write(t, gen.Config{Records: 2000, Interleaved: interleaved})
		var lines int64
		for line := range strings.Lines(log) {
			var record map[string]any
			if err := sonic.UnmarshalString(line, &record); err != nil {
				t.Fatalf("%v in %s", err, line)
			}
			lines++
		}
		if lines != 2000 || truth.Records != 2000 {
			t.Errorf("%d lines, truth %d, want 2000", lines, truth.Records)
		}
	}
}

func TestDefiningCase(t *testing.T) {
	var log bytes.Buffer
	truth, err := gen.Write(&log, gen.Config{Scenario: "defining"})
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := bytes.Cut(log.Bytes(), []byte(truth.Cause.Class))
	line := bytes.Count(before, []byte("\n"))
	if truth.Records != 310_000 || len(truth.Classes) != 20 || truth.Classes["SignatureVerificationFailed"] != 41 ||
		line < 299_000 || line > 301_000 {
		t.Errorf("%d records, burst at line %d, classes %v", truth.Records, line, truth.Classes)
	}
}

func TestBytesAreMet(t *testing.T) {
	const size = 3 << 20
	if _, truth := write(t, gen.Config{Bytes: size}); truth.Bytes < size*98/100 || truth.Bytes > size*102/100 {
		t.Errorf("asked for %d bytes, got %d", size, truth.Bytes)
	}
}

func TestUnknownScenario(t *testing.T) {
	if _, err := gen.Write(io.Discard, gen.Config{Scenario: "meteor"}); err == nil || !strings.Contains(err.Error(), "cascade") {
		t.Errorf("got %v, want an error that lists the scenarios", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	for b.Loop() {
		truth, err := gen.Write(io.Discard, gen.Config{Records: 200_000})
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(truth.Bytes)
	}
}

func TestSampleIsTheShop(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/incident.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	if err := gen.WriteShop(&log, 1, gen.Cascade); err != nil || !bytes.Equal(log.Bytes(), sample) {
		t.Errorf("error %v, or the sample is stale: testdata/README.md says how to write it", err)
	}
}
