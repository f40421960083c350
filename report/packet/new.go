package packet

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate/cluster"
	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/severity/blame"
)

const (
	maxCandidates = 5
	// maxRepresentatives shows that a cluster's errors are alike; more only repeat it.
	maxRepresentatives = 3
	// maxActed is how many candidates get a next action: a repair should do little.
	maxActed = 3
)

// Options describes the run that a packet is about.
type Options struct {
	Profile string   // the caller's name for this check; "" is "default"
	Command []string // the command that ran, if known
	// Artifacts lists the files that hold the run, the log that was read first.
	Artifacts []buildlog.Artifact
	Previous  *Previous // the packet before the last repair, or nil
	Notes     []string  // what the reader should know of the evidence
}

// New makes the packet for an assessment.
func New(a *blame.Assessment, opts Options) *Packet {
	doc := document{
		Schema: schema, Profile: redact.Safe(cmp.Or(opts.Profile, "default")), Notice: notice, Verdict: a.Verdict, ExitCode: a.Log.ExitCode,
		Notes:   slices.Concat(a.Log.Notes, opts.Notes),
		Metrics: metrics{Lines: a.Log.Lines, Found: a.Log.Dropped, Clusters: len(a.Candidates), Redactions: a.Log.Redactions},
	}
	logName := "log"
	for i, file := range opts.Artifacts {
		doc.Artifacts = append(doc.Artifacts, artifactRef{redact.Safe(file.Path), file.Size, file.Whole, file.Size > 0})
		if i == 0 {
			logName = redact.Safe(filepath.Base(file.Path))
		}
	}
	if len(opts.Artifacts) > 1 && !opts.Artifacts[0].Whole {
		doc.Notes = append(doc.Notes, "the log may be truncated: a process that the command left behind still held its output open")
	}
	var ids []string
	for i, c := range a.Candidates {
		id := clusterID(c, ids)
		ids, doc.Metrics.Found = append(ids, id), doc.Metrics.Found+c.Count
		if i >= maxCandidates {
			doc.Others = append(doc.Others, id)
			continue
		}
		doc.add(c, id, logName)
	}
	for _, f := range a.Flaky {
		first, last := f.Lines()
		doc.Flaky = append(doc.Flaky, flakyTest{f.Test, strings.Join(f.Reasons, "; ") + "; it failed at " + source{logName, first, last}.String()})
	}
	doc.Summary, doc.Actions = summarise(a, logName), nextActions(a, logName)
	doc.Command = safeArguments(opts.Command)
	if len(a.Candidates) > 0 {
		doc.Focused = focusedCommand(a.Candidates[0].Errors[0].Diagnostic, doc.Command)
	}
	if len(doc.Command) == 0 {
		doc.Command, doc.Focused = doc.Focused, nil
	}
	if opts.Previous != nil {
		doc.compare(opts.Previous, ids, a)
	}
	return &Packet{doc: doc, lines: a.Log.Tail}
}

// oldSuffix marks the part of a cluster that the baseline has too, whether or not
// there is a new part, so that mending the new one does not change the old one's id.
const oldSuffix = "-old"

// clusterID tells a cluster's old or flaky part from its new one, which ranks first.
func clusterID(c *blame.Candidate, taken []string) string {
	switch {
	case c.Flaky && slices.Contains(taken, c.ID):
		return c.ID + "-flaky"
	case !c.Flaky && c.Errors[0].Correlation == blame.BaselineMatch:
		return c.ID + oldSuffix
	}
	return c.ID
}

func (doc *document) add(c *blame.Candidate, id, logName string) {
	lead := len(doc.Diagnostics)
	for _, e := range representatives(c.Errors) {
		d := newDiagnostic(e, fmt.Sprintf("d%d", len(doc.Diagnostics)+1), logName)
		d.cluster, d.Confidence = id, c.Confidence
		doc.Diagnostics = append(doc.Diagnostics, d)
	}
	e := c.Errors[0]
	files := []string{}
	for _, file := range slices.Concat([]string{e.File}, c.Files) {
		if file != "" && (len(files) == 0 || file != e.File) {
			files = append(files, file)
		}
	}
	doc.Candidates = append(doc.Candidates, candidate{
		Kind: e.Kind, Summary: describe(c), Evidence: doc.Diagnostics[lead].Source.String(), Files: files, Confidence: c.Confidence,
		DiagnosticID: doc.Diagnostics[lead].ID, ClusterID: id, Count: c.Count, Strategy: strategy(c), guessed: e.IsGuess(),
	})
}

// representatives picks the lead, and then errors that add a file or a test to it.
func representatives(errs []*blame.Error) []*blame.Error {
	var picked []*blame.Error
	for _, anyWillDo := range []bool{false, true} {
		for _, e := range errs {
			alike := func(p *blame.Error) bool { return p == e || !anyWillDo && p.File == e.File && p.Test == e.Test }
			if len(picked) < maxRepresentatives && !slices.ContainsFunc(picked, alike) {
				picked = append(picked, e)
			}
		}
	}
	return picked
}

func newDiagnostic(e *blame.Error, id, logName string) diagnostic {
	first, last := e.Lines()
	return diagnostic{
		ID: id, Kind: e.Kind, Severity: severityOf(e.Diagnostic), BuildSystem: e.BuildSystem, Source: source{logName, first, last},
		Location: location{e.File, e.Line, e.Column, e.Module, e.Package, e.Test, e.Task},
		Code:     e.Code, Message: e.Message, Normalized: cluster.Template(e.Diagnostic), Expected: e.Expected, Actual: e.Actual, Report: e.Report,
		PatchRelated: e.PatchRelated, ending: e.Ending, count: e.Count, excerpt: e.Excerpt, link: correlation{id, e.Correlation, e.Reason, e.Confidence},
	}
}

// severityOf is FATAL for what stopped the run itself, rather than a check in it.
func severityOf(d *buildlog.Diagnostic) string {
	if d.Certain && (d.Kind == buildlog.InfrastructureError || d.Kind == buildlog.Timeout && d.Test == "" || d.Code == "panic") {
		return "FATAL"
	}
	return "ERROR"
}

// describe is a candidate's summary, which quotes the log.
func describe(c *blame.Candidate) string {
	e := c.Errors[0]
	text := e.Message
	if e.Test != "" {
		text = e.Test + ": " + text
	}
	if e.Kind == buildlog.Timeout {
		text += " (" + hangs[e.Code].looksLike + ")"
	}
	if c.Count > 1 {
		text = fmt.Sprintf("%d errors in %s, such as %s", c.Count, plural(max(len(c.Files), 1), "file"), text)
	}
	return text
}

func (s source) String() string {
	if s.Start == 0 {
		return s.Artifact + " is empty"
	}
	return fmt.Sprintf("%s lines %d-%d", s.Artifact, s.Start, s.End)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
