package verify

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// A Gate judges reports about one set of logs. It takes classes and counts from
// a second read, and signatures and causes from a scan. It reads nothing after it is
// made, and is safe for concurrent use.
type Gate struct {
	counts     *Counts
	findings   *severity.Findings
	required   []*severity.Signature
	quotations quotations
	given      string           // what the user typed, which a report may repeat
	lines      map[string]int64 // by the base names of the inputs
	byClass    map[string][]*aggregate.Signature
	changes    map[*aggregate.Signature][]int64 // the Unix seconds of its events
	piped      bool                             // an input has no name, so a report may give it any
}

// NewGate reads in again. The findings must come from a scan of it with the same
// options, and of the baselines named, if any.
func NewGate(ctx context.Context, in *ingest.Input, opts aggregate.Options, f *severity.Findings, baselines []string) (*Gate, error) {
	counts, err := secondRead(ctx, in, opts, true)
	if err != nil {
		return nil, err
	}
	g := &Gate{counts: counts, findings: f, lines: map[string]int64{}}
	g.required = report.Required(f, report.FlagsOf(opts, baselines))
	g.quotations = quotationsOf(f)
	g.index()
	if zone := opts.Read.Zone; zone != nil {
		for _, t := range []time.Time{f.Period.From, f.Period.To} {
			_, offset := t.In(zone).Zone()
			counts.zones[offset] = true
		}
	}
	files := slices.Clone(baselines)
	trailing := counts.trailingLines()
	for _, file := range in.Files() {
		base := baseName(file.Name)
		g.lines[base] = max(g.lines[base], counts.lastLines[file.Name]+trailing)
		g.piped = g.piped || file.Info == nil || !file.Info.Mode().IsRegular()
		files = append(files, file.Name)
	}
	for name, last := range counts.lastLines {
		if scheme, _ := source.Cut(name); scheme != "" { // a report may shorten a stream's long name
			g.lines[baseName(name)], g.piped = max(g.lines[baseName(name)], last+trailing), true
			files = append(files, name)
		}
	}
	filter := opts.Filter
	g.given = strings.Join(slices.Concat(files, filter.Services, filter.Where, filter.Grep, []string{opts.By, opts.Label}), " ")
	return g, nil
}

// Counts returns the gate's second read.
func (g *Gate) Counts() *Counts { return g.counts }

// Required returns the signatures that prose must name beside the classes: the
// errors without a class that the default summary lists, unless they are steady or the incident's.
func (g *Gate) Required() []*severity.Signature { return slices.Clone(g.required) }

func (g *Gate) index() {
	g.byClass, g.changes = map[string][]*aggregate.Signature{}, map[*aggregate.Signature][]int64{}
	for _, s := range g.findings.Period.Signatures {
		g.byClass[s.Class] = append(g.byClass[s.Class], s)
	}
	note := func(s *severity.Signature, t time.Time) {
		if s != nil && !t.IsZero() {
			g.changes[s.Signature] = append(g.changes[s.Signature], t.Unix())
		}
	}
	for _, c := range g.findings.Causes {
		note(c.Signature, c.Onset)
	}
	for _, e := range g.findings.Events {
		note(e.Signature, e.Time)
	}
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
	// Reasons says what is wrong, one printable line each, false claims first; none means approved.
	// They quote names from the logs and the report.
	Reasons []string
	// Completeness is the share of the classes and required signatures that the
	// report gives with the right count, from 0 to 1.
	Completeness float64
	// Unchecked holds the sentences with a figure that the logs could not confirm or refute.
	Unchecked []string
}

func newVerdict(f faults, present, required int) Verdict {
	if required == 0 {
		return Verdict{Reasons: f.reasons(), Completeness: 1}
	}
	// Rounded down, so that one class missing in thousands does not read as 1.
	const precision = 10_000
	return Verdict{Reasons: f.reasons(), Completeness: math.Floor(float64(present*precision)/float64(required)) / precision}
}

// Approved reports whether nothing is wrong.
func (v Verdict) Approved() bool { return len(v.Reasons) == 0 }

// String returns "approved", or "rejected:" and one reason a line, and then how much was left unchecked.
func (v Verdict) String() string {
	text := "approved"
	if !v.Approved() {
		text = "rejected:\n" + strings.Join(v.Reasons, "\n")
	}
	if n := len(v.Unchecked); n > 0 {
		text += "\nunchecked: " + words.Of(n, "sentence") + " with a figure that the logs cannot test; see --json"
	}
	return text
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
		Unchecked    []string `json:"unchecked"`
	}{word, v.Completeness, append([]string{}, v.Reasons...), append([]string{}, v.Unchecked...)})
}
