package severity

import (
	"fmt"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/words"
)

const (
	// wentOn is the least share of their rate that the other services must keep for one to be silent.
	wentOn = 0.2
	// manyKinds of error do not all stop at one moment because they were mended.
	manyKinds = 3
)

func (a *assessment) serviceFinder(service *Service) onset.Finder {
	f := a.finder(func(s *aggregate.Stream) bool { return s.Service == service.Name })
	f.Bar = stat.Bar(len(a.Services))
	return f
}

// findSilences looks for services that stopped logging while others went on.
func (a *assessment) findSilences() {
	var everyone *onset.Curve
	for _, service := range a.Services {
		finder := a.serviceFinder(service)
		finder.Clump = a.clumps.OfService(service.Name)
		e, found := finder.Silence(service.Series)
		if !found || service.Name == "" || service.Name == aggregate.Other || !missed(service.Service, e) && !a.troubleFollows(e) {
			continue
		}
		if everyone == nil {
			everyone = new(onset.NewCurve(allSeries(a.Period)))
		}
		others := everyone.In(onset.Span{From: e.From - int64(e.Usual.Exposure), To: e.From}).Rate() - e.Usual.Rate()
		if during := everyone.In(e.Span); during.N >= leastOccasions && during.Rate() >= wentOn*others {
			a.addSilence(service, e)
		}
	}
}

func allSeries(p *aggregate.Period) aggregate.Series {
	series := make([]aggregate.Series, len(p.Services))
	for i, s := range p.Services {
		series[i] = s.Series
	}
	return aggregate.Sum(series...)
}

// missed reports whether a gap in a service's records is bad news. When all it
// logged was an error or two, the gap is their recovery.
func missed(s *aggregate.Service, gap onset.Episode) bool {
	const leastRoutine = 0.05 // of its records
	var routine, kinds int64
	for _, stream := range s.Streams {
		if stream.Signature.Level < ingest.Warn {
			routine += stream.Count
		}
		if stream.Count >= leastOccasions {
			kinds++
		}
	}
	return s.Errors == 0 || float64(routine) >= leastRoutine*float64(s.Records) || kinds >= manyKinds ||
		!gap.Ongoing && kinds > 0 && gap.Usual.Exposure > gap.Count.Exposure/onset.MinRatio && s.Records > int64(gap.Usual.N)+leastOccasions
}

// troubleFollows reports whether a new error comes on the heels of a gap, which is then no recovery.
func (a *assessment) troubleFollows(gap onset.Episode) bool {
	soon := onset.Span{From: gap.From - 1, To: min(gap.To, gap.From+minorSeconds)}
	return slices.ContainsFunc(a.streams, func(s *aggregate.Stream) bool {
		return s.Signature.Level >= ingest.Error && s.Count >= 2*leastOccasions && soon.Holds(s.Earliest/1e9)
	})
}

// explainSilences puts a service's silence after what it said last: a new error, or a crash in plain text.
func (a *assessment) explainSilences(signs []*sign) {
	for _, s := range signs {
		gap, silent := a.quiet[s.Service]
		if !silent || s.span != gap || s.stream != nil {
			continue
		}
		for _, last := range signs {
			own := last.Service == s.Service || last.Service == "" && last.stream != nil && last.Signature.Level == ingest.Fatal
			if own && last.stream != nil && last.timed() && float64(last.span.From) <= s.latest && last.span.To+minorSeconds >= gap.From {
				s.follows = last
			}
		}
	}
}

func (a *assessment) addSilence(service *Service, e onset.Episode) {
	name, last := words.Service(service.Name), e.From-1
	why := fmt.Sprintf("no records from %s for %s after %s; it averaged %s",
		name, words.Seconds(e.Seconds()), a.clock(last), words.Rate(e.Usual.Rate()))
	s := a.addSign(&sign{
		Cause: Cause{Service: service.Name, Why: []string{why}, Evidence: lastBefore(service.Streams, e.From)},
		what:  "the silence of " + name, points: silencePoints, evidence: e.Evidence,
	}, e.Span)
	const gaps = 3 // it may have lived that many of its usual gaps past its last record
	s.setOnset(float64(last)+0.5, 0.5, 1+gaps/e.Usual.Rate())
	s.Onset, s.minor = moment(last), !e.Ongoing && e.Evidence < fairEvidence
	a.quiet[service.Name] = e.Span
	a.Events = append(a.Events, Event{moment(last), "silent", nil, service.Name, why})
	if e.Ongoing {
		service.Trend = Stopped
	} else {
		a.Events = append(a.Events, Event{moment(e.To), "resumed", nil, service.Name, "after " + words.Seconds(e.Seconds())})
	}
}

// lastBefore returns the place of the latest sample before a second.
func lastBefore(streams []*aggregate.Stream, second int64) ingest.Place {
	place, latest := streams[0].Evidence, int64(ingest.NoTime)
	for _, stream := range streams {
		for i := range stream.Samples {
			if s := &stream.Samples[i]; s.Time > latest && s.Time/1e9 < second {
				place, latest = s.Place, s.Time
			}
		}
	}
	return place
}

// mirrorsSilence reports whether an episode is only the time before or after a
// service's silence, which stands out against it.
func (a *assessment) mirrorsSilence(e onset.Episode, service string) bool {
	gap, ok := a.quiet[service]
	if !ok {
		return false
	}
	if e.Opening {
		return e.To <= gap.From && 2*e.Seconds() > gap.From-a.window.From
	}
	return !e.Novel && e.From >= gap.To && 2*e.Seconds() > a.window.To-gap.To &&
		e.Count.Rate() < onset.MinRatio*e.Usual.N/max(e.Usual.Exposure-float64(gap.Seconds()), 1)
}

// findServiceChanges gives each service its trend, and finds errors that rose
// together though each is too rare to show it.
func (a *assessment) findServiceChanges() {
	signed := map[string]bool{}
	for _, s := range a.signs {
		signed[s.Service] = true
	}
	for _, service := range a.Services {
		series := service.ErrorSeries
		if service.Errors == 0 {
			series = service.Series
		}
		shape := a.serviceFinder(service).Find(series)
		changes := a.changesIn(service.Streams[:1], shape)
		switch {
		case service.Trend == Stopped:
		case len(changes) > 0:
			main := mainChange(changes).Episode
			service.Trend = a.trend(main)
			if service.Errors > 0 && !signed[service.Name] && !main.Opening && a.past == nil {
				a.addErrorRise(service, main)
			}
		case shape.Period > 0 && slices.ContainsFunc(service.Streams, a.periodic):
			service.Trend = Periodic
		}
	}
}

func (a *assessment) periodic(s *aggregate.Stream) bool { return a.of[s.Signature].Trend == Periodic }

// addErrorRise blames the signature with the most records in a rise of a service's errors.
func (a *assessment) addErrorRise(service *Service, e onset.Episode) {
	var top *aggregate.Stream
	var most, explained float64
	for _, s := range service.Streams {
		if s.Signature.Level < ingest.Error {
			continue
		}
		n := onset.NewCurve(s.Series).In(e.Span).N
		if len(a.of[s.Signature].Why) > 0 { // a habit of its own
			explained += n
		} else if n > most {
			top, most = s, n
		}
	}
	if top == nil || a.flurries.Usual(e.Count.N-e.Expected, e.Seconds()) || e.Count.N-explained < max(onset.MinRatio*e.Expected, 2*leastOccasions) {
		return
	}
	s := a.streamSign(top, e.Span, e.Count.N-e.Expected)
	s.Why, s.evidence = slices.Clone(a.reasons(e)), e.Evidence
	s.Why[0] = "errors of any kind in " + words.Service(service.Name) + ": " + s.Why[0]
	s.Why = append(s.Why, words.Count(most)+" of them have this signature")
	s.points += risePoints(e.Count.N / max(e.Expected, 1))
	s.minor = a.modest(e) || e.Evidence < fairEvidence
	s.placeOnset(e)
	s.Signature.Ongoing = s.Signature.Ongoing || e.Ongoing
	s.Signature.changeTo(a.trend(e))
	s.findFocus = func() {
		in, _ := focus.Split([]*aggregate.Stream{top}, e.Span)
		s.cite(in, nil)
	}
	from := len(a.Events)
	a.addEvents(e, s.Signature, service.Name)
	for i := from; i < len(a.Events); i++ {
		a.Events[i].Detail = "errors of any kind: " + a.Events[i].Detail
	}
}
