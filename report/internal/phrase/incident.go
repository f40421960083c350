package phrase

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// Headline says what an incident did to users, when, and to whom.
func Headline(f *severity.Findings) string {
	s := Harm(f)
	for _, on := range Victims(f) {
		if !strings.Contains(s, " "+on.Value+" ") {
			s += "; " + share(on.Share, on.Estimated) + " have " + pair(on.Field, on.Value)
		}
	}
	return s
}

// Victims returns the first values on which an incident's harm is concentrated, but for those that name its cause or its node.
func Victims(f *severity.Findings) []severity.Focus {
	on := slices.DeleteFunc(slices.Clone(f.Incident.On), func(on severity.Focus) bool {
		c, x := &f.Causes[0], f.Incident.Worst.Example
		return on.Value == c.Instance || on.Value == c.Version || c.Instance != "" && x != nil && on.Value == x.Node
	})
	return on[:min(len(on), 2)]
}

// Hit names the services that an incident harmed and as many of its failing routes as fit in width columns. It may be "".
func Hit(in *severity.Incident, width int) string {
	var parts []string
	if services := slices.DeleteFunc(slices.Clone(in.Services), func(s string) bool { return s == "" }); len(services) > 0 {
		parts = append(parts, "Services hit: "+some(services, 6))
	}
	for n := min(len(in.Routes), 6); n > 0 && len(in.Routes) > 1; n-- {
		if s := strings.Join(append(parts, "Routes: "+some(in.Routes, n)), ". "); words.Width(s) <= width {
			return s
		}
	}
	return strings.Join(parts, ". ")
}

// some lists the first few names.
func some(names []string, most int) string {
	var listed []string
	for _, name := range names[:min(len(names), most)] {
		listed = append(listed, text(name))
	}
	if len(names) > most {
		return strings.Join(listed, ", ") + " and " + words.Count(len(names)-most) + " more"
	}
	return strings.Join(listed, ", ")
}

// where names the service at which failed requests were counted, if it has callers: their retries may hide the failures from users.
func where(f *severity.Findings) string {
	at := f.Incident.At
	if slices.ContainsFunc(f.Map, func(p severity.Part) bool { return p.Logged && p.Name != at && slices.Contains(p.Calls, at) }) &&
		!slices.ContainsFunc(f.Map, func(p severity.Part) bool { return p.Name == at && p.Role == "proxy" }) {
		return " to " + Service(at)
	}
	return ""
}

// Harm says what an incident did to users, and when.
func Harm(f *severity.Findings) string {
	in := f.Incident
	// A time alone is ambiguous in an incident that lasts for days.
	layout := time.TimeOnly
	if in.Worst.Part.Coverage.Seconds() >= 20*3600 {
		layout = "Jan 2 " + layout
	}
	var when string
	switch {
	case in.Start.IsZero():
	case in.Standing && in.Ongoing:
		when = " since the log began"
	case in.Ongoing:
		when = " since " + in.Start.Format(layout)
	case in.Start.Equal(in.End):
		when = " at " + in.Start.Format(layout)
	default:
		when = " from " + in.Start.Format(layout) + " to " + in.End.Format(layout)
	}
	worst := in.Worst
	name := subject(worst.Part.Name, InstanceOf(worst, worst.Instance), "")
	switch {
	case in.Failed > 0:
		s := words.Count(in.Failed) + " of " + words.Of(in.Requests, "request") + where(f) + map[bool]string{true: " have failed", false: " failed"}[in.Ongoing] + when
		if in.Estimated {
			s = "about " + s
		}
		if len(in.Routes) == 1 {
			return s + ", on " + text(in.Routes[0])
		} else if len(in.Routes) > 1 {
			return s + ", on " + words.Of(len(in.Routes), "route")
		}
		return s
	case worst.Kind == severity.Slow && worst.Usual > 0:
		if len(worst.Routes) == 1 {
			when += ", on " + text(worst.Routes[0])
		}
		return slowness(worst, " to "+name) + when
	case worst.Kind == severity.Errors && len(in.Services) > 1 && in.Errors > 0:
		return words.Of(in.Errors, "error") + " in " + words.Of(len(in.Services), "service") + when
	case worst.Kind == severity.Errors && in.Errors > 0:
		return words.Of(in.Errors, "error") + " in " + name + when
	case worst.Kind == severity.Errors:
		return words.Of(int64(worst.Count), "warning") + " in " + name + when
	case worst.Stalls():
		return name + " kept pausing" + when
	case in.Ongoing && worst.Kind == severity.Silence:
		return name + " has been silent" + when
	case in.Ongoing && isCrashLoop(worst):
		return name + " has kept crashing" + when
	case worst.Kind == severity.Silence:
		return name + " was silent" + when
	}
	if in.Ongoing && !in.Standing {
		when = strings.Replace(when, " since ", " at ", 1)
	}
	return name + " " + did(worst) + when
}

// History says how a signature changed, or that it comes in bursts.
func History(s *severity.Signature) []string {
	switch e := s.Episode; {
	case s.Every > 0:
		return []string{fmt.Sprintf("repeats every %s (%d bursts)", words.Span(s.Every), s.Bursts)}
	case s.Bursts > 0:
		return []string{fmt.Sprintf("comes in bursts all through the window (%d of them)", s.Bursts)}
	case e == nil:
		return nil
	case e.Opening:
		return []string{fmt.Sprintf("%s until %s, then %s", rate(e.Count.Rate()), clock(e.To-1), rate(e.Usual.Rate()))}
	case e.Novel:
		return []string{fmt.Sprintf("%s in %s from %s; none before", count(e.Count.N), words.Span(e.Seconds()), clock(e.From))}
	default:
		return []string{fmt.Sprintf("%s in %s from %s: %s instead of %s", count(e.Count.N), words.Span(e.Seconds()), clock(e.From), rate(e.Count.Rate()), rate(e.Usual.Rate()))}
	}
}

// Detail gives an event's numbers, without the time that stands beside them.
func Detail(e severity.Event) string {
	c := e.Of
	switch e.Change {
	case "resumed":
		return "after " + words.Span(c.Seconds())
	case "fell":
		return "back to " + rate(c.Usual) + " after " + words.Span(c.Seconds())
	case "stopped":
		return "after " + count(c.Count) + " in " + words.Span(c.Seconds())
	}
	return measure(c, "")
}

// Notes says what limits the findings. Doubts about zones come first.
func Notes(f *severity.Findings) []string {
	var notes []string
	for _, z := range f.Zones {
		notes = append(notes, Zone(z))
	}
	for _, n := range f.Notes {
		notes = append(notes, map[severity.Note]string{
			severity.NoTimes:       "no timestamps, so no change over time can be seen",
			severity.ShortWindow:   "the log is too short to show change",
			severity.FewRecords:    "too few records to show change",
			severity.EmptyBaseline: "thin baseline: it has no records, and was not used",
			severity.ThinBaseline:  "thin baseline: what it lacks may not be new",
		}[n])
	}
	return notes
}

// Zone names the logs whose zone is in doubt, and how to line them up.
func Zone(z severity.ZoneDoubt) string {
	const mostNamed = 5
	var files []string
	for _, f := range z.Files[:min(len(z.Files), mostNamed)] {
		files = append(files, redact.Printable(f.File))
	}
	if more := len(z.Files) - len(files); more > 0 {
		files = append(files, words.Count(more)+" more")
	}
	way := map[bool]string{true: "ahead of", false: "behind"}[z.Shift > 0]
	s := fmt.Sprintf("the times in %s name no zone and run %s %s the other logs, so they are not ordered against them", strings.Join(files, ", "), words.Span(max(z.Shift, -z.Shift)), way)
	if z.Fixable {
		s += ": --tz " + time.Unix(0, 0).In(time.FixedZone("", int(z.Offset))).Format("-07:00") + " lines them up"
	}
	return s
}
