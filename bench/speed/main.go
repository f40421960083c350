//go:build unix

// Speed times whole logtriage processes against DuckDB and against bare reads,
// in alternating runs on the same inputs. It needs duckdb, jq, gzip and zstd on
// the PATH, and is run from the repository's root:
//
//	go run ./bench/speed [--size 1GB] [--runs 5] [--corpus DIR] [COMPARISON...]
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

func main() {
	size := pflag.String("size", "1GB", "size of the generated logs")
	runs := pflag.Int("runs", 5, "runs of each command, of which the median counts")
	corpus := pflag.String("corpus", "", "folder of labelled logs, for the comparison on real ones")
	dir := pflag.String("dir", ".cache/bench", "where inputs are made and kept")
	pflag.Parse()
	if err := run(os.Stdout, pflag.Args(), *size, *runs, *corpus, *dir); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, names []string, size string, runs int, corpus, dir string) error {
	for _, name := range names {
		if !slices.ContainsFunc(comparisons, func(c comparison) bool { return c.name == name }) {
			return fmt.Errorf("no comparison named %q", name)
		}
	}
	bytes, err := humanize.ParseBytes(size)
	if err != nil || runs < 1 {
		return fmt.Errorf("--size wants a size such as 1GB, and --runs a number from 1 up")
	}
	lab, err := newLab(filepath.Join(dir, size), int64(bytes), corpus)
	if err != nil {
		return err
	}
	for _, c := range comparisons {
		if len(names) > 0 && !slices.Contains(names, c.name) {
			continue
		}
		fmt.Fprintf(w, "== %s: %s\n", c.name, c.about)
		if c.needsCorpus && corpus == "" {
			fmt.Fprint(w, "skipped: it needs --corpus\n\n")
			continue
		}
		if err := c.run(w, lab, runs); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}
