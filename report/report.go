// Package report turns findings into a summary: text for a terminal, JSON for
// a program or a model, Markdown for an incident channel, or a page for a
// post-mortem.
//
// Every format leads with the likely cause, gives each class its exact count,
// says what it left out, and keeps log text from being taken for anything else.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/markdown"
	"github.com/logtriage/logtriage/report/internal/page"
	"github.com/logtriage/logtriage/report/internal/summary"
	"github.com/logtriage/logtriage/report/internal/text"
	"github.com/logtriage/logtriage/severity"
)

// A Format is a way to write a summary.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// ErrBudget is wrapped by Write's error when not even the barest summary fits the budget.
var ErrBudget = digest.ErrBudget

// Options shapes a summary. The zero value holds the defaults.
type Options struct {
	// Budget is a hard limit in bytes. With none, a summary is a few KB, or as
	// long as it must be to show every class.
	Budget int
	// All leaves nothing out, unless a Budget forces it to, and adds series to the JSON.
	All bool
	// Bucket is the timeline's resolution, rounded up to a width that the tally has.
	Bucket time.Duration

	Color bool // text: for a terminal, with colour and sparklines
	Width int  // text: columns; 100 by default

	Verified *bool // whether the second read agreed; nil if it did not run
	// Rechecked is the least share of the input on which a second read agreed, if it did not read all.
	Rechecked float64

	// Inputs are the paths for the show command that a summary suggests.
	// With none, as suits snapshots, it names the file of the evidence.
	Inputs []string
	Flags  Flags
}

// Write writes a summary of f. If the budget is too small, it writes nothing.
func Write(w io.Writer, f *severity.Findings, format Format, opts Options) error {
	d := digest.New(f, digest.Request{
		Budget: opts.Budget, All: opts.All, Bucket: opts.Bucket,
		Verified: opts.Verified, Rechecked: opts.Rechecked, Inputs: opts.Inputs, Flags: opts.Flags.list(),
	})
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		d.Needed = summary.Unclassed(f)
		err = text.Write(out, d, text.Style{Color: opts.Color, Width: opts.Width})
	case JSON:
		err = summary.Write(out, d)
	case Markdown:
		d.Needed = summary.Unclassed(f)
		err = markdown.Write(out, d)
	case HTML:
		err = page.Write(out, d)
	default:
		err = fmt.Errorf("unknown format %q: use text, json, markdown or html", format)
	}
	return cmp.Or(err, out.Flush())
}

// Required returns the signatures that a written report must give beside the
// classes: the errors without a class that the default summary shows its reader.
func Required(f *severity.Findings, flags Flags) []*severity.Signature {
	return summary.Required(digest.New(f, digest.Request{Flags: flags.list()}))
}
