package triage

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/cloudwatch"
	"github.com/logtriage/logtriage/ingest/source/journal"
	"github.com/logtriage/logtriage/ingest/source/k8s"
	"github.com/logtriage/logtriage/ingest/source/loki"
	"github.com/logtriage/logtriage/ingest/source/opensearch"
	"github.com/logtriage/logtriage/ingest/source/s3"
)

// defaultPeriod is how far back a store is read: most incidents began within it, after some calm.
const defaultPeriod = time.Hour

var stores = map[source.Scheme]func(source.Query) source.Store{
	source.Kubernetes: k8s.New, source.Journal: journal.New, source.Loki: loki.New, source.CloudWatch: cloudwatch.New,
	source.OpenSearch: opensearch.New, source.Elastic: opensearch.NewElastic, source.S3: s3.New,
}

// IsStore reports whether input names a store. A file of the same name wins.
func IsStore(input string) bool {
	if scheme, _ := source.Cut(input); scheme == "" {
		return false
	}
	_, err := os.Lstat(input)
	return err != nil
}

// hasClock reports whether input is a store that picks records by time. S3 only holds files.
func hasClock(input string) bool {
	scheme, _ := source.Cut(input)
	return scheme != source.S3 && IsStore(input)
}

// A period is from since up to until. Either may be zero.
type period struct{ since, until time.Time }

// settlePeriod fixes what stores are asked for. If they are the only inputs, their clock alone
// decides, and the summary names both ends, so that it can be verified while the stores grow.
func (s *Session) settlePeriod(now time.Time) {
	f := &s.opts.Filter
	s.asked = period{f.Since, f.Until}
	s.period.until = cmp.Or(f.Until, now.Truncate(time.Millisecond).Add(time.Millisecond))
	s.period.since = cmp.Or(f.Since, s.period.until.Add(-defaultPeriod).Truncate(time.Second))
	inputs := s.config.Inputs
	if s.byStores = len(inputs) > 0 && !slices.ContainsFunc(inputs, func(input string) bool { return !hasClock(input) }); s.byStores {
		f.Since, f.Until, s.opts.EarlierAsBaseline = time.Time{}, time.Time{}, false
	}
}

// leavePeriodOpen undoes settlePeriod, for following.
func (s *Session) leavePeriodOpen() {
	s.opts.Filter.Since, s.opts.Filter.Until, s.byStores = s.asked.since, s.asked.until, false
}

func (s *Session) inputPeriod(input string) period {
	if hasClock(input) {
		return s.period
	}
	return s.asked
}

// baselinePeriod sets a store against its own past, and another store, such as the stable release, against the same period.
func (s *Session) baselinePeriod(input string) period {
	switch p := s.period; {
	case !hasClock(input):
		return period{}
	case slices.Contains(s.config.Inputs, input):
		return period{p.since.Add(-p.until.Sub(p.since)), p.since}
	}
	return s.period
}

// sort splits inputs into paths, and the stores that it puts in the options.
func (s *Session) sort(inputs []string, periodOf func(input string) period) (paths []string, opts ingest.OpenOptions) {
	opts = ingest.OpenOptions{Stdin: s.config.Stdin, Allow: s.config.Allow}
	for i, input := range inputs {
		switch {
		case !IsStore(input):
			paths = append(paths, input)
		case slices.Contains(inputs[:i], input):
		case s.config.AllowStore != nil && !s.config.AllowStore(input):
			opts.Stores = append(opts.Stores, source.Refused{Name: input, Err: errors.New("this store may not be read")})
		default:
			scheme, target := source.Cut(input)
			p := periodOf(input)
			q := source.Query{Input: input, Target: target, Since: p.since, Until: p.until, TimeFields: s.opts.Read.Fields["time"]}
			opts.Stores = append(opts.Stores, stores[scheme](q))
		}
	}
	return paths, opts
}

// ReadsStores reports whether an input or the baseline is a store, whose logs may differ each time.
func (s *Session) ReadsStores() bool {
	return slices.ContainsFunc(slices.Concat(s.config.Inputs, s.config.Baseline), IsStore)
}
