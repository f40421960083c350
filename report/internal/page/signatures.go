package page

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// What an opened signature shows: enough to see what varies, in about 3 KB.
const (
	shownServices = 12
	shownSamples  = 3 // or one for each service shown
	shownFields   = 10
	messageBytes  = 400
	valueBytes    = 60
)

// A filter is a choice in the service filter, with what it holds of each severity, listed or not.
type filter struct {
	Value               int // 0 for all services
	Name                string
	signatures, records [severity.Critical + 1]int64
}

func (f *filter) add(s severity.Severity, records int64) {
	f.signatures[s]++
	f.records[s] += records
}

// Signatures and Records write the counts for page.js, from the least severe.
func (f filter) Signatures() string { return list(f.signatures[:]) }
func (f filter) Records() string    { return list(f.records[:]) }

func (p *page) countFilters() {
	p.filters, p.filterValues = []filter{{Name: "All services"}}, map[string]int{}
	for _, s := range p.Signatures {
		p.filters[0].add(s.Severity, s.Count)
		for _, stream := range s.Streams {
			if p.filterValues[stream.Service] == 0 {
				p.filterValues[stream.Service] = len(p.filters)
				p.filters = append(p.filters, filter{Value: len(p.filters), Name: story.Service(stream.Service)})
			}
			p.filters[p.filterValues[stream.Service]].add(s.Severity, stream.Count)
		}
	}
}

// filtersFor returns the choices that leave some of the listed signatures, by name.
func (p *page) filtersFor(listed []*severity.Signature) []filter {
	used := map[int]bool{0: true}
	for _, s := range listed {
		for _, stream := range s.Streams {
			used[p.filterValues[stream.Service]] = true
		}
	}
	filters := slices.DeleteFunc(slices.Clone(p.filters), func(f filter) bool { return !used[f.Value] })
	slices.SortFunc(filters[1:], func(a, b filter) int { return cmp.Compare(a.Name, b.Name) })
	return filters
}

type rowKey struct {
	signature *severity.Signature
	detailed  bool
}

func (p *page) signatureRows(listed []*severity.Signature, detailed int) []template.HTML {
	rows := make([]template.HTML, len(listed))
	for i, s := range listed {
		key := rowKey{s, i < detailed}
		if _, done := p.rows[key]; !done {
			p.rows[key] = p.render("signature", p.row(s, key.detailed))
		}
		rows[i] = p.rows[key]
	}
	return rows
}

// A row is a signature in the list.
type row struct {
	*severity.Signature
	ShortID, Rate string
	In            string   // for page.js: each service's filter value and count, such as "1:40 3:2"
	Details       *details // nil if the row does not open
}

type details struct {
	Chart       *smallChart
	Spark       string // a path
	Seen, Scope string // Scope says that the details are of several services
	Command     command
	Earliest    place
	Streams     some[*aggregate.Stream]
	Samples     []sample
}

type sample struct {
	Place                   place
	Filter                  int
	Service, Clock, Message string
	Cause, Frame            string
	Fields                  []ingest.Field
}

func (p *page) row(s *severity.Signature, detailed bool) row {
	in := make([]string, len(s.Streams))
	for i, stream := range s.Streams {
		in[i] = fmt.Sprint(p.filterValues[stream.Service], ":", stream.Count)
	}
	r := row{Signature: s, ShortID: p.ShortID(s), Rate: p.Rate(s.PerMinute), In: strings.Join(in, " ")}
	if !detailed {
		return r
	}
	streams := slices.Clone(s.Streams)
	slices.SortStableFunc(streams, func(a, b *aggregate.Stream) int { return cmp.Compare(b.Count, a.Count) })
	d := &details{Command: p.command(p.Show(s)), Earliest: p.place(s.Evidence), Streams: first(streams, shownServices)}
	if d.Samples = p.samples(d.Streams.Items); len(streams) > 1 {
		d.Scope = " in all " + words.Count(len(streams)) + " of its services"
	}
	if from, to := digest.Span(s.Series); !from.IsZero() {
		d.Seen = p.Clock(from) + " to " + p.Clock(to)
		d.Chart, d.Spark = p.smallChart(s.Series, "Records"+d.Scope), p.spark(s.Series)
	}
	r.Details = d
	return r
}

// samples picks a few records, spread over time, and at least one of each stream.
func (p *page) samples(streams []*aggregate.Stream) []sample {
	var picked []sample
	for _, stream := range streams {
		n := min(len(stream.Samples), (shownSamples+len(streams)-1)/len(streams))
		for i := range n {
			picked = append(picked, p.sample(stream.Service, &stream.Samples[i*(len(stream.Samples)-1)/max(1, n-1)]))
		}
	}
	return picked
}

func (p *page) sample(service string, s *aggregate.Sample) sample {
	out := sample{
		Place: p.place(s.Place), Filter: p.filterValues[service], Service: service,
		Message: excerpt(s.Message, messageBytes), Frame: excerpt(s.Frame, lineBytes),
	}
	if _, text, _ := strings.Cut(s.Cause, ": "); !strings.Contains(s.Message, cmp.Or(text, s.Cause)) {
		out.Cause = excerpt(s.Cause, lineBytes)
	}
	if s.Time != ingest.NoTime {
		out.Clock = p.Clock(time.Unix(0, s.Time))
	}
	if s.Trace != "" {
		out.Fields = []ingest.Field{{Key: "trace", Value: excerpt(s.Trace, valueBytes)}}
	}
	for _, f := range first(s.Fields, shownFields).Items {
		out.Fields = append(out.Fields, ingest.Field{Key: excerpt(f.Key, valueBytes), Value: excerpt(f.Value, valueBytes)})
	}
	return out
}
