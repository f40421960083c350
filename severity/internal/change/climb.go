package change

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// leastReadings is the fewest values that show a level and a climb from it.
	leastReadings = 6
	// A gauge climbs if it ends climbFactor times as high as it was at first, and leastClimb higher.
	climbFactor, leastClimb = 2, 5
)

// namedNumber finds "heap=120", "open files: 31" and "lag 40".
var namedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((?:[A-Za-z_]+ )?[A-Za-z_.]+)(?:=|: | )(\d+(?:\.\d+)?)`)
})

type reading struct {
	*aggregate.Sample
	value float64
}

type gauge struct{ name, instance string }

// climbs finds the gauge of a part's routine messages that climbed most.
func (l *Log) climbs(p *topology.Part) []*Change {
	var best *Change
	for _, s := range p.Log.Streams {
		if r := l.Map.Reading(s); len(s.Samples) < leastReadings || r.Sample.Status > 0 || s.Signature.Level >= ingest.Error {
			continue
		}
		order, readings := readGauges(s)
		for _, g := range order {
			c := climb(readings[g], p.Coverage)
			if c == nil {
				continue
			}
			c.Part, c.Streams, c.Stream, c.Gauge, c.Symptom = p, []*aggregate.Stream{s}, s, g.name, lexicon.GaugeOf(lexicon.Words(g.name))
			if len(p.Log.Instances) > 1 && (best == nil || best.Instance == g.instance) {
				c.Instance = g.instance
			}
			if best == nil || c.Instance != best.Instance || c.Now/(c.Usual+1) > best.Now/(best.Usual+1) {
				best = c
			}
		}
	}
	if best == nil {
		return nil
	}
	return []*Change{best}
}

// readGauges returns the gauges in a stream's samples, in the order in which they appear, and the readings of each.
func readGauges(s *aggregate.Stream) (order []gauge, readings map[gauge][]reading) {
	if len(gaugesOf(&s.Samples[0])) == 0 {
		return nil, nil
	}
	readings = map[gauge][]reading{}
	for i := range s.Samples {
		x := &s.Samples[i]
		for _, f := range gaugesOf(x) {
			if value, err := strconv.ParseFloat(f.Value, 64); err == nil && x.Time != ingest.NoTime {
				g := gauge{f.Key, x.Instance}
				if readings[g] == nil {
					order = append(order, g)
				}
				readings[g] = append(readings[g], reading{x, value})
			}
		}
	}
	return order, readings
}

func gaugesOf(s *aggregate.Sample) []ingest.Field {
	fields := slices.Clone(s.Fields)
	if strings.ContainsAny(s.Message, "0123456789") {
		for _, m := range namedNumber().FindAllStringSubmatch(s.Message, -1) {
			fields = append(fields, ingest.Field{Key: m[1], Value: m[2]})
		}
	}
	return slices.DeleteFunc(fields, func(f ingest.Field) bool {
		return f.Value == "" || f.Value[0] > '9' || f.Value[0] < '0' || lexicon.GaugeOf(lexicon.Words(f.Key)) == lexicon.None
	})
}

// climb returns the change in readings, which are in time order, if several in a row stand well above all of the first.
func climb(readings []reading, coverage onset.Span) *Change {
	const inRow = 3
	if len(readings) < leastReadings {
		return nil
	}
	level := 0.0
	for _, r := range readings[:max(2, len(readings)/4)] {
		level = max(level, r.value)
	}
	peak := 0
	for i, r := range readings {
		if r.value > readings[peak].value {
			peak = i
		}
	}
	from, to := peak, peak
	for from > 0 && readings[from-1].value > 1.2*level {
		from--
	}
	for to+1 < len(readings) && readings[to+1].value > 1.2*level {
		to++
	}
	top := readings[peak]
	if from == 0 || to+1-from < inRow || top.value < max(climbFactor*level, level+leastClimb) {
		return nil
	}
	c := &Change{Kind: Climb, Evidence: float64(to - from), Count: float64(to + 1 - from), Usual: level, Now: top.value, Example: top.Sample, Place: top.Place}
	span := onset.Span{From: readings[from].Time / 1e9, To: readings[to].Time/1e9 + 1}
	if to == len(readings)-1 {
		span.To = max(span.To, coverage.To)
	} else {
		c.Routine = true // it came down again, as a heap does
	}
	c.during(span, coverage)
	c.Earliest = seconds(readings[from-1].Time)
	return c
}
