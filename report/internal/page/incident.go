package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// What fits the first screen.
const (
	shownValues  = 2
	shownRoutes  = 3
	shownHarmed  = 6
	shownChanges = 3
	shownUsual   = 4
	lineWidth    = 240 // three lines of a card
	lineBytes    = 300
)

// An opening is the first screen, without the causes: whether there is an incident, when, and for whom.
type opening struct {
	Tone, State, Headline string // Tone is "ongoing", "over", "healthy" or "unsure"
	When, Course          string
	On                    []severity.Focus
	Routes, Harmed        some[string]
	Changes               some[action]
}

// A some is the first few of a list.
type some[T any] struct {
	Items []T
	More  int
}

func first[T any](list []T, n int) some[T] {
	n = min(n, len(list))
	return some[T]{list[:n], len(list) - n}
}

// An action is something that was done to the system.
type action struct {
	Time                time.Time
	Clock, What, Detail string
	Place               place
	before              bool // shortly before the incident
}

func (p *page) opening() opening {
	var o opening
	in, changes := p.Incident, p.actions()
	if in == nil {
		o.Tone, o.State, o.Headline = "unsure", "Nothing ruled out", p.NoCause()
		if state, reason, sure := strings.Cut(o.Headline, ": "); sure {
			o.Tone, o.State, o.Headline = "healthy", state, strings.ToUpper(reason[:1])+strings.TrimSuffix(reason[1:], ".")
		}
		slices.Reverse(changes)
		o.Changes = first(changes, shownChanges)
		return o
	}
	o.Tone, o.State, o.Headline = "over", p.State(), phrase.Harm(p.Findings)
	switch last := p.Period.To; {
	case in.Start.IsZero():
		o.Tone, o.When, o.Course = "ongoing", "Not known", "the records have no times"
	case in.Ongoing:
		o.Tone, o.When = "ongoing", "Since "+p.Clock(in.Start)+" UTC"
		if o.Course = "not over when the logs end"; len(p.Zones) == 0 { // otherwise their end is in doubt
			o.Course += ", " + words.Span(last.Unix()-in.Start.Unix()+1) + " later"
		}
	default:
		o.When = p.Clock(in.Start) + " to " + p.Clock(in.End) + " UTC"
		o.Course = "it lasted " + words.Span(in.End.Unix()-in.Start.Unix()+1)
	}
	if in.Standing && !in.Start.IsZero() {
		o.Course = "under way when the logs begin; " + o.Course
	}
	o.On, o.Routes = first(in.On, shownValues).Items, first(in.Routes, shownRoutes)
	o.Harmed = first(slices.DeleteFunc(slices.Clone(in.Services), func(name string) bool { return name == "" }), shownHarmed)
	changes = slices.DeleteFunc(changes, func(a action) bool { return !a.before })
	slices.Reverse(changes)
	o.Changes = first(changes, shownChanges)
	return o
}

// actions lists what was done to the system, without the starts with which its logs begin.
func (p *page) actions() []action {
	var list []action
	for _, r := range p.Rollouts(p.Everything()) {
		c := r[0]
		if c.Routine {
			continue
		}
		line := digest.ChangeLine(c)
		a := action{What: phrase.Action(r...), Detail: words.Shorten(line.Message, lineWidth), Place: p.place(c.Place), before: p.IsShortlyBefore(c)}
		if p.Timed() {
			a.Time, a.Clock = line.Time, p.Clock(line.Time)
		}
		list = append(list, a)
	}
	slices.SortStableFunc(list, func(a, b action) int { return a.Time.Compare(b.Time) })
	return list
}

// usual returns the most frequent errors and warnings of a log without an incident.
func (p *page) usual(listed []*severity.Signature) []*severity.Signature {
	if p.Incident != nil {
		return nil
	}
	list := slices.DeleteFunc(slices.Clone(listed), func(s *severity.Signature) bool { return !isProblem(s) })
	slices.SortStableFunc(list, func(a, b *severity.Signature) int { return cmp.Compare(b.Count, a.Count) })
	return first(list, shownUsual).Items
}

// A cause is a hypothesis with its chain.
type cause struct {
	*severity.Cause
	Summary string
	Reasons []string
	Steps   []step
	Command command
}

type step struct {
	Number             int // its service's, as on the map
	Root               bool
	Service, Instance  string
	Clock, Line, Scope string
	Quoted             bool // Line is from the log
	Frame              string
	Records            int64
	Place              place
	Link               string // the short id of its signature, if the page lists it
}

func (p *page) cause(c *severity.Cause, listed []*severity.Signature) cause {
	out := cause{Cause: c, Summary: phrase.Summary(c), Reasons: story.Reasons(c), Command: p.command(p.ShowCause(*c))}
	services := chainServices(c)
	for _, s := range c.Chain {
		l := digest.LineOf(s)
		line := step{
			Number: slices.Index(services, s.Service) + 1, Root: isOwn(c, s), Service: phrase.Service(s.Service),
			Line: l.Text(lineWidth), Scope: l.Scope(), Quoted: !l.Measured, Frame: excerpt(s.Frame, lineBytes), Records: l.Count, Place: p.place(s.Evidence),
		}
		if l.Instance != s.Service {
			line.Instance = excerpt(l.Instance, valueBytes)
		}
		if !s.Time.IsZero() {
			line.Clock = p.Clock(s.Time)
		}
		if len(s.Signatures) > 0 && slices.Contains(listed, s.Signatures[0]) {
			line.Link = p.ShortID(s.Signatures[0])
		}
		out.Steps = append(out.Steps, line)
	}
	return out
}

// isOwn reports whether a step shows the cause itself: its part's, or that of a service on its node.
func isOwn(c *severity.Cause, s severity.Step) bool {
	return s.Service == c.Service || c.Lead.Kind != severity.Unreachable && slices.Contains(c.Lead.Members, s.Change)
}

// chainServices returns the services of a cause's chain, each once, in order.
func chainServices(c *severity.Cause) []string {
	var services []string
	for _, s := range c.Chain {
		if !slices.Contains(services, s.Service) {
			services = append(services, s.Service)
		}
	}
	return services
}

// source names the input as it was given.
func (p *page) source() string {
	const mostNamed = 2
	if len(p.Inputs) == 0 || slices.Contains(p.Inputs, "-") {
		return p.Title()
	}
	named := first(p.Inputs, mostNamed)
	name := excerpt(strings.Join(named.Items, ", "), lineBytes)
	if named.More > 0 {
		name += " and " + words.Count(named.More) + " more"
	}
	return name
}

// title tells this page from others in a browser's tabs and history.
func (p *page) title() string {
	parts := []string{p.first.State, p.source(), story.Window(p.Period)}
	if len(p.Causes) > 0 {
		parts[0] = "Incident: " + phrase.Summary(&p.Causes[0])
	}
	return strings.TrimSuffix(strings.Join(parts, " · "), " · ")
}
