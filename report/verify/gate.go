package verify

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/severity"
)

// A Gate judges reports about one set of logs. It takes classes and counts from
// a recount, and signatures and causes from a scan. It reads nothing after it is
// made, and is safe for concurrent use.
type Gate struct {
	counts   *Counts
	findings *severity.Findings
	required []*severity.Signature
	given    string           // what the user typed, which a report may repeat
	lines    map[string]int64 // by the base names of the inputs
	piped    bool             // an input has no name, so a report may give it any
}

// NewGate recounts in. The findings must come from a scan of it with the same
// options, and of the baselines named, if any.
func NewGate(ctx context.Context, in *ingest.Input, opts aggregate.Options, f *severity.Findings, baselines []string) (*Gate, error) {
	counts, err := recount(ctx, in, opts, true)
	if err != nil {
		return nil, err
	}
	g := &Gate{counts: counts, findings: f, lines: map[string]int64{}}
	if g.required, err = listedWithoutClass(f, report.FlagsOf(opts, baselines)); err != nil {
		return nil, err
	}
	files := slices.Clone(baselines)
	trailing := counts.trailingLines()
	for _, file := range in.Files() {
		base := baseName(file.Name)
		g.lines[base] = max(g.lines[base], counts.lastLines[file.Name]+trailing)
		g.piped = g.piped || file.Info == nil || !file.Info.Mode().IsRegular()
		files = append(files, file.Name)
	}
	filter := opts.Filter
	g.given = strings.Join(slices.Concat(files, filter.Services, filter.Where, filter.Grep, []string{opts.By, opts.Label}), " ")
	return g, nil
}

// Counts returns the gate's recount.
func (g *Gate) Counts() *Counts { return g.counts }

// Required returns the signatures that prose must name beside the classes: the
// errors without a class that the default summary lists.
func (g *Gate) Required() []*severity.Signature { return slices.Clone(g.required) }

// listedWithoutClass reads the default summary as its reader would, so that the
// gate never asks for a signature that the reader was not shown.
func listedWithoutClass(f *severity.Findings, flags report.Flags) ([]*severity.Signature, error) {
	var text strings.Builder
	if err := report.Write(&text, f, report.JSON, report.Options{Flags: flags}); err != nil {
		return nil, err
	}
	doc, err := parseSummary(text.String())
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, s := range doc.Signatures {
		listed[s.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(f.Signatures), func(s *severity.Signature) bool {
		return !listed[s.ID] || s.Class != "" || s.Level < ingest.Error
	}), nil
}

// Check judges a report.
func (g *Gate) Check(r *Report) Verdict {
	if r.summary != nil {
		return g.checkSummary(r.summary)
	}
	return g.CheckProse(r.prose)
}

// signature returns the one signature whose id starts with prefix, and whether
// any does.
func (g *Gate) signature(prefix string) (s *aggregate.Signature, exists bool) {
	return withPrefix(g.findings.Period.Signatures, prefix)
}

func withPrefix(byID []*aggregate.Signature, prefix string) (s *aggregate.Signature, exists bool) {
	i, _ := slices.BinarySearchFunc(byID, prefix, func(s *aggregate.Signature, id string) int { return strings.Compare(s.ID, id) })
	has := func(i int) bool { return i < len(byID) && strings.HasPrefix(byID[i].ID, prefix) }
	if has(i) && !has(i+1) {
		return byID[i], true
	}
	return nil, has(i)
}

// describe names a signature in a reason.
func describe(s *aggregate.Signature) string {
	if s.Class != "" {
		return fmt.Sprintf("signature %s (%s)", s.ID, s.Class)
	}
	return fmt.Sprintf("signature %s (%q)", s.ID, safe(s.Template))
}

// A Verdict is a gate's answer.
type Verdict struct {
	// Reasons says what is wrong, one printable line each; none means approved.
	// They quote names from the logs and the report.
	Reasons []string
	// Completeness is the share of the classes and required signatures that the
	// report gives with the right count, from 0 to 1.
	Completeness float64
}

func newVerdict(reasons faults, present, required int) Verdict {
	if required == 0 {
		return Verdict{reasons, 1}
	}
	// Rounded down, so that one class missing in thousands does not read as 1.
	const precision = 10_000
	return Verdict{reasons, math.Floor(float64(present*precision)/float64(required)) / precision}
}

// Approved reports whether nothing is wrong.
func (v Verdict) Approved() bool { return len(v.Reasons) == 0 }

// String returns "approved", or "rejected:" and one reason a line.
func (v Verdict) String() string {
	if v.Approved() {
		return "approved"
	}
	return "rejected:\n" + strings.Join(v.Reasons, "\n")
}

// WriteJSON writes v as one line.
func (v Verdict) WriteJSON(w io.Writer) error {
	word := "rejected"
	if v.Approved() {
		word = "approved"
	}
	return sonic.ConfigDefault.NewEncoder(w).Encode(struct {
		Verdict      string   `json:"verdict"`
		Completeness float64  `json:"completeness"`
		Reasons      []string `json:"reasons"`
	}{word, v.Completeness, append([]string{}, v.Reasons...)})
}
