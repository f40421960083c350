//go:build unix

package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// A table runs rows, and writes them as Markdown.
type table struct {
	lab   *lab
	runs  int
	costs map[string]cost // by command, so that one that several rows need is measured once
}

const header = "| Input | Wall | CPU | Memory | Beside | Against the fastest |\n|---|--:|--:|--:|---|---|\n"

// write measures a row whose inputs have been made, and are of these sizes.
func (t *table) write(w io.Writer, r row, sizes map[string]int64) error {
	commands := []string{r.command}
	for _, other := range r.against {
		commands = append(commands, other.command)
	}
	if err := t.measure(commands, r.inputs); err != nil {
		return err
	}
	var beside []string
	for _, other := range r.against {
		beside = append(beside, fmt.Sprintf("%s %.2f s", other.name, t.costs[other.command].wall.Seconds()))
	}
	best := slices.MinFunc(r.against, func(a, b rival) int { return cmp.Compare(t.costs[a.command].wall, t.costs[b.command].wall) })
	ours, theirs := result{t.costs[r.command], sizes[r.inputs[0]]}, result{t.costs[best.command], sizes[cmp.Or(best.input, r.inputs[0])]}
	_, err := fmt.Fprintf(w, "| %s | %.2f s | %.2f s | %d MiB | %s | %s |\n",
		r.about, ours.wall.Seconds(), ours.cpu.Seconds(), ours.peak>>20, strings.Join(beside, ", "), r.conclude(ours, theirs))
	return err
}

// measure runs in turn the commands that have no cost yet, after bringing their inputs into the page cache.
func (t *table) measure(commands, inputs []string) error {
	if _, err := t.lab.run("find " + strings.Join(inputs, " ") + " -type f -exec cat {} +"); err != nil {
		return err
	}
	costs := map[string][]cost{}
	for range t.runs {
		for _, command := range commands {
			if _, known := t.costs[command]; known {
				continue
			}
			spent, err := t.lab.run(command)
			if err != nil {
				return err
			}
			costs[command] = append(costs[command], spent)
		}
	}
	for command, all := range costs {
		t.costs[command] = typical(all)
	}
	return nil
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
