// Package phrase puts findings into sentences, the same in every format. The
// sentences quote names and values from the log, clipped and printable.
package phrase

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// mostBytes is enough of a name or value to recognise it, and too little to carry a message.
const mostBytes = 48

func text(s string) string { return redact.Clip(redact.Printable(s), mostBytes) }

func count(n float64) string { return words.Count(int64(math.Round(n))) }

func clock(second int64) string { return time.Unix(second, 0).UTC().Format(time.TimeOnly) }

// rate writes a rate per second by the minute, or by the hour if it is slow.
func rate(perSecond float64) string {
	if perSecond*60 < 0.1 {
		return words.Rate(perSecond*3600) + "/h"
	}
	if perSecond*60 >= 10 {
		return count(perSecond*60) + "/min"
	}
	return words.Rate(perSecond*60) + "/min"
}

// Why gives the reasons for a cause, with their numbers. There is at least one.
func Why(c *severity.Cause) []string {
	lead := c.Lead
	why := []string{Measure(lead)}
	if InstanceOf(lead, lead.Instance) != "" && lead.Members == nil && lead.Kind != severity.Action {
		why = append(why, "no other instance shows it")
	}
	for _, f := range lead.Focus[:min(len(lead.Focus), 1)] {
		if f.Value != lead.Instance {
			why = append(why, fmt.Sprintf("%s have %s (%s of other records do)", share(f.Share, f.Estimated), pair(f.Key, f.Value), words.Percent(f.OtherShare)))
		}
	}
	if lead.Kind != severity.Unreachable && len(lead.Members) > 1 {
		why = append(why, words.Of(len(lead.Members), "service")+" on that node "+did(lead)+" together")
	}
	seen := map[string]bool{}
	for _, r := range c.Why {
		what, how := effect(r.Effect), link(c, r)
		if slices.Contains(lead.Members, r.Effect) && r.Address == "" {
			continue // the first reasons say as much
		}
		if r.Effect.Part == lead.Part {
			if what, how = "it "+did(r.Effect), lag(r.Lag)+" later"; r.Lag < leastLag || did(r.Effect) == did(lead) || did(r.Effect) == vague {
				continue
			}
		}
		if !seen[what] {
			why, seen[what] = append(why, what+" "+how), true
		}
	}
	return why
}

func share(s float64, estimated bool) string {
	switch {
	case s == 1 && estimated:
		return "all those sampled"
	case s == 1:
		return "all"
	case estimated:
		return "about " + words.Percent(s)
	}
	return words.Percent(s)
}

// noun names one of the things that a change counts.
func noun(c *severity.Change) string {
	switch {
	case c.Kind == severity.Surge, c.Kind == severity.Slow:
		return "request"
	case c.Kind == severity.Crash && c.Act == "" && c.Level < ingest.Warn:
		return "restart"
	case c.Level >= ingest.Error:
		return "error"
	case c.Level == ingest.Warn:
		return "warning"
	}
	return "record"
}

// effect names what a change shows of its part.
func effect(c *severity.Change) string {
	what := map[string]string{"slow": "slow requests", "silence": "the silence", "surge": "extra requests", "climb": "high readings"}[string(c.Kind)]
	if what = cmp.Or(what, noun(c)+"s"); c.Part.Name == "" {
		return what
	}
	return what + " in " + Service(c.Part.Name)
}

// link says what ties an effect to its cause.
func link(c *severity.Cause, r severity.Reason) string {
	var parts []string
	switch {
	case r.Address != "":
		parts = append(parts, "mention "+text(r.Address))
	case r.Named:
		parts = append(parts, "point to "+Service(c.Service))
	}
	switch {
	case r.Lag >= leastLag:
		parts = append(parts, "began "+lag(r.Lag)+" later")
	case r.Lag >= 0:
		parts = append(parts, "began at the same time")
	}
	if r.Traces > 0 {
		parts = append(parts, fmt.Sprintf("followed it in %s of %s", words.Count(r.First), words.Of(r.Traces, "trace")))
	}
	if n := len(parts) - 1; n > 0 {
		return strings.Join(parts[:n], ", ") + " and " + parts[n]
	}
	return strings.Join(parts, "")
}

// leastLag is the shortest time, in seconds, that is not written as 0.0s.
const leastLag = 0.05

func lag(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return words.Span(int64(seconds + 0.5))
}

// Measure gives a change's own numbers, and when it began.
func Measure(c *severity.Change) string {
	switch {
	case c.Standing || c.Unordered:
		return measure(c, "")
	case c.Kind == severity.Action || c.Seconds() <= 1:
		return measure(c, " at "+clock(c.From))
	case c.Kind == severity.Climb:
		return measure(c, ", starting at "+clock(c.From))
	}
	return measure(c, " from "+clock(c.From))
}

// portion writes "3 of 10 requests", or "all 10 requests".
func portion(n, total int64, noun string) string {
	if n == total && n > 1 {
		return "all " + words.Of(total, noun)
	}
	return words.Count(n) + " of " + words.Of(total, noun)
}

// slowness sets a change's durations against the usual ones. to may name a service.
func slowness(c *severity.Change, to string) string {
	return portion(int64(math.Round(c.Count)), int64(math.Round(c.Total)), "request") + to + " took about " + words.Millis(c.Now) + " instead of " + words.Millis(c.Usual)
}

func measure(c *severity.Change, from string) string {
	size := words.Of(int64(math.Round(c.Count)), noun(c))
	if c.Seconds() > 1 {
		size += " in " + words.Span(c.Seconds())
	}
	switch {
	case c.Kind == severity.Action:
		return Service(c.Part.Name) + " " + did(c) + from
	case c.Kind == severity.Silence && c.Usual == 0:
		return "no records, where the baseline leads one to expect " + count(c.Expected)
	case c.Stalls():
		return count(c.Occasions) + " pauses in " + words.Span(c.Seconds()) + from + ", while its siblings worked"
	case c.Kind == severity.Silence:
		return "no records for " + words.Span(c.Seconds()) + from + ", against " + rate(c.Usual) + " before"
	case c.Kind == severity.Slow && c.Usual == 0:
		return "its median request takes about " + words.Millis(c.Now)
	case c.Kind == severity.Slow:
		return slowness(c, "") + from
	case c.Kind == severity.Climb:
		return fmt.Sprintf("%s climbed from %s to %s%s", text(c.Gauge), count(c.Usual), count(c.Now), from)
	case c.Kind == severity.Path:
		return fmt.Sprintf("%s of %s traces go from %s without reaching %s%s (baseline: %s)",
			count(c.Count), count(c.Total), stream(c.Streams[0]), stream(c.Streams[1]), from, words.Percent(c.Usual))
	case c.Kind == severity.Unreachable && c.Part.Log == nil:
		return "it has no log here, and is known from " + effect(c.Members[0])
	case c.Kind == severity.Unreachable:
		return "its own log shows no cause, but " + effect(c.Members[0]) + " point to it"
	case c.Novel && c.Baseline:
		return size + from + "; none in the baseline"
	case c.Standing && c.Expected == 0:
		return size + ", from the start of its log"
	case c.Novel && c.Kind == severity.Errors && !c.Unordered && c.From > c.Part.Coverage.From:
		return size + from + "; none in the " + words.Span(c.From-c.Part.Coverage.From) + " before"
	case c.Usual > 0:
		return fmt.Sprintf("%s%s: %s instead of %s", size, from, rate(c.Now), rate(c.Usual))
	}
	return size + from
}

func stream(s *aggregate.Stream) string {
	name := `"` + strings.ReplaceAll(text(s.Signature.Template), `"`, "'") + `"`
	if s.Service != "" {
		name += " in " + Service(s.Service)
	}
	return name
}

// IsMeasured reports whether a step is told by its numbers, since no one line shows it.
func IsMeasured(s severity.Step) bool {
	return s.Message == "" || s.Kind == severity.Slow || s.Kind == severity.Surge || s.Kind == severity.Path
}

// Line returns a step's real line with its distinctive fields or, if no line shows the change, its numbers.
func Line(s severity.Step) string {
	if IsMeasured(s) {
		line := measure(s.Change, "")
		for _, f := range s.Focus[:min(len(s.Focus), 1)] {
			line += "; " + share(f.Share, f.Estimated) + " have " + pair(f.Key, f.Value)
		}
		return line
	}
	line := s.Message
	for _, f := range s.Details {
		line += " " + f.Key + "=" + f.Value
	}
	return redact.Printable(line)
}

// RepeatsMeasure reports whether the line of s says what Measure says of c, which it shows.
func RepeatsMeasure(s severity.Step, c *severity.Change) bool {
	return IsMeasured(s) && c.Kind == s.Kind
}
