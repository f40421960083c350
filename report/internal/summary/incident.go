package summary

import (
	"math"
	"time"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

const (
	// lineWidth holds a message with several wrapped errors whole; briefWidth is for lesser things.
	lineWidth, briefWidth = 360, 200
	// mostIDs is the signatures of one failure on a dozen routes.
	mostIDs = 12
	// mostNames bounds the incident's services and routes, which no budget drops.
	mostNames = 8
)

// upTo lifts a limit if everything was asked for.
func (w writer) upTo(most int) int {
	if w.d.All {
		return math.MaxInt32
	}
	return most
}

func (w writer) incident() {
	in := w.d.Incident
	w.ifKnown("start", in.Start)
	w.ifKnown("end", in.End)
	w.Key("ongoing").Bool(in.Ongoing)
	w.Key("headline").String(phrase.Headline(w.d.Findings))
	w.Key("impact").Object(func() {
		w.ifAny("failed", in.Failed)
		w.ifAny("requests", in.Requests)
		w.ifTrue("estimated", in.Estimated)
		w.Key("services").Strings(in.Services[:min(len(in.Services), w.upTo(2*mostNames))])
		w.ifListed("routes", in.Routes[:min(len(in.Routes), w.upTo(mostNames))])
		if len(in.On) > 0 {
			w.Key("on").Array(func() {
				for _, f := range in.On {
					w.Object(func() { w.share(&f) })
				}
			})
		}
	})
	if lines := w.d.Lines[:w.sel[digest.Lines]]; len(lines) > 0 {
		w.Key("lines").Array(func() { w.lines(lines, lineWidth) })
	}
}

// causes gives a later cause only its first reason and its own line, until there is room for more.
func (w writer) causes() {
	for i, c := range w.d.Causes[:w.sel[digest.Causes]] {
		why, width := phrase.Why(&c), lineWidth
		var chain []digest.Line
		switch {
		case i == 0:
			chain, _ = w.d.Chain(w.sel)
		case i <= w.sel[digest.Chains]:
			for _, step := range c.Chain {
				chain = append(chain, digest.LineOf(step))
			}
		default:
			why, width, chain = why[:1], briefWidth, []digest.Line{digest.LineOf(c.Chain[digest.LeadOf(&c)])}
		}
		w.Object(func() {
			w.Key("id").String(c.ID)
			w.Key("kind").String(c.Kind)
			if c.Signature != nil {
				w.Key("signature").String(c.Signature.ID)
			}
			w.Key("service").String(c.Service)
			w.ifSet("instance", c.Instance)
			w.Key("summary").String(phrase.Summary(&c))
			w.Key("confidence").String(string(c.Confidence))
			w.ifTrue("separate", c.Separate)
			w.Key("why").Strings(why)
			w.evidence(c.Evidence)
			w.ifSet("trace", c.Trace)
			w.ifKnown("onset", c.Onset)
			w.Key("ongoing").Bool(c.Ongoing)
			w.focus(c.Focus)
			w.Key("chain").Array(func() { w.lines(chain, width) })
		})
	}
}

func (w writer) lines(lines []digest.Line, width int) {
	for _, l := range lines {
		w.Object(func() {
			w.ifKnown("time", l.Time.Truncate(time.Millisecond))
			w.Key("service").String(l.Service)
			w.ifSet("instance", l.Instance)
			w.Key("message").String(l.Text(w.upTo(width)))
			w.ifSet("frame", l.Frame)
			w.Key("count").Int(l.Count)
			w.Key("signatures").Array(func() { w.ids(l.Signatures) })
			w.evidence(l.Evidence)
		})
	}
}

func (w writer) ids(signatures []*severity.Signature) {
	for _, s := range signatures[:min(len(signatures), w.upTo(mostIDs))] {
		w.String(s.ID)
	}
}

func (w writer) changes() {
	for _, c := range w.d.ListedChanges(w.sel) {
		l := digest.ChangeLine(c)
		w.Object(func() {
			w.Key("time").Time(l.Time)
			w.Key("service").String(l.Service)
			w.ifSet("instance", l.Instance)
			w.Key("what").String(string(c.Act))
			w.ifSet("version", c.Version)
			if l.Message == "" {
				l.Message = phrase.Action(c)
			}
			w.Key("message").String(l.Text(w.upTo(briefWidth)))
			w.evidence(l.Evidence)
		})
	}
}
