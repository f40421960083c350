package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/signature"
)

// scoreTemplates compares signatures with the labelled templates of each
// system in corpus/templates: NAME.jsonl has the messages, NAME.labels the labels.
func scoreTemplates(w io.Writer, corpus string, verbose bool) error {
	if corpus == "" {
		fmt.Fprintln(w, "skipped: needs --corpus")
		return nil
	}
	files, err := filepath.Glob(filepath.Join(corpus, "templates", "*.labels"))
	if err != nil || len(files) == 0 {
		return errors.Join(err, fmt.Errorf("no .labels files in %s", filepath.Join(corpus, "templates")))
	}
	fmt.Fprintf(w, "%-14s %6s %6s %9s %6s\n", "system", "true", "found", "accuracy", "F1")
	var accuracy, f1 float64
	for _, file := range files {
		system := strings.TrimSuffix(file, ".labels")
		labels, err := linesOf(file)
		if err != nil {
			return err
		}
		found, err := templatesOf(system + ".jsonl")
		if err != nil {
			return err
		}
		if len(found) != len(labels) {
			return fmt.Errorf("%s has %d labels for %d messages", file, len(labels), len(found))
		}
		g := compareGroups(labels, found)
		fmt.Fprintf(w, "%-14s %6d %6d %9.3f %6.3f\n", filepath.Base(system), g.labelled, g.found, g.accuracy, g.f1)
		if verbose {
			fmt.Fprint(w, strings.Join(g.misses, ""))
		}
		accuracy += g.accuracy / float64(len(files))
		f1 += g.f1 / float64(len(files))
	}
	fmt.Fprintf(w, "%-28s %9.3f %6.3f\n", "mean", accuracy, f1)
	return nil
}

func linesOf(file string) ([]string, error) {
	data, err := os.ReadFile(file)
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), err
}

// templatesOf returns the template of the signature of each message in a file.
func templatesOf(file string) ([]string, error) {
	lines, err := linesOf(file)
	if err != nil {
		return nil, err
	}
	leaves := make([]signature.Leaf, len(lines))
	for i, line := range lines {
		var record struct{ Message string }
		if err := sonic.UnmarshalString(line, &record); err != nil {
			return nil, fmt.Errorf("%s:%d is not JSON", file, i+1)
		}
		template, _ := redact.Text(string(signature.Mask(nil, []byte(record.Message))))
		leaves[i] = signature.Leaf{Level: ingest.Info, Template: template}
	}
	for i, s := range signature.Families(leaves) {
		lines[i] = s.Template
	}
	return lines, nil
}

// A grouping is the score of found groups against labelled ones. A group is
// right if it has exactly the records of a labelled group.
type grouping struct {
	labelled, found int
	accuracy        float64 // the share of records in right groups
	f1              float64 // of right groups, among those found and those labelled
	misses          []string
}

func compareGroups(labels, found []string) grouping {
	labelSize, foundSize, shared := map[string]int{}, map[string]int{}, map[[2]string]int{}
	for i, label := range labels {
		labelSize[label]++
		foundSize[found[i]]++
		shared[[2]string{label, found[i]}]++
	}
	g := grouping{labelled: len(labelSize), found: len(foundSize)}
	groups, records := 0, 0
	for _, pair := range slices.SortedFunc(maps.Keys(shared), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if n := shared[pair]; n == max(labelSize[pair[0]], foundSize[pair[1]]) {
			groups++
			records += n
		} else {
			g.misses = append(g.misses, fmt.Sprintf("  %4d of %.70q are in %.150q\n", n, pair[0], pair[1]))
		}
	}
	g.accuracy = float64(records) / float64(len(labels))
	g.f1 = 2 * float64(groups) / float64(g.labelled+g.found)
	return g
}
