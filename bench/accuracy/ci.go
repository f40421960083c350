package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/severity/blame"
)

// citedLines is how much a reader is allowed to look at.
const citedLines = 50

// A lineRange is a first and a last line.
type lineRange [2]int

// scoreCI counts the logs in corpus/ci whose candidates cite the labelled failure.
func scoreCI(w io.Writer, corpus string, verbose bool) error {
	if corpus == "" {
		fmt.Fprintln(w, "skipped: needs --corpus")
		return nil
	}
	var labels map[string]struct{ Ranges []lineRange }
	data, err := os.ReadFile(filepath.Join(corpus, "ci", "expected.json"))
	if err = cmp.Or(err, sonic.Unmarshal(data, &labels)); err != nil || len(labels) == 0 {
		return cmp.Or(err, fmt.Errorf("no labels in %s", filepath.Join(corpus, "ci")))
	}
	var (
		all, first, tail, unknown share
		sizes                     []int
	)
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		log, p, err := triageFailedJob(filepath.Join(corpus, "ci", name))
		if err != nil {
			return err
		}
		cited, labelled := p.citations(), labels[name].Ranges
		hit := touches(cited, labelled)
		all.add(hit)
		first.add(touches(cited[:min(len(cited), 1)], labelled))
		tail.add(touches([]lineRange{{log.Lines - citedLines + 1, log.Lines}}, labelled))
		unknown.add(p.isUnknown())
		sizes = append(sizes, p.size)
		if verbose && !hit {
			fmt.Fprintf(w, "%s: cites %v of %d lines, want %v\n", name, cited, log.Lines, labelled)
		}
	}
	fmt.Fprintf(w, "the first %d cited lines touch the failure  %v logs\n", citedLines, all)
	fmt.Fprintf(w, "the first candidate alone does              %v\n", first)
	fmt.Fprintf(w, "the log's last %d lines do                  %v\n", citedLines, tail)
	fmt.Fprintf(w, "unknown failures                            %v\n", unknown)
	fmt.Fprintf(w, "packet size                                 %s\n", describeSizes(sizes))
	return nil
}

// triageFailedJob makes the packet for a log of which nothing is known but that it failed.
func triageFailedJob(name string) (*buildlog.Log, *readPacket, error) {
	log, err := readBuildLog(name, buildlog.Options{ExitCode: new(1)})
	if err != nil || log == nil {
		return nil, nil, fmt.Errorf("%s: %w", name, cmp.Or(err, os.ErrNotExist))
	}
	p, err := readBack(packet.New(blame.Assess(log, blame.Evidence{}), packet.Options{}))
	return log, p, err
}

// citations is the candidates' ranges, in rank order, up to citedLines lines in all.
func (p *readPacket) citations() (cited []lineRange) {
	left := citedLines
	for _, d := range p.leads() {
		if n := min(d.Source.EndLine-d.Source.StartLine+1, left); n > 0 {
			cited, left = append(cited, lineRange{d.Source.StartLine, d.Source.StartLine + n - 1}), left-n
		}
	}
	return cited
}

func touches(cited, labelled []lineRange) bool {
	return slices.ContainsFunc(cited, func(a lineRange) bool {
		return slices.ContainsFunc(labelled, func(b lineRange) bool { return a[0] <= b[1] && b[0] <= a[1] })
	})
}
