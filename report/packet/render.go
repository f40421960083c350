package packet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/model"
)

// A Format is a way to write a packet.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	GitHub   Format = "github" // annotations for GitHub Actions
)

// DefaultBudget is about 2,000 tokens.
const DefaultBudget = 8 << 10

var errBudget = errors.New("the budget is too small")

// A detail says how much of a packet is shown.
type detail struct {
	candidates, representatives int
	leadLines, otherLines       int  // of the first excerpt, and of each other
	listed                      int  // files, flaky tests and cluster ids in a list
	width                       int  // bytes of a message or a quoted line
	spare                       bool // one action and one artifact
}

// ladder goes from everything to the least that is still a packet. What matters
// least to a repair goes first.
var ladder = []detail{
	{5, 3, 20, 12, 100, 400, false},
	{5, 2, 20, 8, 40, 400, false},
	{5, 1, 20, 8, 40, 300, false},
	{5, 1, 16, 4, 20, 200, false},
	{5, 1, 12, 2, 20, 160, false},
	{5, 1, 8, 1, 10, 100, false},
	{4, 1, 8, 1, 10, 100, false},
	{3, 1, 8, 1, 10, 100, false},
	{2, 1, 8, 1, 5, 100, false},
	{1, 1, 8, 0, 5, 160, false},
	{1, 1, 3, 0, 3, 100, true},
	{1, 1, 0, 0, 1, 48, true},
}

// Render writes the packet in at most budget bytes, or 8 KiB if that is 0. It fails
// if not even the first candidate fits.
func (p *Packet) Render(format Format, budget int) ([]byte, error) {
	if budget == 0 {
		budget = DefaultBudget
	}
	var out []byte
	for _, d := range ladder {
		var err error
		if out, err = p.doc.at(d).render(format); err != nil || len(out) <= budget {
			return out, err
		}
	}
	return nil, fmt.Errorf("%w: this packet needs %d bytes", errBudget, len(out))
}

// runnerCommand starts the older syntax that GitHub's runner obeys anywhere in a line.
const runnerCommand = "##["

func (doc *document) render(format Format) ([]byte, error) {
	var text string
	switch format {
	case JSON:
		out, err := doc.json()
		return bytes.ReplaceAll(out, []byte(runnerCommand), []byte(`##\u005b`)), err
	case Text:
		text = doc.text()
	case Markdown:
		text = doc.markdown()
	case GitHub:
		text = doc.annotations()
	default:
		return nil, fmt.Errorf("no format named %q", format)
	}
	return []byte(strings.ReplaceAll(text, runnerCommand, "## [")), nil
}

func (doc *document) json() ([]byte, error) {
	api := sonic.Config{NoNullSliceOrMap: true, ValidateString: true}.Froze()
	out, err := api.Marshal(doc)
	if err != nil {
		return nil, err
	}
	doc.Metrics.Tokens = model.EstimateTokens(string(out))
	out, err = api.Marshal(doc)
	return append(out, '\n'), err
}

// at is a copy of doc cut down to a level of detail.
func (doc document) at(d detail) *document {
	all, pool := doc.Candidates, doc.Diagnostics
	doc.Candidates, doc.Diagnostics = nil, nil
	doc.Metrics.Omitted = doc.Metrics.Found
	var dropped []string
	for i, c := range all {
		if i >= d.candidates {
			if !c.FromModel {
				dropped = append(dropped, c.ClusterID)
			}
			continue
		}
		c.Rank, c.Summary, c.Explanation = i+1, redact.Clip(c.Summary, d.width), redact.Clip(c.Explanation, d.width)
		c.Files, c.FilesOmitted = head(c.Files, d.listed)
		doc.Candidates = append(doc.Candidates, c)
		members, _ := head(membersOf(pool, c), d.representatives)
		for _, member := range members {
			doc.show(member, d)
		}
	}
	doc.Others, _ = head(slices.Concat(dropped, doc.Others), 2*d.listed)
	doc.Flaky, doc.Metrics.FlakyOmitted = head(doc.Flaky, min(d.listed, 2*maxCandidates))
	if doc.Progress != nil {
		fixed, a := head(doc.Progress.Fixed, d.listed)
		remaining, b := head(doc.Progress.Remaining, d.listed)
		added, c := head(doc.Progress.New, d.listed)
		doc.Progress = &progress{fixed, remaining, added, a + b + c}
	}
	if d.spare {
		doc.Actions, _ = head(doc.Actions, 1)
		doc.Artifacts, _ = head(doc.Artifacts, 1)
		doc.Focused = nil
	}
	doc.Command = clipCommand(doc.Command, d.width)
	doc.Artifacts = slices.Clone(doc.Artifacts)
	if len(doc.Artifacts) > 0 {
		doc.Artifacts[0].Truncated = !doc.quotesWholeLog()
	}
	return &doc
}

func (doc *document) show(member diagnostic, d detail) {
	lines := d.otherLines
	if len(doc.Diagnostics) == 0 {
		lines = d.leadLines
	}
	// Of an unexplained ending, the last lines say the most.
	from := 0
	if member.ending {
		from = max(len(member.excerpt)-lines, 0)
	}
	shown, omitted := head(member.excerpt[from:], lines)
	member.cut = from+omitted > 0
	member.excerpt = make([]buildlog.Line, len(shown))
	texts := make([]string, len(shown))
	for i, line := range shown {
		texts[i] = redact.Clip(line.Text, d.width)
		member.excerpt[i] = buildlog.Line{Number: line.Number, Text: texts[i]}
		member.cut = member.cut || strings.HasSuffix(texts[i], "…")
	}
	if from > 0 {
		texts = slices.Insert(texts, 0, "…")
	} else if omitted > 0 {
		texts = append(texts, "…")
	}
	member.RawExcerpt = strings.Join(texts, "\n")
	for _, text := range []*string{&member.Message, &member.Normalized, &member.Expected, &member.Actual} {
		*text = redact.Clip(*text, d.width)
	}
	doc.Diagnostics, doc.Correlations = append(doc.Diagnostics, member), append(doc.Correlations, member.link)
	doc.Metrics.Omitted -= member.count
}

func (doc *document) quotesWholeLog() bool {
	quoted := map[int]bool{}
	for _, d := range doc.Diagnostics {
		for _, line := range d.excerpt {
			quoted[line.Number] = quoted[line.Number] || !d.cut
		}
	}
	for n := 1; n <= doc.Metrics.Lines; n++ {
		if !quoted[n] {
			return false
		}
	}
	return true
}

// clipCommand cuts a command that is longer than ten lines of the given width.
func clipCommand(command []string, width int) []string {
	room := 10 * width
	for i, arg := range command {
		if room -= len(arg) + 1; room < 0 {
			return append(slices.Clone(command[:i]), "…")
		}
	}
	return command
}

// membersOf lists a candidate's diagnostics, its own first.
func membersOf(pool []diagnostic, c candidate) []diagnostic {
	return slices.DeleteFunc(slices.Clone(pool), func(d diagnostic) bool { return d.cluster != c.ClusterID })
}

func head[T any](list []T, n int) (kept []T, omitted int) {
	n = min(n, len(list))
	return list[:n:n], len(list) - n
}
