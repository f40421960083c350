package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/bench/gen"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

const (
	// firstSeed is past the seeds that the tests use.
	firstSeed     = 10_000
	incidentSeeds = 40  // for each scenario
	healthySeeds  = 400 // enough to tell 2% from none
)

// A hitRate is how many of some cases had a property.
type hitRate struct{ hits, cases int }

func (r *hitRate) add(hit bool) {
	r.cases++
	if hit {
		r.hits++
	}
}

// String gives the share with its 95% Wilson interval.
func (r hitRate) String() string {
	const z = 1.96
	n := float64(max(r.cases, 1))
	p := float64(r.hits) / n
	centre, scale := p+z*z/(2*n), 1+z*z/n
	half := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return fmt.Sprintf("%3d/%-3d %5.1f%% (%.1f to %.1f)", r.hits, r.cases, 100*p, 100*max(0, centre-half)/scale, 100*(centre+half)/scale)
}

// scoreGenerated scores the first cause on generated incidents, and the lack of one on healthy logs.
func scoreGenerated(w io.Writer, _ string, verbose bool) error {
	var all hitRate
	for _, scenario := range gen.Incidents() {
		var right hitRate
		for seed := uint64(firstSeed); seed < firstSeed+incidentSeeds; seed++ {
			var log bytes.Buffer
			truth, err := gen.Write(&log, gen.Config{Scenario: scenario, Seed: seed})
			if err != nil {
				return err
			}
			f, err := assessSince(log.Bytes(), time.Time{})
			if err != nil {
				return err
			}
			hit := len(f.Causes) > 0 && truth.Cause.Is(f.Causes[0].Service, templateOf(f.Causes[0]))
			right.add(hit)
			all.add(hit)
			if verbose && !hit {
				fmt.Fprintf(w, "miss: %s, seed %d: want %+v\n%s", scenario, seed, *truth.Cause, listCauses(f))
			}
		}
		fmt.Fprintf(w, "%-26s %v\n", scenario, right)
	}
	fmt.Fprintf(w, "%-26s %v\n", "first cause right", all)
	return scoreHealthy(w, verbose)
}

// scoreHealthy reads each healthy log whole, and then its last quarter with the rest as a baseline.
func scoreHealthy(w io.Writer, verbose bool) error {
	names := [...]string{"cause claimed when healthy", "the same, with --since"}
	var claimed [len(names)]hitRate
	for seed := uint64(firstSeed); seed < firstSeed+healthySeeds; seed++ {
		var log bytes.Buffer
		if _, err := gen.Write(&log, gen.Config{Scenario: "healthy", Seed: seed}); err != nil {
			return err
		}
		var since time.Time
		for i := range claimed {
			f, err := assessSince(log.Bytes(), since)
			if err != nil {
				return err
			}
			claimed[i].add(len(f.Causes) > 0)
			if verbose && len(f.Causes) > 0 {
				fmt.Fprintf(w, "%s: seed %d\n%s", names[i], seed, listCauses(f))
			}
			since = f.Period.To.Add(-f.Period.To.Sub(f.Period.From) / 4)
		}
	}
	for i, name := range names {
		fmt.Fprintf(w, "%-26s %v\n", name, claimed[i])
	}
	return nil
}

func assessSince(log []byte, since time.Time) (*severity.Findings, error) {
	t, err := tallyOf("-", bytes.NewReader(log), aggregate.Options{Filter: ingest.Filter{Since: since}, EarlierAsBaseline: true})
	if err != nil {
		return nil, err
	}
	return severity.Assess(t, nil), nil
}

func templateOf(c severity.Cause) string {
	if c.Signature == nil {
		return ""
	}
	return c.Signature.Template
}

func listCauses(f *severity.Findings) string {
	var list strings.Builder
	for _, c := range f.Causes {
		fmt.Fprintf(&list, "    %s (%s) %s %.50s\n", c.Service, c.Confidence, c.Kind, templateOf(c))
	}
	return list.String()
}

func tallyOf(path string, stdin io.Reader, opts aggregate.Options) (*aggregate.Tally, error) {
	in := ingest.Open([]string{path}, ingest.OpenOptions{Stdin: stdin})
	defer func() { _ = in.Close() }() // it was only read
	t, err := aggregate.Scan(context.Background(), in, opts)
	if err == nil && len(t.Stats().Problems) > 0 {
		return nil, fmt.Errorf("%s: %s", path, t.Stats().Problems[0].Message)
	}
	return t, err
}

// scoreIncidents scores the services named for real fault injections, each against its baseline.
func scoreIncidents(w io.Writer, corpus string, verbose bool) error {
	cases, err := filepath.Glob(filepath.Join(corpus, "incidents", "*", "expected.json"))
	if err != nil {
		return err
	}
	if corpus == "" || len(cases) == 0 {
		fmt.Fprintln(w, "skipped: no incidents under --corpus")
		return nil
	}
	var first, top hitRate
	var baselines []string
	for _, path := range cases {
		var want struct{ Service, Fault, Baseline string }
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := sonic.Unmarshal(text, &want); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		dir := filepath.Dir(path)
		baseline := filepath.Join(dir, want.Baseline)
		if !slices.Contains(baselines, baseline) {
			baselines = append(baselines, baseline)
		}
		f, err := assessAgainst(filepath.Join(dir, "incident.jsonl.zst"), baseline, nil, nil)
		if err != nil {
			return err
		}
		rank := slices.Index(blamed(f), want.Service)
		first.add(rank == 0)
		top.add(rank >= 0 && rank < 3)
		if verbose && rank != 0 {
			fmt.Fprintf(w, "miss: %s, %s in %s\n%s", filepath.Base(dir), want.Fault, want.Service, listCauses(f))
		}
	}
	fmt.Fprintf(w, "%-26s %v\n%-26s %v\n", "injected service first", first, "among the first three", top)
	return scoreHalves(w, baselines, verbose)
}

func assessAgainst(path, baselinePath string, stdin, baselineStdin io.Reader) (*severity.Findings, error) {
	now, err := tallyOf(path, stdin, aggregate.Options{})
	if err != nil {
		return nil, err
	}
	before, err := tallyOf(baselinePath, baselineStdin, aggregate.Options{})
	if err != nil {
		return nil, err
	}
	return severity.Assess(now, before), nil
}

// blamed returns the services of the causes, each once.
func blamed(f *severity.Findings) []string {
	var services []string
	for _, c := range f.Causes {
		if !slices.Contains(services, c.Service) {
			services = append(services, c.Service)
		}
	}
	return services
}

// scoreHalves sets each half of a fault-free log against the other, where no cause should be found.
func scoreHalves(w io.Writer, baselines []string, verbose bool) error {
	var claimed hitRate
	for _, path := range baselines {
		text, err := readText(path)
		if err != nil {
			return err
		}
		lines := bytes.SplitAfter(text, []byte("\n"))
		cut := len(bytes.Join(lines[:len(lines)/2], nil))
		halves := [2][]byte{text[:cut], text[cut:]}
		for i := range halves {
			f, err := assessAgainst("-", "-", bytes.NewReader(halves[i]), bytes.NewReader(halves[1-i]))
			if err != nil {
				return err
			}
			claimed.add(len(f.Causes) > 0)
			if verbose && len(f.Causes) > 0 {
				fmt.Fprintf(w, "false alarm: half %d of %s\n%s", i+1, filepath.Base(path), listCauses(f))
			}
		}
	}
	fmt.Fprintf(w, "%-26s %v\n", "cause in a fault-free half", claimed)
	return nil
}

func readText(path string) ([]byte, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := ingest.OpenText(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }() // it was only read
	return io.ReadAll(text)
}
