package severity

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

// mostDetails is how many of a line's fields are shown with it.
const mostDetails = 2

func (t teller) step(c *Change) Step {
	s := Step{Change: c, Service: c.Part.Name, Records: int64(c.Count + 0.5), Signatures: t.signatures.of(c), Evidence: c.Place}
	if t.log.Map.Span.Seconds() > 0 {
		s.Time = moment(c.From)
	}
	x := c.Example
	if x == nil || c.Kind == Silence {
		return s
	}
	if x.Time != ingest.NoTime {
		s.Time = time.Unix(0, x.Time).UTC()
	}
	s.Message, s.Frame = x.Message, x.Frame
	// A record's message lacks its class, and may lack its innermost cause.
	if class, text, _ := strings.Cut(x.Cause, ": "); !strings.Contains(s.Message, cmp.Or(text, class)) {
		s.Message += ": " + x.Cause
	} else if before, after, _ := strings.Cut(s.Message, text); text != "" && class != "Error" && !strings.Contains(s.Message, class) {
		s.Message = strings.Replace(before, "Uncaught: ", "Uncaught ", 1) + x.Cause + after
	}
	s.Message = qualified(s.Message, x.Stack)
	if c.Kind != Slow && c.Kind != Surge && c.Symptom != lexicon.Failed {
		s.Details = details(c, x)
	}
	return s
}

// headline finds an exception with its package in a stack trace.
var headline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:Caused by: )?((?:\w+\.)+)([A-Z]\w+: )(.+)$`)
})

// qualified gives the exceptions in a message their whole names, which say whose they are.
func qualified(message, stack string) string {
	for _, found := range headline().FindAllStringSubmatch(stack, -1) {
		pkg, class, text := found[1], found[2], strings.TrimSpace(found[3])
		if before, after, ok := strings.Cut(message, text); ok && !strings.HasSuffix(before, "."+class) {
			message = strings.TrimSuffix(before, class) + pkg + class + text + after
		}
	}
	return message
}

// details returns the fields of x that the rest of its change has too, that say more than its message, and that the part's other records lack.
func details(c *Change, x *aggregate.Sample) []ingest.Field {
	var found []ingest.Field
	for _, f := range x.Fields {
		has := func(s *aggregate.Sample) bool { return slices.Contains(s.Fields, f) }
		samples := c.Samples()
		_, err := strconv.ParseFloat(f.Value, 64)
		if err == nil && f.Key != c.Gauge || f.Value == "" || f.Value == "true" || f.Value == "false" || strings.Contains(x.Message, f.Value) ||
			len(samples) > 2 && !has(samples[len(samples)/2]) && !has(samples[len(samples)-1]) {
			continue
		}
		common := c.Stream == nil || slices.ContainsFunc(c.Part.Log.Streams, func(s *aggregate.Stream) bool {
			return s.Signature.Level < ingest.Warn && !slices.Contains(c.Streams, s) && s.Samples[0].Time/1e9 < c.From-1 && slices.ContainsFunc(s.Samples[0].Fields, func(g ingest.Field) bool { return g.Key == f.Key })
		})
		if !common && lexicon.Explains(f.Key) > 0 {
			found = append(found, f)
		}
	}
	slices.SortStableFunc(found, func(a, b ingest.Field) int { return lexicon.Explains(b.Key) - lexicon.Explains(a.Key) })
	return found[:min(len(found), mostDetails)]
}
