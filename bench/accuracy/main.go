// Accuracy scores logtriage against inputs whose right answers are known.
//
//	go run ./bench/accuracy [--corpus DIR] [-v] [SUITE...]
package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"
)

// A suite prints its scores. It reads labelled data from corpus, and says what
// it skipped when corpus is empty. With verbose it also prints each miss.
type suite struct {
	name string
	run  func(w io.Writer, corpus string, verbose bool) error
}

var suites = []suite{
	{"dialects", scoreDialects},
	{"templates", scoreTemplates},
	{"generated", scoreGenerated},
	{"systems", scoreSystems},
	{"incidents", scoreIncidents},
	{"builds", scoreBuilds},
	{"ci", scoreCI},
	{"actions", scoreActions},
}

func main() {
	corpus := pflag.String("corpus", "", "folder of labelled logs")
	verbose := pflag.BoolP("verbose", "v", false, "print each miss")
	pflag.Parse()
	if err := run(os.Stdout, pflag.Args(), *corpus, *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, names []string, corpus string, verbose bool) error {
	for _, name := range names {
		if !slices.ContainsFunc(suites, func(s suite) bool { return s.name == name }) {
			return fmt.Errorf("no suite named %q", name)
		}
	}
	for _, s := range suites {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		fmt.Fprintf(w, "== %s\n", s.name)
		if err := s.run(w, corpus, verbose); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintln(w)
	}
	return nil
}
