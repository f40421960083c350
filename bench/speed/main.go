//go:build unix

// Speed times whole logtriage processes beside DuckDB, Polars and one another, in turn on
// the same inputs, and prints a Markdown table. It needs duckdb, gzip and a python that has
// Polars on the PATH, and is run from the repository's root:
//
//	go run ./bench/speed [--size 1GB] [--runs 5] [--other BINARY] [ROW...]
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/spf13/pflag"
)

type options struct {
	size, dir, other string
	runs             int
}

func main() {
	var o options
	pflag.StringVar(&o.size, "size", "1GB", "size of the logs")
	pflag.IntVar(&o.runs, "runs", 5, "runs of each command, of which the median counts; 0 only makes the inputs")
	pflag.StringVar(&o.dir, "dir", ".cache/bench", "where inputs are made and kept")
	pflag.StringVar(&o.other, "other", "", "another logtriage binary to run beside this one")
	compressed := pflag.String("gunzip", "", "only decompress this file as logtriage does, and discard it")
	pflag.Parse()
	var err error
	if *compressed != "" {
		err = gunzip(*compressed)
	} else {
		err = run(os.Stdout, pflag.Args(), o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, names []string, o options) error {
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			return fmt.Errorf("no row named %q", name)
		}
	}
	bytes, err := humanize.ParseBytes(o.size)
	if err != nil || o.runs < 0 {
		return errors.New("--size wants a size such as 1GB, and --runs a number from 0 up")
	}
	lab, err := newLab(filepath.Join(o.dir, o.size), int64(bytes), o.other)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return len(names) > 0 && !slices.Contains(names, r.name) || r.name == otherName && o.other == ""
	})
	sizes := map[string]int64{}
	for _, r := range chosen {
		for _, input := range r.inputs {
			if sizes[input], err = lab.make(input); err != nil {
				return err
			}
		}
	}
	if o.runs == 0 {
		return nil
	}
	fmt.Fprint(w, header)
	t := table{lab, o.runs, map[string]cost{}}
	for _, r := range chosen {
		if err := t.write(w, r, sizes); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func gunzip(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	z, err := gzip.NewReader(f)
	if err == nil {
		_, err = io.Copy(io.Discard, z)
	}
	return errors.Join(err, f.Close())
}
