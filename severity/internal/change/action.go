package change

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// actionSeconds holds the lines of one start, stop or reload.
	actionSeconds = 4
	// mostActionLines is more than a log holds of one line about a start or a reload. More is routine.
	mostActionLines = 64
	// firstEvidence is that of an action with no precedent. Each earlier one like it takes some away.
	firstEvidence = 3
	// loopStarts, with no stop before them, are a crash loop.
	loopStarts = 3
	// StartupSeconds is how long a system takes to come up. A start that comes later is of one part of a running system.
	StartupSeconds = 90
	// mostVersions is more than a service runs in one log. More are its clients', or no versions at all.
	mostVersions = 6
)

var versionNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[ /=:(])v?(\d+\.\d+\.\d+(?:-\w+)?)(?:$|[ ,;)]|\.$)`)
})

var formerVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:was|from|previous\w*):? v?\d+\.\d+\.\d+`) })

// actions finds what was done to the system, from lines at any level and from versions that appear.
func (l *Log) actions() []*Change {
	var lines []*Change
	for _, p := range l.Map.Logged() {
		for _, s := range p.Log.Streams {
			if r := l.Map.Reading(s); r.Act != "" && s.Count <= mostActionLines && s.Signature.Level > ingest.Debug {
				lines = append(lines, l.actionLines(p, s, r.Act)...)
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b *Change) int { return cmp.Compare(a.Began, b.Began) })
	var all []*Change
	for _, c := range lines {
		if same := lastBefore(all, c, c.Act); same != nil && c.From-same.To <= actionSeconds && (c.Act != lexicon.Started || !since(all, same, lexicon.Stopped)) {
			same.To, same.Latest, same.Count, same.Version = c.To, c.Latest, same.Count+1, cmp.Or(same.Version, c.Version)
			if c.announces() && !same.announces() {
				same.Example, same.Stream, same.Place, same.Version = c.Example, c.Stream, c.Place, c.Version
			}
			if same.Instance != c.Instance {
				same.Instance = ""
			}
			if !slices.Contains(same.Streams, c.Stream) {
				same.Streams = append(same.Streams, c.Stream)
			}
			continue
		}
		all = append(all, c)
	}
	for i, c := range all {
		l.weigh(c, all[:i])
	}
	for _, c := range all {
		if c.Act == lexicon.Stopped {
			l.lastUntilStart(c, all)
		}
	}
	return slices.Concat(all, l.newVersions(all), l.newInstances(all), l.restartLoops(all))
}

func (l *Log) actionLines(p *topology.Part, s *aggregate.Stream, act lexicon.Act) []*Change {
	var lines []*Change
	for i := range s.Samples {
		x := &s.Samples[i]
		shift := l.Map.Shift(x.Place)
		at := x.Time/1e9 - shift
		if x.Time == ingest.NoTime || at < min(p.Coverage.From, l.Map.Span.From) || at >= l.Map.Span.To {
			continue
		}
		c := &Change{
			Kind: Action, Act: act, Part: p, Level: s.Signature.Level, Count: 1, Version: x.Version, Unordered: shift != 0,
			Streams: []*aggregate.Stream{s}, Stream: s, Example: x, Place: x.Place, Span: onset.Span{From: at, To: at + 1},
		}
		if len(p.Log.Instances) > 1 {
			c.Instance = x.Instance
		}
		if p.Role == lexicon.Supervisor || act == lexicon.Deployed && !p.Serves() {
			named := l.Map.Mentioned(p, topology.Read(s, s.Samples[i:i+1]))
			if len(named) == 1 {
				c.Part, c.Instance = named[0].Part, named[0].Instance
			} else if act == lexicon.Started || act == lexicon.Stopped {
				continue // a unit with no log here
			}
		}
		if found := versionNumber().FindAllStringSubmatch(formerVersion().ReplaceAllString(x.Message, ""), -1); found != nil && c.Version == "" {
			c.Version = found[len(found)-1][1]
		}
		c.Began = seconds(x.Time) - float64(shift)
		if c.Earliest, c.Latest = c.Began, c.Began; x.Time%1e9 == 0 {
			c.Latest++
		}
		lines = append(lines, c)
	}
	return lines
}

// announces reports whether an action's line gives the version of the part itself, and not of its runtime.
func (c *Change) announces() bool {
	return c.Version != "" && c.Part.Name != "" && strings.Contains(strings.ToLower(c.Example.Message), strings.ToLower(c.Part.Name))
}

// lastBefore returns the last of actions that is an act of c's part: of its instance, if the act is a start or a stop.
func lastBefore(actions []*Change, c *Change, act lexicon.Act) *Change {
	ofInstance := act == lexicon.Started || act == lexicon.Stopped
	for _, a := range slices.Backward(actions) {
		if a.Part == c.Part && a.Act == act && (!ofInstance || a.Instance == c.Instance) {
			return a
		}
	}
	return nil
}

// since reports whether c's instance has had an act after c.
func since(actions []*Change, c *Change, act lexicon.Act) bool {
	a := lastBefore(actions, c, act)
	return a != nil && a.Began > c.Began
}

// weigh says how unusual an action is, and tells a first start from a restart and a deploy.
func (l *Log) weigh(c *Change, earlier []*Change) {
	precedents := countOf(l.Past.streams(c.Streams[:1]))
	again := false
	for _, a := range earlier {
		if a.Part == c.Part && a.Instance == c.Instance && slices.Contains(a.Streams, c.Stream) {
			if again = true; !a.Routine || a.Act != lexicon.Started {
				precedents++
			}
		}
	}
	c.Evidence, c.Novel = firstEvidence*(1-math.Log1p(precedents)), precedents == 0
	c.Routine = c.Act == lexicon.Other && (precedents > 0 || c.Stream.Count > int64(c.Count)) || precedents >= LeastOccasions
	worked := l.workedBefore(c)
	if c.Act == lexicon.Started {
		c.Routine = c.From < l.Map.Span.From+StartupSeconds && !worked && !again && !l.servedBefore(c.From-LeastSeconds) && lastBefore(earlier, c, lexicon.Stopped) == nil
		if !c.Routine && activityOf(c.Part, c.Instance).Between(math.MinInt64, c.From).Count > 0 {
			c.Act = lexicon.Restarted
		}
		if !c.Routine && c.Version != "" && ranAnother(c, earlier) {
			c.Act = lexicon.Deployed
		}
	} else if !worked && (c.From < l.Map.Span.From+2*actionSeconds || c.Act == lexicon.Stopped && !c.Part.Serves()) {
		c.Routine = true // a program reads its settings, and migrates, as it starts, and a job ends
	}
	if c.Act != lexicon.Deployed && (!c.IsStart() || !c.announces()) {
		c.Version = ""
	}
}

// workedBefore reports whether c's part was doing routine work some time before c.
func (l *Log) workedBefore(c *Change) bool {
	const longestStart = 3 * 60
	b := c.Part.Log.Series.Buckets
	return l.Past != nil && l.Past.adjoins || len(b) > 0 && b[0].First < c.From-longestStart || slices.ContainsFunc(c.Part.Log.Streams, func(s *aggregate.Stream) bool {
		before := onset.Cut(s.Series, onset.Span{From: math.MinInt64, To: c.From - 1}).Buckets
		return len(before) >= LeastOccasions && l.Map.Reading(s).Act == ""
	})
}

// servedBefore reports whether the system was answering requests before a time.
func (l *Log) servedBefore(second int64) bool {
	return slices.ContainsFunc(l.Map.Logged(), func(p *topology.Part) bool {
		before := p.Log.Activity.Between(l.Map.Span.From, second)
		return before.Requests >= 2*leastSurge && leastSurge*before.Failed < before.Requests
	})
}

func ranAnother(c *Change, earlier []*Change) bool {
	for _, in := range c.Part.Log.Instances {
		if slices.ContainsFunc(in.Versions, func(v aggregate.Version) bool { return v.Name != c.Version && v.Time/1e9 < c.From }) {
			return true
		}
	}
	return slices.ContainsFunc(earlier, func(a *Change) bool {
		if a.Part != c.Part || a.Stream != c.Stream {
			return false
		}
		found := versionNumber().FindStringSubmatch(a.Example.Message)
		return found != nil && found[1] != c.Version
	})
}

// IsStart reports whether c is a process's start.
func (c *Change) IsStart() bool {
	return c.Act == lexicon.Started || c.Act == lexicon.Restarted || c.Act == lexicon.Deployed && c.Version != ""
}

// lastUntilStart makes a stop last until its instance starts, or is heard from, again.
func (l *Log) lastUntilStart(stop *Change, all []*Change) {
	const drainSeconds = 30
	end := l.Map.Span.To
	for _, s := range activityOf(stop.Part, stop.Instance).Slots {
		if s.First > stop.To+drainSeconds && !stop.Unordered {
			end = s.First
			break
		}
	}
	for _, c := range all {
		if c.IsStart() && c.Part == stop.Part && (c.Instance == stop.Instance || c.Instance == "") && c.Began >= stop.Began {
			end = min(end, c.To)
		}
	}
	stop.To, stop.Ongoing = max(end, stop.To), end == l.Map.Span.To
}

// newVersions finds the deploys that no line announces.
func (l *Log) newVersions(announced []*Change) []*Change {
	var found []*Change
	for _, p := range l.Map.Logged() {
		var versions []aggregate.Version
		for _, in := range p.Log.Instances {
			versions = append(versions, in.Versions...)
		}
		slices.SortStableFunc(versions, func(a, b aggregate.Version) int { return cmp.Compare(a.Time, b.Time) })
		seen := map[string]bool{}
		versions = slices.DeleteFunc(versions, func(v aggregate.Version) (known bool) {
			known, seen[v.Name] = seen[v.Name], true
			return known
		})
		for i := 1; i < len(versions) && len(versions) <= mostVersions; i++ {
			v := versions[i]
			at := v.Time / 1e9
			if v.Time == ingest.NoTime || p.Log.Activity.Between(p.Coverage.From, at).Count < leastSurge ||
				slices.ContainsFunc(announced, func(a *Change) bool { return a.Part == p && a.Version == v.Name }) {
				continue
			}
			c := &Change{Kind: Action, Act: lexicon.Deployed, Part: p, Version: v.Name, Evidence: firstEvidence, Count: 1, Novel: true, Place: v.Place}
			c.Span, c.Earliest, c.Began, c.Latest = onset.Span{From: at, To: at + 1}, seconds(v.Time)-actionSeconds, seconds(v.Time), seconds(v.Time)
			found = append(found, c)
		}
	}
	return found
}

// newInstances finds the instances that join a working part with no line to say so.
func (l *Log) newInstances(announced []*Change) []*Change {
	var found []*Change
	for _, p := range l.Map.Logged() {
		for _, in := range p.Log.Instances {
			slots := in.Activity.Slots
			if len(slots) == 0 || in.Records < leastSurge || in.Name == "" || in.Name == p.Name || len(p.Log.Instances) > mostActionLines {
				continue
			}
			at := slots[0].First
			gap := float64(slots[len(slots)-1].Last-at) / float64(len(slots))
			if float64(at-p.Coverage.From) < leastSurge*max(gap, 1) || p.Log.Activity.Between(p.Coverage.From, at).Count < leastSurge ||
				slices.ContainsFunc(announced, func(a *Change) bool { return a.Part == p && a.Instance == in.Name }) {
				continue
			}
			c := &Change{Kind: Action, Act: lexicon.Started, Part: p, Instance: in.Name, Evidence: 1, Count: 1, Novel: true, Place: p.Log.Streams[0].Evidence}
			for s := range p.Samples {
				if s.Instance == in.Name && (c.Example == nil || s.Time < c.Example.Time) {
					c.Example, c.Place = s, s.Place
				}
			}
			c.Span, c.Earliest, c.Began, c.Latest = onset.Span{From: at, To: at + 1}, float64(at)-gap, float64(at), float64(at)+1
			found = append(found, c)
		}
	}
	return found
}

// restartLoops finds the instances that start again and again without having been stopped.
func (l *Log) restartLoops(actions []*Change) []*Change {
	var loops []*Change
	for i, c := range actions {
		stop := lastBefore(actions[:i], c, lexicon.Stopped)
		if c.Act != lexicon.Restarted || c.Novel && !c.Routine && stop != nil || stop != nil && stop.To >= c.From {
			continue
		}
		j := slices.IndexFunc(loops, func(loop *Change) bool {
			return loop.Part == c.Part && loop.Instance == c.Instance && loop.Stream == c.Stream
		})
		if j < 0 {
			loop := *c
			loop.Kind, loop.Act, loop.Symptom, loop.Count, loop.Evidence = Crash, "", lexicon.Crash, 0, firstEvidence
			j, loops = len(loops), append(loops, &loop)
		}
		loops[j].To, loops[j].Count = c.To, loops[j].Count+1
	}
	return slices.DeleteFunc(loops, func(c *Change) bool {
		const slowestLoop = 10 * 60 // seconds; Kubernetes waits five minutes at most
		gap := float64(c.Seconds()) / max(c.Count-1, 1)
		c.Occasions, c.Earliest, c.Ongoing = c.Count, c.Began-gap, float64(l.Map.Span.To-c.To) <= 2*gap+quietSeconds
		job := !c.Part.Serves() && float64(c.Part.Log.Errors) < c.Count-1 && float64(c.Part.Log.Records) < leastSurge*c.Count // it starts by the clock
		return c.Count < loopStarts || gap > slowestLoop || job
	})
}
