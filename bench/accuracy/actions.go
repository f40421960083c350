package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

// criticalLines reads the lines that a job's labels call critical to its diagnosis.
func criticalLines(name string) (critical []lineRange, err error) {
	var labels struct {
		Signals []struct {
			Importance string
			Lines      []lineRange `json:"evidence_lines"`
		}
	}
	data, err := os.ReadFile(name)
	err = cmp.Or(err, sonic.Unmarshal(data, &labels))
	for _, signal := range labels.Signals {
		if signal.Importance == "critical" {
			critical = append(critical, signal.Lines...)
		}
	}
	return critical, err
}

// scoreActions counts the jobs in corpus/actions whose first candidate cites a
// critical line, and those where it has a known kind.
func scoreActions(w io.Writer, corpus string, verbose bool) error {
	if corpus == "" {
		fmt.Fprintln(w, "skipped: needs --corpus")
		return nil
	}
	files, err := filepath.Glob(filepath.Join(corpus, "actions", "*", "expected.json"))
	if err != nil || len(files) == 0 {
		return cmp.Or(err, fmt.Errorf("no labels in %s", filepath.Join(corpus, "actions")))
	}
	var first, all, known share
	for _, file := range files {
		critical, err := criticalLines(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		_, p, err := triageFailedJob(filepath.Join(filepath.Dir(file), "build.log.zst"))
		if err != nil {
			return err
		}
		cited := p.citations()
		hit := touches(cited[:min(len(cited), 1)], critical)
		first.add(hit)
		all.add(touches(cited, critical))
		known.add(!p.isUnknown())
		if verbose && (!hit || p.isUnknown()) {
			fmt.Fprintf(w, "%s: cites %v, want %v; %s: %t\n", filepath.Base(filepath.Dir(file)), cited, critical, buildlog.UnknownError, p.isUnknown())
		}
	}
	fmt.Fprintf(w, "the first candidate cites a critical line  %v logs\n", first)
	fmt.Fprintf(w, "the first %d cited lines have one          %v\n", citedLines, all)
	fmt.Fprintf(w, "the first candidate has a known kind       %v\n", known)
	return nil
}
