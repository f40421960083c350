package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// What fits the first screen.
const (
	shownRoutes  = 3
	shownHarmed  = 6
	shownChanges = 3
	shownUsual   = 4
	lineBytes    = 300
	// A change longer ago than this is left to the timeline.
	shortlyBefore = time.Hour
)

// An opening is the first screen, without the causes: whether there is an incident, when, and for whom.
type opening struct {
	Tone, State, Headline string // Tone is "ongoing", "over", "healthy" or "unsure"
	When, Course          string
	On                    []severity.Focus
	Routes, Harmed        some[string]
	Changes               some[action]
	Map                   *diagram
	Impact                *chart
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
}

func (p *page) opening() opening {
	o := opening{Map: p.diagram(), Impact: p.impactChart()}
	in, changes := p.Incident, p.actions()
	if in == nil {
		o.Tone, o.State, o.Headline = "healthy", "No incident", "Nothing in these logs shows harm"
		switch {
		case p.Period.Records == 0:
			o.Tone, o.State, o.Headline = "unsure", "Nothing to judge", strings.TrimSuffix(p.NoCause(), ".")
		case len(p.Notes) > 0 || len(p.Zones) > 0 || !p.ReadInFull():
			o.Tone, o.State, o.Headline = "unsure", "No incident found", "These logs cannot rule one out"
		}
		slices.Reverse(changes)
		o.Changes = first(changes, shownChanges)
		return o
	}
	o.Tone, o.State, o.Headline = "over", "Incident, now over", phrase.Headline(in)
	switch last := p.Period.To; {
	case in.Start.IsZero():
		o.Tone, o.State, o.When, o.Course = "ongoing", "Incident", "Not known", "the records have no times"
	case in.Ongoing:
		o.Tone, o.State, o.When = "ongoing", "Incident, still going on", "Since "+p.Clock(in.Start)+" UTC"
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
	o.On, o.Routes = in.On, first(in.Routes, shownRoutes)
	o.Harmed = first(slices.DeleteFunc(slices.Clone(in.Services), func(name string) bool { return name == "" }), shownHarmed)
	changes = slices.DeleteFunc(changes, func(a action) bool { return a.Time.After(in.Start) || in.Start.Sub(a.Time) > shortlyBefore })
	slices.Reverse(changes)
	o.Changes = first(changes, shownChanges)
	return o
}

// actions lists what was done to the system, without the starts with which its logs begin.
func (p *page) actions() []action {
	var list []action
	for _, c := range p.Changes {
		if c.Routine {
			continue
		}
		a := action{What: phrase.Summary(&severity.Cause{Service: c.Part.Name, Instance: c.Instance, Version: c.Version, Lead: c}), Place: p.place(c.Place)}
		if p.Timed() {
			a.Time = time.Unix(c.From, 0)
			a.Clock = p.Clock(a.Time)
		}
		if c.Example != nil {
			a.Detail = excerpt(c.Example.Message, lineBytes)
		}
		list = append(list, a)
	}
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
	Number               int // its service's, as on the map
	Root                 bool
	Service, Clock, Line string
	Quoted               bool // Line is from the log
	Frame                string
	Records              int64
	Place                place
	Link                 string // the short id of its signature, if the page lists it
}

func (p *page) cause(c *severity.Cause, listed []*severity.Signature) cause {
	out := cause{Cause: c, Summary: phrase.Summary(c), Reasons: phrase.Why(c), Command: p.command(p.ShowCause(*c))}
	services := chainServices(c)
	for _, s := range c.Chain {
		line := step{
			Number: slices.Index(services, s.Service) + 1, Root: s.Service == c.Service, Service: phrase.Service(s.Service),
			Line: redact.Clip(phrase.Line(s), lineBytes), Quoted: s.Message != "" && s.Kind != severity.Slow && s.Kind != severity.Surge,
			Frame: excerpt(s.Frame, lineBytes), Records: s.Records, Place: p.place(s.Evidence),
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

// doubts lists what a reader must know before anything else, and what can wait for the footer.
func (p *page) doubts(sel digest.Selection) (before, after []string) {
	_, notes := p.ListedNotes(sel)
	if p.Incident != nil {
		notes = first(notes, len(p.Zones)).Items
	}
	after = slices.DeleteFunc(p.Caveats(sel), func(caveat string) bool { return slices.Contains(notes, caveat) })
	return slices.Concat(notes, p.Warnings(sel)), after
}
