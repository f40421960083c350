package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

const (
	// Lines that are written this near to each other may be in either order.
	sameMoment = 5 * time.Second
	// What appears in the first such part of a log, and stays, came with the traffic.
	openingPart = 8
	// mostQuoted bounds the search for an incident's other lines; a summary shows far fewer.
	mostQuoted = 200
	// So many records with none before them are no chance: at a steady rate, about one log in 150 would start so.
	surprising = 5
	// A line that first comes this soon after an incident's start is likelier to show its cause than its recovery.
	promptly = 20 * time.Second
)

// A Line is a real line of the log that stands for others like it or, where no line shows a change, its numbers.
type Line struct {
	Time       time.Time // zero if unknown
	Service    string
	Instance   string // if its siblings are not affected
	Message    string // printable
	Fields     string // the distinctive ones, each as " key=value"
	Frame      string
	Count      int64
	Routes     int  // of the records counted
	Measured   bool // Message is our own sentence, and holds the count
	Signatures []*severity.Signature
	Evidence   ingest.Place
}

// LineOf returns the line of a step of a chain.
func LineOf(s severity.Step) Line {
	l := Line{
		Time: s.Time, Service: s.Service, Instance: s.Instance, Message: phrase.Line(s), Frame: redact.Printable(s.Frame),
		Count: s.Records, Measured: phrase.IsMeasured(s), Signatures: s.Signatures, Evidence: s.Evidence,
	}
	l.Instance = phrase.InstanceOf(s.Change, s.Instance)
	if s.Kind == severity.Action { // its records are the many different lines of a start or a stop
		l.Count = max(1, countWithin(s.Stream, s.From, s.To))
	} else if !l.Measured {
		l.Routes = len(s.Routes)
	}
	if message := redact.Printable(s.Message); !l.Measured && strings.HasPrefix(l.Message, message) {
		l.Message, l.Fields = message, l.Message[len(message):]
		if s.Stream != nil {
			l.Message = withClass(s.Stream.Signature.Class, message)
		}
	}
	return l
}

// countWithin counts the records of a stream, which may be nil, in the buckets that lie between two seconds.
func countWithin(s *aggregate.Stream, from, to int64) (n int64) {
	if s == nil {
		return 0
	}
	for _, b := range s.Series.Buckets {
		if b.First >= from && b.Last < to {
			n += b.Count
		}
	}
	return n
}

// Scope follows a line that names one route and stands for several. It is "" for any other.
func (l Line) Scope() string {
	if l.Routes < 2 || !words.NamesRequest(l.Message) {
		return ""
	}
	return " (and " + words.Of(l.Routes-1, "other route") + ")"
}

func withClass(class, message string) string {
	if class == "Error" || strings.Contains(message, class) {
		return message
	}
	return class + ": " + message
}

// Text returns the line with its fields, in at most width columns.
func (l Line) Text(width int) string {
	if l.Measured {
		return words.Clip(l.Message, width)
	}
	if line := words.Trim(l.Message, width-words.Width(l.Fields)); words.Width(line+l.Fields) <= width || words.Width(line) < width/2 {
		return words.Clip(line+l.Fields, width) // the fields of a short message may say more than it does
	}
	return words.Shorten(l.Message, width)
}

// LeadOf returns the index of the step that shows a cause itself.
func LeadOf(c *severity.Cause) int {
	return max(0, slices.IndexFunc(c.Chain, func(s severity.Step) bool {
		return s.Change == c.Lead || c.Lead.Kind == severity.Unreachable && s.Evidence == c.Evidence
	}))
}

// Chain returns the lines of the first cause's chain that sel holds, and which of them shows the cause itself.
func (d *Digest) Chain(sel Selection) (lines []Line, lead int) {
	c := &d.Causes[0]
	own, room := LeadOf(c), sel[Steps]
	for i, step := range c.Chain {
		if i == own {
			lead = len(lines)
		} else if room--; room < 0 {
			continue
		}
		lines = append(lines, LineOf(step))
	}
	return lines, lead
}

// OfIncident reports whether the incident's story stands for a signature.
func (d *Digest) OfIncident(s *severity.Signature) bool { return d.told[s] }

// IsSteady reports whether a signature goes on as it always did, and is not severe for all that.
func (d *Digest) IsSteady(s *severity.Signature) bool {
	if s.Severity >= severity.High || s.Baseline != nil && (s.Baseline.Change == "new" || s.Baseline.Change == "more") {
		return false
	}
	early := d.Period.From.Add(d.Period.To.Sub(d.Period.From) / openingPart)
	throughout := s.Trend == severity.New && s.Episode != nil && s.Episode.From <= early.Unix()
	return s.Trend == severity.Steady || s.Trend == severity.Periodic || s.Severity <= severity.Low || throughout
}

// isNoise reports whether a signature is routine: no error, and steady or written only as its program starts.
func (d *Digest) isNoise(s *severity.Signature) bool {
	return !IsError(s) && (s.Severity <= severity.Low || d.isBanner(s))
}

// isBanner reports whether a signature is written only as its program starts, or in the first moments of the log.
func (d *Digest) isBanner(s *severity.Signature) bool {
	first, last := Span(s.Series)
	if !last.IsZero() && s.Severity < severity.High && s.Count < surprising &&
		last.Sub(d.Period.From) <= sameMoment && d.Period.To.Sub(d.Period.From) > openingPart*sameMoment {
		return true
	}
	return slices.ContainsFunc(d.Changes, func(c *severity.Change) bool {
		return c.IsStart() && c.Part.Name == s.Streams[0].Service && s.Count <= int64(len(d.Changes)) &&
			min(first.Sub(time.Unix(c.From, 0)).Abs(), last.Sub(time.Unix(c.From, 0)).Abs()) <= sameMoment
	})
}

// expectedBefore is how many records the log would hold before a second, at the rate of so many in so many seconds.
func (d *Digest) expectedBefore(second int64, count float64, seconds int64) float64 {
	return count * float64(second-d.Period.From.Unix()) / float64(max(seconds, 1))
}

// arrange separates what the incident's story covers from what is left to list.
func (d *Digest) arrange() {
	d.told = map[*severity.Signature]bool{}
	if d.Incident != nil {
		for _, s := range d.Incident.Signatures {
			d.told[s] = true
		}
		d.Lines = d.otherLines()
	}
	for _, s := range d.Signatures {
		if !d.told[s] && !d.isNoise(s) {
			d.Notable = append(d.Notable, s)
		}
	}
	for _, i := range d.events {
		if d.isNews(d.Events[i]) {
			d.news = append(d.news, i)
		}
	}
	d.rankChanges()
}

// isNews reports whether an event says more than the incident's story and the changes do.
func (d *Digest) isNews(e severity.Event) bool {
	switch {
	case d.told[e.Signature] || d.InChain(e.Of):
		return e.Of == d.Causes[0].Chain[LeadOf(&d.Causes[0])].Change && (e.Change == "stopped" || e.Change == "fell" || e.Change == "resumed")
	case e.Change == "appeared" && !e.Of.Baseline && e.Of.Seconds() > 1 && d.expectedBefore(e.Of.From, e.Of.Count, e.Of.Seconds()) < surprising:
		return false // it is too rare for its absence until then to mean anything
	case e.Signature != nil:
		return !d.isNoise(e.Signature) && !d.IsSteady(e.Signature)
	}
	return e.Of.Kind != severity.Silence || !slices.ContainsFunc(d.Changes, func(c *severity.Change) bool {
		return c.Act == "stopped" && c.Part == e.Of.Part && c.Instance == e.Of.Instance
	})
}

// otherLines returns an example of each thing that went wrong during the incident and that the first chain does not quote.
func (d *Digest) otherLines() []Line {
	const quoted = -1
	at := map[string]int{"": quoted}
	for _, step := range d.Causes[0].Chain {
		if step.Stream != nil && !phrase.IsMeasured(step) {
			at[words.Gist(step.Stream.Signature.Template)] = quoted
		}
	}
	var lines []Line
	for _, s := range d.Signatures {
		if len(lines) == mostQuoted {
			break
		}
		if !d.beganWithIncident(s) && (!d.told[s] || s.Level < ingest.Warn && !d.isOfRoot(s)) {
			continue
		}
		gist := words.Gist(s.Template)
		switch i, known := at[gist]; {
		case !known:
			if l, ok := d.example(s); ok {
				at[gist], lines, d.told[s] = len(lines), append(lines, l), true
			}
		case i != quoted:
			lines[i].Count += s.Count
			lines[i].Signatures, d.told[s] = append(lines[i].Signatures, s), true
		}
	}
	rank := func(l Line) int {
		first, _ := Span(l.Signatures[0].Series)
		late := map[bool]int{true: 2}[!d.Incident.Standing && first.Sub(d.Incident.Start) > promptly]
		return late + int(ingest.Error-min(l.Signatures[0].Level, ingest.Error))
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Count, a.Count)) })
	// Those that only wrap a known cause in other words go last.
	known := map[string]bool{}
	for _, step := range d.Causes[0].Chain {
		known[words.Ending(words.Trim(step.Message, 0))] = true
	}
	var fresh, repeats []Line
	for _, l := range lines {
		if ending := words.Ending(words.Trim(l.Message, 0)); known[ending] {
			repeats = append(repeats, l)
		} else {
			fresh, known[ending] = append(fresh, l), true
		}
	}
	return append(fresh, repeats...)
}

// isOfRoot reports whether a signature shows the cause's own trouble, at whatever level.
func (d *Digest) isOfRoot(s *severity.Signature) bool {
	return slices.ContainsFunc(d.Causes[0].Chain, func(step severity.Step) bool {
		return step.Service == d.Causes[0].Service && (step.Kind == severity.Errors || step.Kind == severity.Crash) && slices.Contains(step.Signatures, s)
	})
}

// beganWithIncident reports whether a signature has no record outside the incident, and that is unlikely to be chance:
// it is a problem in a harmed service, or it came at once and often.
func (d *Digest) beganWithIncident(s *severity.Signature) bool {
	in := d.Incident
	first, last := Span(s.Series)
	if in.Standing || in.Start.IsZero() || first.Before(in.Start.Add(-sameMoment)) || !in.Ongoing && last.After(in.End.Add(sameMoment)) ||
		d.isBanner(s) || slices.ContainsFunc(d.Causes, func(c severity.Cause) bool { return c.Separate && c.Signature == s }) {
		return false
	}
	harmed := slices.ContainsFunc(s.Streams, func(t *aggregate.Stream) bool {
		return t.Service == d.Causes[0].Service || slices.Contains(in.Services, t.Service)
	})
	sudden := first.Sub(in.Start) <= promptly && d.expectedBefore(first.Unix(), float64(s.Count), last.Unix()-first.Unix()+1) >= surprising
	if s.Level >= ingest.Warn {
		return harmed && (!d.isNoise(s) || sudden && s.Count > 1)
	}
	return sudden && s.Count >= 4*surprising // there are many more such signatures for chance to work on
}

// example returns the first sample of s from within the incident, in the service that has most of them.
func (d *Digest) example(s *severity.Signature) (Line, bool) {
	stream := slices.MaxFunc(s.Streams, func(a, b *aggregate.Stream) int { return cmp.Compare(a.Count, b.Count) })
	if len(stream.Samples) == 0 {
		return Line{}, false
	}
	from := d.Incident.Start.Add(-sameMoment).Unix()
	x := stream.Samples[max(0, slices.IndexFunc(stream.Samples, func(x aggregate.Sample) bool { return x.Time/1e9 >= from }))]
	l := Line{Service: stream.Service, Message: x.Message, Frame: redact.Printable(x.Frame), Count: s.Count, Signatures: []*severity.Signature{s}, Evidence: x.Place}
	if _, text, _ := strings.Cut(x.Cause, ": "); !strings.Contains(x.Message, cmp.Or(text, x.Cause)) {
		l.Message += ": " + x.Cause
	}
	if l.Message = withClass(s.Class, redact.Printable(l.Message)); x.Time != ingest.NoTime {
		l.Time = time.Unix(0, x.Time).UTC()
	}
	return l, true
}

// ShortCauseID returns the prefix that stands for the id of c.
func ShortCauseID(c *severity.Cause) string { return c.ID[:min(len(c.ID), shortestID)] }
