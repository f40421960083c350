package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report"
	engine "github.com/logtriage/logtriage/report/triage"
	"github.com/logtriage/logtriage/report/verify"
)

const (
	// More records than this do not fit in a reply.
	maxToolRecords = 200
	maxToolContext = 10
	// maxToolValue is a long stack trace.
	maxToolValue = 8 << 10
)

// scanFor returns the scan that a call asks for, with every path held to the roots.
func (ts *toolServer) scanFor(ctx context.Context, args arguments, flags inputFlags) (*sharedScan, error) {
	paths, err := ts.roots.resolveAll(args.operands["paths"])
	if err != nil {
		return nil, err
	}
	if flags.Baseline, err = ts.roots.resolveAll(flags.Baseline); err != nil {
		return nil, err
	}
	// Standard input carries the protocol, so the job is given none.
	j, err := flags.job(paths, streams{in: strings.NewReader("")})
	if err != nil {
		return nil, err
	}
	j.open.Allow = ts.roots.allow
	scan, err := ts.scans.get(ctx, j)
	if err == nil && scan.readNothing() {
		return nil, errors.New(strings.Join(scan.warnings(), "; "))
	}
	return scan, err
}

func (ts *toolServer) triage(ctx context.Context, args arguments) (reply toolReply, err error) {
	var flags scanFlags
	fs, err := args.parse(flags.register)
	if err != nil {
		return reply, err
	}
	scan, err := ts.scanFor(ctx, args, flags.inputFlags)
	if err != nil {
		return reply, err
	}
	reply.notes = scan.warnings()
	opts := scan.reportOptions()
	opts.Budget, opts.All, opts.Bucket = min(flags.budget, maxReplyBytes), flags.all, flags.bucket
	if *cmp.Or(flags.verify, new(scan.cheapToRecompute())) {
		gate, err := scan.sharedGate(ctx)
		if err != nil {
			return reply, err
		}
		disagreements := gate.Counts().Check(scan.assess().Period)
		opts.Verified = new(len(disagreements) == 0)
		for _, reason := range disagreements {
			reply.notes = append(reply.notes, "the second read disagrees: "+reason)
		}
	}

	format := report.JSON
	if fs.Changed("format") {
		format = report.Format(*flags.format)
	}
	var out strings.Builder
	if err = report.Write(&out, scan.assess(), format, opts); err == nil && out.Len() > maxReplyBytes {
		out.Reset()
		opts.Budget = maxReplyBytes
		err = report.Write(&out, scan.assess(), format, opts)
	}
	reply.result = out.String()
	return reply, err
}

var errReplyFull = errors.New("the reply is full")

func (ts *toolServer) show(ctx context.Context, args arguments) (reply toolReply, err error) {
	var (
		query engine.Query
		flags inputFlags
	)
	if _, err := args.parse(func(fs *flagSet) { registerQuery(fs, &query); flags.register(fs) }); err != nil {
		return reply, err
	}
	query.Limit, query.Context = min(cmp.Or(query.Limit, maxToolRecords), maxToolRecords), min(query.Context, maxToolContext)
	scan, err := ts.scanFor(ctx, args, flags)
	if err != nil {
		return reply, err
	}
	if scan.tally.HasSnapshots() {
		return reply, errNoRawRecords
	}

	var (
		page    recordPage
		matched int64
	)
	err = scan.reread(ctx, func() (err error) {
		matched, err = engine.Show(ctx, scan.in, scan.assess().Period, scan.opts, query, page.add)
		return cmp.Or(ctx.Err(), err)
	})
	note := fmt.Sprintf("%d of %d shown", page.shown, matched)
	if errors.Is(err, errReplyFull) {
		err, note = nil, note+": the reply is full, so page with limit and offset"
	}
	return toolReply{page.text.String(), append([]string{note}, scan.warnings()...)}, err
}

// A recordPage takes whole records until the reply is full.
type recordPage struct {
	text  bytes.Buffer
	shown int
}

func (p *recordPage) add(r engine.Record) error {
	r.Message, r.Raw = redact.Clip(r.Message, maxToolValue/4), redact.Clip(r.Raw, maxToolValue)
	before := p.text.Len()
	if err := report.WriteShown(&p.text, r, report.JSON, false); err != nil {
		return err
	}
	if p.text.Len() > maxReplyBytes {
		p.text.Truncate(before)
		return errReplyFull
	}
	if !r.IsContext {
		p.shown++
	}
	return nil
}

func (ts *toolServer) verify(ctx context.Context, args arguments) (reply toolReply, err error) {
	var flags inputFlags
	if _, err := args.parse(flags.register); err != nil {
		return reply, err
	}
	claim, err := ts.report(args.operands["report"][0])
	if err != nil {
		return reply, err
	}
	flags.inherit(claim)
	scan, err := ts.scanFor(ctx, args, flags)
	if err != nil {
		return reply, err
	}
	gate, err := scan.sharedGate(ctx)
	if err != nil {
		return reply, err
	}
	verdict := scan.verdict(gate, claim)
	verdict.Reasons = firstReasons(verdict.Reasons)
	var out strings.Builder
	err = verdict.WriteJSON(&out)
	return toolReply{out.String(), scan.warnings()}, err
}

// report reads a report that is given as its text or as a path. One word is
// taken for a path, so that a wrong one is not judged as prose.
func (ts *toolServer) report(given string) (*verify.Report, error) {
	path, err := ts.roots.resolve(given)
	switch {
	case err == nil:
		return readReport(path, nil)
	case !strings.ContainsAny(given, " \t\n{") && strings.ContainsAny(given, `./\`):
		return nil, err
	}
	return verify.Read(strings.NewReader(given))
}

// firstReasons keeps as many reasons as fit in a reply even if every byte is escaped.
func firstReasons(reasons []string) []string {
	size := 0
	for i, reason := range reasons {
		if size += 2*len(reason) + len(`"",`); size > maxReplyBytes-1<<10 {
			return append(slices.Clip(reasons[:i]), fmt.Sprintf("and %d more reasons", len(reasons)-i))
		}
	}
	return reasons
}
