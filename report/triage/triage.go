// Package triage is the engine: it takes logs through the stages, for the command and the MCP server alike.
package triage

import (
	"context"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/show"
)

type (
	// A Query picks records to show.
	Query = show.Query
	// A Record is one that a Query picked, ready to print.
	Record = show.Record
)

// Show reads in again and emits the records that q picks.
func Show(ctx context.Context, in *ingest.Input, now *aggregate.Period, opts aggregate.Options, q Query, emit func(Record) error) (int64, error) {
	return show.Read(ctx, in, now, opts, q, emit)
}

// Scan is aggregate.Scan, with warnings of what it may have misunderstood.
func Scan(ctx context.Context, in *ingest.Input, opts aggregate.Options) (*aggregate.Tally, []string, error) {
	match, err := opts.Filter.Matcher()
	if err != nil {
		return nil, nil, err
	}
	var watches []*watch
	opts.Observe = func() func(*ingest.Record, bool) {
		w := newWatch(&opts, match)
		watches = append(watches, &w)
		return w.see
	}
	tally, err := aggregate.Scan(ctx, in, opts)
	if err != nil {
		return nil, nil, err
	}
	for _, w := range watches[1:] {
		watches[0].merge(w)
	}
	return tally, append(watches[0].warnings(ingest.NewDescriber(opts.Read)), tally.Warnings()...), nil
}
