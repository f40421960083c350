//go:build unix

package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

// A comparison is commands that are run in turn, and what their costs show.
type comparison struct {
	name, about string
	inputs      []string // rates are of the first; each may be made from those before it
	needsCorpus bool
	commands    []command
	conclude    func(r results) []string
}

type command struct {
	name, line string
	once       bool // too slow to repeat, and only there for scale
}

// results are a comparison's median costs by command, and sizes by input.
type results struct {
	costs map[string]cost
	sizes map[string]int64
}

func (r results) wall(name string) float64 { return r.costs[name].wall.Seconds() }
func (r results) cpu(name string) float64  { return r.costs[name].cpu.Seconds() }

func (c comparison) run(w io.Writer, l *lab, runs int) error {
	r := results{map[string]cost{}, map[string]int64{}}
	for _, input := range c.inputs {
		var err error
		if r.sizes[input], err = l.make(input); err != nil {
			return err
		}
	}
	costs := map[string][]cost{}
	// Round 0 is not counted: it brings inputs and programs into the page cache.
	for round := range runs + 1 {
		for _, cmd := range c.commands {
			if cmd.once && round != 1 {
				continue
			}
			spent, err := l.run(cmd.line)
			if err != nil {
				return err
			}
			if round > 0 {
				costs[cmd.name] = append(costs[cmd.name], spent)
			}
		}
	}

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\twall s\tCPU s\tGB/s\tpeak MiB\t")
	for _, cmd := range c.commands {
		m := typical(costs[cmd.name])
		r.costs[cmd.name] = m
		rate := fmt.Sprintf("%.2f", float64(r.sizes[c.inputs[0]])/1e9/m.wall.Seconds())
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%s\t%d\t\n", cmd.name, m.wall.Seconds(), m.cpu.Seconds(), rate, m.peak>>20)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, line := range c.conclude(r) {
		fmt.Fprintln(w, line)
	}
	_, err := fmt.Fprintln(w)
	return err
}

// typical returns the median times and the highest peak.
func typical(costs []cost) cost {
	median := func(of func(cost) time.Duration) time.Duration {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
		return of(costs[len(costs)/2])
	}
	return cost{
		wall: median(func(c cost) time.Duration { return c.wall }),
		cpu:  median(func(c cost) time.Duration { return c.cpu }),
		peak: slices.MaxFunc(costs, func(a, b cost) int { return cmp.Compare(a.peak, b.peak) }).peak,
	}
}
