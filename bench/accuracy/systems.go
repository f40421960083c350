package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/logtriage/logtriage/bench/recorded"
)

// scoreSystems scores the diagnosis on the recorded systems, or on those in the corpus if there is one.
func scoreSystems(w io.Writer, corpus string, verbose bool) error {
	if corpus == "" {
		corpus = "testdata"
	}
	systems, err := filepath.Glob(filepath.Join(corpus, "systems", "*"))
	if err != nil {
		return err
	}
	for _, system := range systems {
		cases, err := recorded.Cases(system)
		if err != nil {
			return err
		}
		held, tried := map[string]int{}, map[string]int{}
		for _, c := range cases {
			f, err := c.Assess()
			if err != nil {
				return err
			}
			marks := c.Marks(f)
			for _, name := range slices.Sorted(maps.Keys(marks)) {
				if tried[name]++; marks[name] {
					held[name]++
				} else if verbose {
					fmt.Fprintf(w, "  %s misses %s\n", filepath.Base(c.Dir), name)
				}
			}
		}
		if len(cases) > 0 {
			fmt.Fprintf(w, "%-12s", filepath.Base(system))
			for _, name := range slices.Sorted(maps.Keys(tried)) {
				fmt.Fprintf(w, "  %s %d/%d", name, held[name], tried[name])
			}
			fmt.Fprintln(w)
		}
	}
	return nil
}
