package verify

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
)

const (
	// maxSummary holds the --all summary of a flood of templates.
	maxSummary = 64 << 20
	// maxProse holds the text report of the most classes a tally keeps. Judging it can take a hundred times its size.
	maxProse = 2 << 20

	schemaFamily = "logtriage.summary/"
	schema       = schemaFamily + "1"
)

// ErrNotReport is wrapped by Read's error for a file of some other kind, such as a log.
var ErrNotReport = errors.New("not a summary or a written report")

// A Report is a JSON summary, or prose in text or Markdown.
type Report struct {
	summary *document
	prose   string
}

// Read reads a report, and tells by its content which kind it is.
func Read(r io.Reader) (*Report, error) {
	decoded, err := ingest.OpenText(r)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(decoded, maxSummary+1))
	if err = errors.Join(err, decoded.Close()); err != nil {
		return nil, err
	}
	if len(data) > maxSummary {
		return nil, fmt.Errorf("%w: it is over %d MiB", ErrNotReport, maxSummary>>20)
	}
	return parse(string(data))
}

func parse(text string) (*Report, error) {
	if body := unwrapped(text); opensAsJSON(body) {
		doc, err := parseSummary(body)
		if err == nil || opensAsJSON(text) || strings.Contains(body, schemaFamily) && strings.HasSuffix(body, "}") {
			return &Report{summary: doc}, err
		}
	}
	switch {
	case len(text) > maxProse:
		return nil, fmt.Errorf("%w: it is over %d MiB of text", ErrNotReport, maxProse>>20)
	case strings.Contains(text, "\x00"):
		return nil, fmt.Errorf("%w: it is not text", ErrNotReport)
	}
	return &Report{prose: text}, nil
}

// wrappers start the lines that end up around a saved summary: our own warnings
// after 2>&1, a comment, a shell's prompt, a Markdown fence.
var wrappers = [...]string{"logtriage:", "hint:", "#", "//", "$ ", "```"}

func unwrapped(text string) string {
	var body strings.Builder
lines:
	for line := range strings.Lines(text) {
		for _, prefix := range wrappers {
			if strings.HasPrefix(line, prefix) {
				continue lines
			}
		}
		body.WriteString(line)
	}
	return strings.TrimSpace(body.String())
}

func opensAsJSON(text string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "{")
	return ok && strings.IndexAny(strings.TrimSpace(rest), `"}`) == 0
}

// parseSummary words its own errors, because sonic's quote the input.
func parseSummary(text string) (*document, error) {
	doc := &document{}
	switch err := sonic.UnmarshalString(text, doc); {
	case err != nil && !strings.Contains(text, schemaFamily):
		return nil, fmt.Errorf("%w: it opens as JSON, but is no logtriage summary", ErrNotReport)
	case err != nil && sonic.ValidString(text):
		return nil, errors.New("the summary has a value of the wrong type, such as a count that is not a whole number")
	case err != nil:
		return nil, errors.New("the summary is not one valid JSON value: was it cut short?")
	case doc.Schema == "" && doc.Classes == nil:
		return nil, fmt.Errorf("%w: it is JSON without the schema %s", ErrNotReport, schema)
	case doc.Schema != "" && doc.Schema != schema:
		return nil, fmt.Errorf("%w: its schema is %q, not %s", ErrNotReport, safe(doc.Schema), schema)
	}
	return doc, nil
}

// Flags returns the filters and overrides that a summary was made with. They
// apply to its check. For prose, ok is false.
func (r *Report) Flags() (flags report.Flags, ok bool) {
	if r.summary == nil {
		return flags, false
	}
	return r.summary.Options, true
}
