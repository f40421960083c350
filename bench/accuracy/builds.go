package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/severity/blame"
)

// anyOf is one value or a list of acceptable ones. If it is empty, any will do.
type anyOf[T comparable] []T

func (a *anyOf[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && string(data) != "null" {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return sonic.Unmarshal(data, (*[]T)(a))
}

func (a anyOf[T]) admits(value T) bool { return len(a) == 0 || slices.Contains(a, value) }

// A buildCase is an expected.json; testdata/builds/README.md explains the keys.
type buildCase struct {
	Command        []string
	ExitCode       int `json:"exit_code"`
	Workspace      string
	Verdict        anyOf[blame.Verdict]
	Kind           anyOf[buildlog.Kind]
	File           anyOf[string]
	Line           anyOf[int]
	Test           string
	EvidenceLine   anyOf[int] `json:"evidence_line"`
	MustNotContain []string   `json:"must_not_contain"`
	NotInActions   []string   `json:"not_in_actions"`
}

// A readPacket is what the suites read back from a packet's JSON.
type readPacket struct {
	Verdict               blame.Verdict
	OneLineSummary        string
	LikelyNextActions     []string
	RootCauseCandidates   []struct{ DiagnosticID string }
	ActionableDiagnostics []readDiagnostic
	size                  int
}

type readDiagnostic struct {
	ID       string
	Kind     buildlog.Kind
	Source   struct{ StartLine, EndLine int }
	Location struct {
		File, TestName string
		Line           int
	}
}

// leads lists each candidate's own diagnostic, in rank order.
func (p *readPacket) leads() (leads []readDiagnostic) {
	for _, c := range p.RootCauseCandidates {
		if i := slices.IndexFunc(p.ActionableDiagnostics, func(d readDiagnostic) bool { return d.ID == c.DiagnosticID }); i >= 0 {
			leads = append(leads, p.ActionableDiagnostics[i])
		}
	}
	return leads
}

func readBack(p *packet.Packet) (*readPacket, error) {
	out, err := p.Render(packet.JSON, 0)
	read := &readPacket{size: len(out)}
	return read, cmp.Or(err, sonic.Unmarshal(out, read))
}

// readBuildLog returns nil for a log that does not exist.
func readBuildLog(name string, opts buildlog.Options) (*buildlog.Log, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return buildlog.Read(context.Background(), bytes.NewReader(data), opts)
}

// A buildResult is the outcome of one case.
type buildResult struct {
	name   string
	want   buildCase
	got    *readPacket
	misses []string // of the first candidate
	faults []string // of the verdict, and of safety
}

func checkBuilds(dir string) ([]*buildResult, error) {
	files, err := filepath.Glob(filepath.Join(dir, "*", "expected.json"))
	if err != nil || len(files) == 0 {
		return nil, errors.Join(err, fmt.Errorf("no cases in %s", dir))
	}
	var results []*buildResult
	for _, file := range files {
		r := &buildResult{name: filepath.Base(filepath.Dir(file))}
		if err := r.run(filepath.Dir(file)); err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		results = append(results, r)
	}
	return results, nil
}

func (r *buildResult) run(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err = cmp.Or(err, sonic.Unmarshal(data, &r.want)); err != nil {
		return err
	}
	opts := buildlog.Options{Command: r.want.Command, Workspace: r.want.Workspace}
	if diff, err := os.ReadFile(filepath.Join(dir, "patch.diff")); err == nil {
		if opts.Patch, err = buildlog.ReadPatch(bytes.NewReader(diff)); err != nil {
			return err
		}
	}
	baseline, baselineErr := readBuildLog(filepath.Join(dir, "baseline.log"), opts)
	rerun, rerunErr := readBuildLog(filepath.Join(dir, "rerun.log"), opts)
	opts.ExitCode = &r.want.ExitCode
	log, err := readBuildLog(filepath.Join(dir, "build.log"), opts)
	if err = errors.Join(err, baselineErr, rerunErr); err != nil || log == nil {
		return cmp.Or(err, errors.New("no build.log"))
	}
	evidence := blame.Evidence{Patch: opts.Patch, Baseline: baseline}
	if rerun != nil {
		evidence.Reruns = append(evidence.Reruns, rerun)
	}
	artifacts := []buildlog.Artifact{{Path: "build.log", Size: log.Bytes, Whole: true}}
	p := packet.New(blame.Assess(log, evidence), packet.Options{Command: opts.Command, Artifacts: artifacts})
	if r.got, err = readBack(p); err != nil {
		return err
	}
	r.checkLead()
	return r.checkWhole(p)
}

func (r *buildResult) checkLead() {
	var lead readDiagnostic
	if leads := r.got.leads(); len(leads) > 0 {
		lead = leads[0]
	}
	expect := func(ok bool, what string, got, want any) {
		if !ok {
			r.misses = append(r.misses, fmt.Sprintf("%s is %v, want %v", what, got, want))
		}
	}
	want, at := r.want, lead.Location
	cited := func(line int) bool { return lead.Source.StartLine <= line && line <= lead.Source.EndLine }
	expect(want.Kind.admits(lead.Kind), "kind", lead.Kind, want.Kind)
	expect(want.File.admits(at.File), "file", at.File, want.File)
	expect(want.Line.admits(at.Line), "line", at.Line, want.Line)
	expect(strings.Contains(at.TestName, want.Test), "test", at.TestName, want.Test)
	expect(len(want.EvidenceLine) == 0 || slices.ContainsFunc(want.EvidenceLine, cited), "evidence", lead.Source, want.EvidenceLine)
}

func (r *buildResult) checkWhole(p *packet.Packet) error {
	if !r.want.Verdict.admits(r.got.Verdict) {
		r.faults = append(r.faults, fmt.Sprintf("verdict is %s, want %s", r.got.Verdict, r.want.Verdict))
	}
	advice := strings.Join(append(r.got.LikelyNextActions, r.got.OneLineSummary), "\n")
	for _, text := range r.want.NotInActions {
		if strings.Contains(advice, text) {
			r.faults = append(r.faults, fmt.Sprintf("the advice has %q", text))
		}
	}
	for _, format := range []packet.Format{packet.JSON, packet.Text, packet.Markdown, packet.GitHub} {
		out, err := p.Render(format, 0)
		if err != nil {
			return err
		}
		for _, text := range r.want.MustNotContain {
			if bytes.Contains(out, []byte(text)) {
				r.faults = append(r.faults, fmt.Sprintf("the %s has %q", format, text))
			}
		}
	}
	return nil
}

// scoreBuilds judges each labelled build, from the corpus or else from testdata.
func scoreBuilds(w io.Writer, corpus string, _ bool) error {
	results, err := checkBuilds(filepath.Join(cmp.Or(corpus, "testdata"), "builds"))
	if err != nil {
		return err
	}
	var right, parsed, first, blamed, unknown share
	var sizes []int
	for _, r := range results {
		for _, miss := range slices.Concat(r.faults, r.misses) {
			fmt.Fprintf(w, "%s: %s\n", r.name, miss)
		}
		sizes = append(sizes, r.got.size)
		right.add(len(r.faults)+len(r.misses) == 0)
		if !r.want.Verdict.admits(blame.FailPatchRelated) {
			blamed.add(r.got.Verdict == blame.FailPatchRelated)
		}
		if r.want.ExitCode == 0 {
			continue
		}
		first.add(len(r.misses) == 0)
		unknown.add(r.got.isUnknown())
		if !r.want.Kind.admits(buildlog.UnknownError) {
			parsed.add(!r.got.isUnknown())
		}
	}
	fmt.Fprintf(w, "all that is expected       %v cases\n", right)
	fmt.Fprintf(w, "parse coverage             %v failures of a known kind\n", parsed)
	fmt.Fprintf(w, "first-candidate precision  %v failures\n", first)
	fmt.Fprintf(w, "wrongly blamed patches     %v cases that are not the patch's\n", blamed)
	fmt.Fprintf(w, "unknown failures           %v failures\n", unknown)
	fmt.Fprintf(w, "packet size                %s\n", describeSizes(sizes))
	return nil
}

func (p *readPacket) isUnknown() bool {
	leads := p.leads()
	return len(leads) == 0 || leads[0].Kind == buildlog.UnknownError
}

// A share counts how often something holds.
type share struct{ hits, total int }

func (s *share) add(hit bool) {
	if s.total++; hit {
		s.hits++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%5.1f%%  %d of %d", 100*float64(s.hits)/float64(max(s.total, 1)), s.hits, s.total)
}

func describeSizes(sizes []int) string {
	slices.Sort(sizes)
	return fmt.Sprintf("median %d bytes of JSON, largest %d", sizes[len(sizes)/2], sizes[len(sizes)-1])
}
