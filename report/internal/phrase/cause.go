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
	return words.Rate(perSecond*60) + "/min"
}

// Service names a service.
func Service(name string) string {
	if name == "" {
		return "the program"
	}
	return text(name)
}

func subject(service, instance, version string) string {
	name := Service(service)
	switch {
	case instance == service && service != "":
		name = "node " + name
	case instance != "" && strings.Contains(instance, service):
		name = text(instance)
	case instance != "":
		name += " on " + text(instance)
	}
	if version != "" {
		name += " (version " + text(version) + ")"
	}
	return name
}

var symptoms = map[severity.Symptom]string{
	"refused": "turned work away", "exhausted": "ran out of a resource", "locked": "held up work on a lock", "saturated": "ran out of capacity",
	"slow": "had slow operations", "denied": "reported refused credentials", "schema": "rejected statements", "unreachable": "could not reach a peer",
	"timeout": "timed out waiting for a peer", "relayed": "got failures from a peer", "5xx": "failed requests", "bug": "hit a bug", "4xx": "rejected requests",
}

var acts = map[severity.Act]string{
	"started": "was started", "stopped": "was shut down", "restarted": "was restarted", "deployed": "was deployed", "configured": "was reconfigured",
	"other": "ran a migration or job",
}

// did says what a change's part did.
func did(c *severity.Change) string {
	switch c.Kind {
	case severity.Crash:
		if c.Count >= 3 && c.Seconds() > 5 {
			return "keeps crashing"
		}
		return "crashed"
	case severity.Silence:
		return "fell silent"
	case severity.Slow:
		return "became slow"
	case severity.Surge:
		return "was flooded with requests"
	case severity.Climb:
		return "had a steady climb in " + text(c.Gauge)
	case severity.Action:
		return acts[c.Act]
	case severity.Path:
		return "left requests unfinished"
	case severity.Unreachable:
		switch c.Symptom {
		case "unreachable":
			return "could not be reached"
		case "timeout":
			return "did not answer in time"
		case "refused", "locked", "schema", "slow":
			return symptoms[c.Symptom]
		}
		return "failed its callers"
	}
	if s := c.Stream; s != nil && s.Signature.Class != "" && s.Signature.Class != "Error" && !c.Symptom.OfPeer() {
		return "failed with " + text(s.Signature.Class)
	}
	if what, known := symptoms[c.Symptom]; known {
		return what
	}
	return "began to fail"
}

// Summary says in a few words what a cause is.
func Summary(c *severity.Cause) string {
	lead := c.Lead
	s := subject(c.Service, c.Instance, c.Version) + " " + did(lead)
	shown := lead
	for _, step := range c.Chain {
		if lead.Kind == severity.Action && lead.Act != "stopped" && shown == lead && step.Part == lead.Part && step.Kind != severity.Action {
			s, shown = s+", and then "+did(step.Change), step.Change
		}
	}
	var on []string
	for _, f := range shown.Focus {
		// A pod that is named needs no node.
		if f.Value != c.Instance && f.Value != c.Version && (c.Instance == "" || shown.Example == nil || f.Value != shown.Example.Node) {
			on = append(on, text(f.Key)+"="+text(f.Value))
		}
	}
	if len(on) > 0 {
		s += map[bool]string{true: " from ", false: " for "}[shown.Kind == severity.Surge] + strings.Join(on, ", ")
	}
	if len(shown.Routes) == 1 {
		s += " on " + text(shown.Routes[0])
	}
	return s
}

// Why gives the reasons for a cause, with their numbers.
func Why(c *severity.Cause) []string {
	why := Measure(c.Lead)
	if c.Lead.Instance != "" && c.Lead.Members == nil && c.Lead.Kind != severity.Action {
		why = append(why, "only on "+text(c.Lead.Instance)+", and not on its siblings")
	}
	for _, f := range c.Lead.Focus[:min(len(c.Lead.Focus), 1)] {
		if f.Value != c.Lead.Instance {
			why = append(why, fmt.Sprintf("%s on %s=%s (%s of other records)", share(f.Share, f.Estimated), text(f.Key), text(f.Value), words.Percent(f.OtherShare)))
		}
	}
	seen := map[string]bool{}
	if c.Lead.Kind != severity.Unreachable && len(c.Lead.Members) > 1 {
		why = append(why, "the same in "+words.Of(len(c.Lead.Members), "service")+" on that node")
	}
	for _, r := range c.Why {
		what, how := effect(r.Effect), link(c, r)
		if slices.Contains(c.Lead.Members, r.Effect) && r.Address == "" {
			continue // the first reasons say as much
		}
		if r.Effect.Part == c.Lead.Part {
			if what, how = "it "+did(r.Effect), lag(r.Lag)+" later"; r.Lag < leastLag || did(r.Effect) == did(c.Lead) || r.Effect.Symptom == "" && r.Effect.Kind == severity.Errors {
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
		return "all samples"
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
		parts = append(parts, "name "+text(r.Address))
	case r.Named:
		parts = append(parts, "point to "+Service(c.Service))
	}
	switch {
	case r.Lag >= leastLag:
		parts = append(parts, "began "+lag(r.Lag)+" later")
	case r.Lag >= 0:
		parts = append(parts, "began with it")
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

// Measure gives a change's own numbers. There is at least one sentence.
func Measure(c *severity.Change) []string {
	from := " from " + clock(c.From)
	if c.Standing || c.Unordered {
		from = ""
	}
	size := words.Of(int64(math.Round(c.Count)), noun(c))
	if c.Seconds() > 1 {
		size += " in " + words.Span(c.Seconds())
	}
	switch {
	case c.Kind == severity.Action:
		return []string{strings.TrimSpace(Service(c.Part.Name) + " " + did(c) + strings.Replace(from, "from", "at", 1))}
	case c.Kind == severity.Silence && c.Usual == 0:
		return []string{"no records, where the baseline leads one to expect " + count(c.Expected)}
	case c.Kind == severity.Silence:
		return []string{"no records for " + words.Span(c.Seconds()) + from + "; it averaged " + rate(c.Usual)}
	case c.Kind == severity.Slow && c.Usual == 0:
		return []string{"its median request takes about " + words.Millis(c.Now)}
	case c.Kind == severity.Slow:
		return []string{fmt.Sprintf("%s of %s requests took about %s%s, against %s", count(c.Count), count(c.Total), words.Millis(c.Now), from, words.Millis(c.Usual))}
	case c.Kind == severity.Climb:
		return []string{fmt.Sprintf("%s climbed from %s to %s%s", text(c.Gauge), count(c.Usual), count(c.Now), from)}
	case c.Kind == severity.Path:
		return []string{fmt.Sprintf("%s of %s traces go from %s without reaching %s%s (baseline: %s)",
			count(c.Count), count(c.Total), stream(c.Streams[0]), stream(c.Streams[1]), from, words.Percent(c.Usual))}
	case c.Kind == severity.Unreachable && c.Part.Log == nil:
		return []string{"it has no log here, and is known from " + effect(c.Members[0])}
	case c.Kind == severity.Unreachable:
		return []string{"its own log shows no cause, but " + effect(c.Members[0]) + " point to it"}
	case c.Novel && c.Baseline:
		return []string{size + from + "; none in the baseline"}
	case c.Standing && c.Expected == 0:
		return []string{size + ", from the start of its log"}
	case c.Novel && c.Kind == severity.Errors && !c.Unordered && c.From > c.Part.Coverage.From:
		return []string{size + from + "; none in the " + words.Span(c.From-c.Part.Coverage.From) + " before"}
	case c.Usual > 0:
		return []string{fmt.Sprintf("%s%s: %s against %s", size, from, rate(c.Now), rate(c.Usual))}
	}
	return []string{size + from}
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

// Action says what was done to the system, and to which part.
func Action(c *severity.Change) string {
	return subject(c.Part.Name, c.Instance, c.Version) + " " + did(c)
}

// Line returns a step's real line with its telling fields or, if no line shows the change, its numbers.
func Line(s severity.Step) string {
	if IsMeasured(s) {
		line := Measure(s.Change)[0]
		for _, f := range s.Focus[:min(len(s.Focus), 1)] {
			line += "; " + share(f.Share, f.Estimated) + " on " + text(f.Key) + "=" + text(f.Value)
		}
		return line
	}
	line := s.Message
	for _, f := range s.Details {
		line += " " + f.Key + "=" + f.Value
	}
	return redact.Printable(line)
}
