package traces

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

// A Graph is the traces of a period and its baseline, as steps between streams.
type Graph struct {
	nodes  []*node // in the order met
	byName map[[2]string]*node
	window onset.Span
	grain  int64 // the resolution of the clock, in nanoseconds
}

// A node is a stream, in either period, and the steps that leave it.
type node struct {
	stream    *aggregate.Stream
	now, then []step // in time order
}

// A step goes from one event of a trace to the next.
type step struct {
	trace *aggregate.Trace
	index int   // of the event that it leaves
	to    *node // nil at the end of the trace
}

func (s step) from() *aggregate.Event { return &s.trace.Events[s.index] }

// gap returns how long the step took, in nanoseconds.
func (s step) gap() int64 { return s.trace.Events[s.index+1].Time - s.from().Time }

// mark returns the event that the step reaches, or the last of its trace.
func (s step) mark() Mark {
	return Mark{s.trace.ID, &s.trace.Events[min(s.index+1, len(s.trace.Events)-1)]}
}

// NewGraph joins the traces of a period and of its baseline.
func NewGraph(now, before *aggregate.Period, window onset.Span) *Graph {
	g := &Graph{byName: map[[2]string]*node{}, window: window, grain: 1e9}
	lengths := []int64{0}
	for _, t := range before.Traces {
		if len(t.Events) > 1 {
			lengths = append(lengths, length(&t))
		}
	}
	if len(lengths) == 1 {
		return g
	}
	// A trace still under way when the log ends has not ended early.
	slices.Sort(lengths)
	settle := 1 + lengths[len(lengths)*99/100]/1e9
	g.add(before.Traces, before.To.Unix()-settle, func(n *node) *[]step { return &n.then })
	g.add(now.Traces, now.To.Unix()-settle, func(n *node) *[]step { return &n.now })
	for _, n := range g.nodes {
		slices.SortStableFunc(n.now, func(a, b step) int { return cmp.Compare(a.from().Time, b.from().Time) })
	}
	return g
}

func (g *Graph) add(traces []aggregate.Trace, settled int64, steps func(*node) *[]step) {
	nodes := map[*aggregate.Stream]*node{}
	nodeOf := func(s *aggregate.Stream) *node {
		if nodes[s] == nil {
			nodes[s] = g.node(s)
		}
		return nodes[s]
	}
	for i := range traces {
		t := &traces[i]
		for j, e := range t.Events {
			for e.Time%g.grain != 0 {
				g.grain /= 10
			}
			s := step{trace: t, index: j}
			if j+1 < len(t.Events) {
				s.to = nodeOf(t.Events[j+1].Stream)
			} else if e.Time/1e9 > settled {
				continue
			}
			list := steps(nodeOf(e.Stream))
			*list = append(*list, s)
		}
	}
}

func (g *Graph) node(s *aggregate.Stream) *node {
	name := [2]string{s.Signature.ID, s.Service}
	if g.byName[name] == nil {
		g.byName[name] = &node{stream: s}
		g.nodes = append(g.nodes, g.byName[name])
	}
	return g.byName[name]
}

// oncePerTrace keeps each trace's first step: a loop in one request is not many requests.
func oncePerTrace(steps []step) []step {
	seen := make(map[*aggregate.Trace]bool, len(steps))
	var first []step
	for _, s := range steps {
		if !seen[s.trace] {
			seen[s.trace], first = true, append(first, s)
		}
	}
	return first
}

// An Anomaly is something that a service's traces do and the baseline's do not.
type Anomaly struct {
	Service string
	onset.Span
	Now, Then stat.Share // of the traces that pass there
	Evidence  float64    // beyond the threshold
	Marks     Marks
}

// anomaly tests which of steps are odd against how often the baseline's were, and
// returns the run in which most are.
func (g *Graph) anomaly(steps []step, odd func(step) bool, then stat.Share) (Anomaly, []step) {
	hits := make([]stat.Share, len(steps))
	for i, s := range steps {
		hits[i] = stat.Try(odd(s))
	}
	run := stat.DensestRun(hits, then)
	a := Anomaly{Span: g.window, Now: run.In, Then: then, Evidence: run.Evidence}
	if run.Evidence <= 0 {
		return a, nil
	}
	// The run reaches an end of the window if it comes within a few traces of it.
	few := int(2 / run.In.Rate())
	if run.From >= few {
		a.From = steps[run.From].from().Time / 1e9
	}
	if len(steps)-run.To >= few {
		a.To = steps[run.To-1].mark().Time/1e9 + 1
	}
	found := slices.DeleteFunc(slices.Clone(steps[run.From:run.To]), func(s step) bool { return !odd(s) })
	a.Marks = Marks{}
	for _, s := range found {
		a.Marks.Add(s.mark())
	}
	return a, found
}

func shareOf(steps []step, odd func(step) bool) stat.Share {
	share := stat.Share{Tries: float64(len(steps))}
	for _, s := range steps {
		if odd(s) {
			share.Hits++
		}
	}
	return share
}

// commonest returns where most of the steps go, or nil if that is nowhere.
func commonest(steps []step) *node {
	counts := map[*node]int{}
	var best *node
	most := 0
	for _, s := range steps {
		if counts[s.to]++; counts[s.to] > most {
			best, most = s.to, counts[s.to]
		}
	}
	return best
}
