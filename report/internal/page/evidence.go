package page

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/report/internal/story"
)

// longPlace is a line of a phone's screen.
const longPlace = 40

// A place is where a record stands. The page shows it without the folder that was
// scanned, or by its last folder if it is long, and copies it whole.
type place struct{ Folder, Rest string }

func (p *page) place(at ingest.Place) place {
	whole := story.Place(at)
	rest := whole
	if len(p.Inputs) == 1 {
		rest = strings.TrimPrefix(whole, strings.TrimSuffix(p.Inputs[0], "/")+"/")
	}
	for len(rest) > longPlace && strings.Count(rest, "/") > 1 {
		_, rest, _ = strings.Cut(rest, "/")
	}
	return place{whole[:len(whole)-len(rest)], rest}
}

// A command is one to run next. A list of inputs too long to repeat stands once,
// in the footer: Inputs is then its length, and page.js adds it to what is copied.
type command struct {
	Text   string
	Inputs int
}

func (p *page) command(text string) command {
	if text, cut := strings.CutSuffix(text, " INPUT..."); cut && len(p.Inputs) > 1 {
		return command{text, len(p.Inputs)}
	}
	return command{Text: text}
}

// inputList returns the inputs as arguments if commands leave them out, or else "".
func (p *page) inputList() string {
	const mostBytes = defaultBudget / 4 // the findings need the rest
	if p.command(p.Next()).Inputs == 0 {
		return ""
	}
	var args []string
	if slices.ContainsFunc(p.Inputs, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		args = []string{"--"}
	}
	for _, path := range p.Inputs {
		args = append(args, quote.Shell(path))
	}
	if list := strings.Join(args, " "); len(list) <= mostBytes {
		return list
	}
	return ""
}

func excerpt(s string, maxBytes int) string { return redact.Clip(redact.Printable(s), maxBytes) }
