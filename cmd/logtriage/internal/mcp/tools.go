package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/triage"
)

const (
	// More records than this do not fit in a reply.
	maxRecords = 200
	maxContext = 10
	// maxValue is a long stack trace.
	maxValue = 8 << 10
)

func (s *Server) logTools() []Tool {
	return []Tool{{
		Name: "triage",
		Description: "Summarise logs of any size in a few KB of JSON: the incident, its likely causes with their chains of real lines, what was changed, every error class with " +
			"its exact count, and signatures (a class and a message template) ranked by severity, which follows change and not volume. " +
			"Start here. Later calls with the same paths and filters reuse the scan.",
		Required: []string{"paths"},
		New: func(*Roots) ([]triage.Option, func(context.Context) (Reply, error)) {
			c, summary := new(triage.Config), new(triage.Summary)
			format := triage.FormatOption(&summary.Format, "json", "markdown", "text", "html")
			return slices.Concat(inputOptions(c), c.ScanOptions(), summary.Options(), []triage.Option{format}),
				func(ctx context.Context) (Reply, error) { return s.triage(ctx, *c, *summary) }
		},
	}, {
		Name: "show",
		Description: "Return up to 200 redacted records behind a cause, signature, class or trace, one JSON object a line with file and line number, " +
			"or with timeline as short readable lines in time order. " +
			"With no selector, any records that pass the filters. Give the paths and filters that triage had, so that ids match. " +
			"A path given as FILE:LINE picks that record. In raw, [message] stands for the message, unless full is set.",
		Required: []string{"paths"},
		New: func(*Roots) ([]triage.Option, func(context.Context) (Reply, error)) {
			c, query := new(triage.Config), new(triage.Query)
			return slices.Concat(inputOptions(c), query.Options()),
				func(ctx context.Context) (Reply, error) { return s.show(ctx, *c, *query) }
		},
	}, {
		Name: "verify",
		Description: "Check a report against the raw logs. Returns verdict (approved or rejected), completeness (0 to 1) and reasons with the " +
			"right figures: mend those and call again. Prose is approved when it (1) names every class with its exact count in the same " +
			"sentence, list item or table row, (2) does so by id for each error signature without a class that triage lists, unless it is steady " +
			"or the incident's, (3) gives no false figure, and cites nothing that does not exist, and (4) leads with a cause or a critical signature.",
		Required: []string{"report", "paths"},
		New: func(*Roots) ([]triage.Option, func(context.Context) (Reply, error)) {
			c, claim := new(triage.Config), new(string)
			option := triage.TextOption(claim, "report", "the report's text (Markdown, plain text or a JSON summary), or the path of a file that holds it")
			return append(inputOptions(c), option), func(ctx context.Context) (Reply, error) { return s.verify(ctx, *c, *claim) }
		},
	}}
}

func inputOptions(c *triage.Config) []triage.Option {
	return append(c.Options(), triage.ListOption(&c.Inputs, "paths", "log files, plain or compressed, or directories, under the server's roots; or stores that it allows"))
}

// scan returns the scan that a call asks for, with every path held to the roots.
func (s *Server) scan(ctx context.Context, c triage.Config) (session *triage.Session, err error) {
	if c.Inputs, err = resolveEach(c.Inputs, s.roots.resolveInput); err != nil {
		return nil, err
	}
	if c.Baseline, err = resolveEach(c.Baseline, s.roots.resolveInput); err != nil {
		return nil, err
	}
	c.Stdin, c.Allow = strings.NewReader(""), s.roots.allow // standard input carries the protocol
	c.AllowStore, c.Reread = s.roots.allowStore, true
	if session, err = triage.New(c); err != nil {
		return nil, err
	}
	if !session.ReadsStores() {
		return s.scans.get(ctx, session)
	}
	// Nothing tells if a store has changed, so its scan lasts for one call.
	defer context.AfterFunc(ctx, session.Close)
	return session, cmp.Or(session.Run(ctx), ctx.Err())
}

// errNothingRead is followed by the warnings, which say why.
var errNothingRead = errors.New("no log could be read")

func (s *Server) triage(ctx context.Context, c triage.Config, summary triage.Summary) (reply Reply, err error) {
	session, err := s.scan(ctx, c)
	if err != nil {
		return reply, err
	}
	if reply.Notes = session.Warnings(); session.ReadNothing() {
		return reply, errNothingRead
	}
	// As in the command, a file that changed under the second read leaves the summary unverified.
	second, err := session.SecondRead(ctx, summary.Verify)
	if err != nil {
		reply.Notes = slices.Insert(reply.Notes, 0, triage.WarningOf(err))
	} else if second != nil {
		reply.Notes = append(reply.Notes, second.Disagreements...)
	}
	reply.Result, err = Fit(summary.Budget, func(budget int) (string, error) {
		var out strings.Builder
		summary.Budget = budget
		err := session.Summarise(&out, summary, second)
		return out.String(), err
	})
	return reply, err
}

var errReplyFull = errors.New("the reply is full")

func (s *Server) show(ctx context.Context, c triage.Config, query triage.Query) (reply Reply, err error) {
	query.AtMost(maxRecords, maxContext)
	c.Inputs = query.TakePlaces(c.Inputs, func(path string) bool {
		path, err := s.roots.Resolve(path)
		if err == nil {
			_, err = os.Lstat(path)
		}
		return err == nil
	})
	for i, place := range query.Places {
		if query.Places[i].File, err = s.roots.resolveInput(place.File); err != nil {
			return reply, err
		}
	}
	session, err := s.scan(ctx, c)
	if err != nil {
		return reply, err
	}
	if reply.Notes = session.Warnings(); session.ReadNothing() {
		return reply, errNothingRead
	}
	page := recordPage{format: report.JSON, whole: query.Full}
	if query.Timeline {
		page.format, page.whole, query.Brief = report.Timeline, true, true
	}
	matched, err := session.Show(ctx, query, page.add)
	note := fmt.Sprintf("%d of %d shown", page.shown, matched)
	if errors.Is(err, errReplyFull) {
		note += ": the reply is full, so page with limit and offset"
	} else if err != nil {
		return reply, err
	}
	if matched == 0 {
		reply.Notes = append(reply.Notes, session.NoMatch(query)...)
	}
	return Reply{page.text.String(), slices.Insert(reply.Notes, 0, triage.Warning{Text: note})}, nil
}

// A recordPage takes whole records until the reply is full.
type recordPage struct {
	text        strings.Builder
	format      report.Format
	size, shown int
	whole       bool // raw keeps the message
}

func (p *recordPage) add(r triage.Record) error {
	r.Message, r.Raw = redact.Clip(r.Message, maxValue/4), redact.Clip(r.Raw, maxValue)
	if !p.whole {
		r.Raw = withoutMessage(r.Raw, r.Message)
	}
	var line strings.Builder
	if err := report.WriteShown(&line, r, p.format, false); err != nil {
		return err
	}
	if p.size += sentSize(line.String()); p.size > maxResultBytes {
		return errReplyFull
	}
	p.text.WriteString(line.String())
	if !r.IsContext {
		p.shown++
	}
	return nil
}

// withoutMessage takes the message out of a raw record, where it may be in JSON, or in parts such as a text and an error.
func withoutMessage(raw, message string) string {
	const mark = "[message]"
	message = strings.TrimSuffix(message, "…")
	for _, parts := range [][]string{{message}, strings.Split(message, ": ")} {
		before := raw
		for _, part := range parts {
			if len(part) <= len(mark) {
				continue
			}
			if !strings.Contains(raw, part) {
				quoted, _ := sonic.MarshalString(part) // a string always can be
				part = quoted[1 : len(quoted)-1]
			}
			raw = strings.Replace(raw, part, mark, 1)
		}
		if raw != before {
			break
		}
	}
	return raw
}

func (s *Server) verify(ctx context.Context, c triage.Config, given string) (reply Reply, err error) {
	claim, err := s.readReport(ctx, given)
	if err != nil {
		return reply, err
	}
	c.Inherit(claim)
	session, err := s.scan(ctx, c)
	if err != nil {
		return reply, err
	}
	reply.Notes = session.Warnings()
	verdict, err := session.Verify(ctx, claim)
	if err != nil {
		return reply, err
	}
	reply.Result, err = Fit(0, func(budget int) (string, error) {
		var out strings.Builder
		err := shortened(verdict, budget).WriteJSON(&out)
		return out.String(), err
	})
	return reply, err
}

// readReport reads a report that is given as its text or as a path. One word is
// taken for a path, so that a wrong one is not judged as prose.
func (s *Server) readReport(ctx context.Context, given string) (*triage.Report, error) {
	path, err := s.roots.Resolve(given)
	switch {
	case err == nil:
		return triage.ReadReport(ctx, path, nil)
	case !strings.ContainsAny(given, " \t\n{") && strings.ContainsAny(given, `./\`):
		return nil, err
	}
	return triage.ParseReport(given)
}

// shortened cuts the verdict's lists to about budget bytes, unless that is 0.
func shortened(v triage.Verdict, budget int) triage.Verdict {
	if budget > 0 {
		v.Reasons = firstOf(v.Reasons, budget/2, "reasons")
		v.Unchecked = firstOf(v.Unchecked, budget/3, "sentences")
	}
	return v
}

func firstOf(list []string, bytes int, noun string) []string {
	for i, text := range list {
		if bytes -= sentSize(text) + len(","); bytes < 0 {
			return append(slices.Clip(list[:i]), fmt.Sprintf("and %d more %s", len(list)-i, noun))
		}
	}
	return list
}
