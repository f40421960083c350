package main

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/bench/gen"
)

func generated(t *testing.T, config gen.Config) (path string, truth gen.Truth) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "app.jsonl")
	truth, err := generate(path, config)
	if err != nil {
		t.Fatal(err)
	}
	return path, truth
}

// Among 310,000 errors in 20 classes, a burst of 41 must lead, whatever things are called.
func TestDefiningCase(t *testing.T) {
	for _, meaningless := range []bool{false, true} {
		path, truth := generated(t, gen.Config{Scenario: "defining", Seed: 7, Meaningless: meaningless})
		out := succeed(t, nil, "--json", path)
		var summary struct {
			Window     struct{ From, To time.Time }
			Classes    map[string]int64
			Causes     []struct{ Signature string }
			Signatures []struct {
				ID, Class string
				Count     int64
				PerMinute float64
			}
			Complete, Verified bool
		}
		if err := sonic.UnmarshalString(out, &summary); err != nil {
			t.Fatal(err)
		}
		if len(out) > 8<<10 || !summary.Complete || !summary.Verified || len(truth.Classes) != 20 || !maps.Equal(summary.Classes, truth.Classes) {
			t.Fatalf("want at most 8 KiB, complete and verified, with the classes %v; got %d bytes:\n%s", truth.Classes, len(out), out)
		}
		first := summary.Signatures[0]
		if first.Class != truth.Cause.Class || first.Count != 41 || len(summary.Causes) == 0 || summary.Causes[0].Signature != first.ID {
			t.Errorf("the 41 of %s do not lead:\n%s", truth.Cause.Class, out)
		}
		minutes := summary.Window.To.Sub(summary.Window.From).Minutes()
		for _, s := range summary.Signatures {
			delete(truth.Classes, s.Class)
			if want := float64(s.Count) / minutes; math.Abs(s.PerMinute-want) > want/50 {
				t.Errorf("%s has %g a minute, want %g", s.Class, s.PerMinute, want)
			}
		}
		if len(truth.Classes) > 0 {
			t.Errorf("no signature for %v", truth.Classes)
		}
	}
}

func TestOutputDoesNotDependOnHowTheInputIsRead(t *testing.T) {
	path, _ := generated(t, gen.Config{Scenario: gen.Incidents()[0], Seed: 3, Records: 12_000, Interleaved: true})
	log, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"scan --json --all --by tenant", "scan --format text", "show --json --level error --limit 0"} {
		output := func(how string) string {
			return succeed(t, nil, append(strings.Fields(command+" "+how), path)...)
		}
		want := output("--workers 1")
		for _, how := range []string{"--workers 2", "--workers 7 --chunk-size 300", "--workers 3 --no-mmap --chunk-size 4KiB"} {
			if output(how) != want {
				t.Errorf("%s: %s changes the output", command, how)
			}
		}
	}
	file := succeed(t, nil, "--json", "--all", "--verify", path)
	piped := succeed(t, bytes.NewReader(log), "--json", "--all", "--verify")
	if quoted, _ := sonic.MarshalString(path); strings.ReplaceAll(file, quoted, `"-"`) != piped {
		t.Error("a pipe changes more than the file's name")
	}
}
