package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

// A dialect is what a scan of one logger's file should find. What is null is not scored.
type dialect struct {
	Records     int64            `json:"records"`
	Levels      map[string]int64 `json:"levels"`
	Service     *string          `json:"service"`
	ErrorGroups []int64          `json:"error_groups"`
	Classes     []string         `json:"classes"`
	First       time.Time        `json:"first"`
}

// scoreDialects scans each logger's file, from the corpus or else from testdata.
func scoreDialects(w io.Writer, corpus string, _ bool) error {
	if corpus == "" {
		corpus = "testdata"
	}
	results, err := checkDialects(filepath.Join(corpus, "dialects"))
	if err != nil {
		return err
	}
	right := 0
	for _, name := range slices.Sorted(maps.Keys(results)) {
		if len(results[name]) == 0 {
			right++
		}
		for _, miss := range results[name] {
			fmt.Fprintf(w, "%s: %s\n", name, miss)
		}
	}
	fmt.Fprintf(w, "%d of %d files give all that is expected\n", right, len(results))
	return nil
}

// checkDialects returns the misses of each file that dir's expected.json lists.
func checkDialects(dir string) (map[string][]string, error) {
	labels, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		return nil, err
	}
	var expected map[string]dialect
	if err := sonic.Unmarshal(labels, &expected); err != nil {
		return nil, fmt.Errorf("expected.json: %w", err)
	}
	results := map[string][]string{}
	for name, want := range expected {
		in := ingest.Open([]string{filepath.Join(dir, name)}, ingest.OpenOptions{})
		tally, err := aggregate.Scan(context.Background(), in, aggregate.Options{})
		if err = errors.Join(err, in.Close()); err != nil {
			return nil, err
		}
		period, _ := aggregate.Group(tally, nil)
		results[name] = want.misses(period)
	}
	return results, nil
}

func (want dialect) misses(p *aggregate.Period) (misses []string) {
	check := func(what string, got, want any) {
		if fmt.Sprint(got) != fmt.Sprint(want) {
			misses = append(misses, fmt.Sprintf("%s: got %v, want %v", what, got, want))
		}
	}
	levels, classes, services := map[string]int64{}, map[string]bool{}, []string{}
	var groups []int64
	for _, s := range p.Signatures {
		levels[s.Level.String()] += s.Count
		if s.Class != "" {
			classes[s.Class] = true
		}
		if s.Level >= ingest.Error {
			groups = append(groups, s.Count)
		}
	}
	for _, s := range p.Services {
		if s.Name != "" {
			services = append(services, s.Name)
		}
	}
	slices.Sort(groups)
	slices.Reverse(groups)

	check("records", p.Records, want.Records)
	check("malformed lines", p.Stats.Malformed, 0)
	check("first", p.From.UTC(), want.First)
	check("classes", slices.Sorted(maps.Keys(classes)), slices.Sorted(slices.Values(want.Classes)))
	if want.Levels != nil {
		check("levels", levels, want.Levels)
	}
	if want.Service != nil {
		check("services", services, []string{*want.Service})
	}
	if want.ErrorGroups != nil {
		check("error groups", groups, want.ErrorGroups)
	}
	return misses
}
