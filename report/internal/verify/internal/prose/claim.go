package prose

import (
	"slices"
	"sort"
)

// A Name is a stretch of a statement that stands for one class or signature.
type Name struct {
	Start, End int
	Subject    int // the caller's number for it
}

// A Role says which of a subject's times or rates a claim gives.
type Role uint8

// The roles.
const (
	Whenever Role = iota // a time at which it occurred; its rate overall
	First
	Last
	Peak
	Phase // a rate that it had for a while; a time that only bounds a period
)

// A Claim is a figure, and what the report says that it is a figure of.
type Claim struct {
	Figure
	Statement int
	// Subjects holds those that it may be about, the likeliest first.
	Subjects []int
	// Sure is whether it is about their records at all, and not about hosts, say, or a deploy.
	Sure bool
	// Direct is whether nothing stands between name and figure that it could be about instead.
	Direct bool
	// Together is whether it is given as the sum of the subjects.
	Together bool
	// Each is whether it is given for every one of the subjects.
	Each bool
	// Inherited is whether the name stands in an earlier sentence, item or heading.
	Inherited bool
	// OfRecords is whether the report calls what it counts errors or records.
	OfRecords bool
	Role      Role
	Scope
}

func (c *Claim) about(names []Name) {
	for _, n := range slices.Backward(names) {
		c.Subjects = append(c.Subjects, n.Subject)
	}
}

// reach is how many tokens can stand between a name and its figure.
const reach = 80

// A clause is a statement whose figures are being tied to its names.
type clause struct {
	*Statement
	all      []*clause
	names    []Name
	services []bool // by token: it names a service
	known    []bool // by token: it is in a name, a figure or a service
	claims   []Claim
}

// Claims ties the figures of each statement to its names, which must be in order
// and not overlap. services marks the tokens that name a service.
func Claims(statements []Statement, names [][]Name, services [][]bool) (claims []Claim) {
	all := make([]*clause, len(statements))
	for i := range statements {
		c := &clause{Statement: &statements[i], all: all, names: names[i], services: services[i], known: slices.Clone(services[i])}
		all[i] = c
		for _, n := range c.names {
			mark(c.known, n.Start, n.End)
		}
		for _, f := range c.Figures {
			if _, inName := c.nameAt(f.End - 1); !inName {
				c.claims = append(c.claims, Claim{Figure: f, Statement: i})
			}
			mark(c.known, f.Start, f.End)
		}
		c.tie()
		claims = append(claims, c.claims...)
	}
	return claims
}

func mark(marks []bool, start, end int) {
	for i := start; i < end; i++ {
		marks[i] = true
	}
}

func (c *clause) tie() {
	tabled := make([]bool, len(c.claims))
	for i := 0; i < len(c.claims); i++ {
		claim := &c.claims[i]
		if tabled[i] = c.inTable(claim); tabled[i] {
			continue
		}
		if n := c.respectively(i); n > 0 {
			i += n - 1
			continue
		}
		switch claim.Kind {
		case Number, Rate:
			c.tieQuantity(i)
		case Clock:
			c.tieClock(i)
		case Duration, Measure:
		}
	}
	for i := range c.claims {
		if claim := &c.claims[i]; !tabled[i] && c.isNoClaim(claim.Figure) {
			claim.Sure, claim.OfRecords = false, false
		}
		c.scope(i, tabled[i])
	}
}

// nameFrom returns the index of the first name that starts at token i or later.
func (c *clause) nameFrom(i int) int {
	return sort.Search(len(c.names), func(n int) bool { return c.names[n].Start >= i })
}

func (c *clause) nameAt(i int) (n int, ok bool) {
	n = c.nameFrom(i+1) - 1
	return n, n >= 0 && i < c.names[n].End
}

// unknownWords counts the words in a stretch that could give a figure after them another subject.
func (c *clause) unknownWords(start, end int) (n int) {
	for i := start; i < min(end, start+reach); i++ {
		if t := c.Tokens[i]; t.IsWord() && !c.known[i] && !t.is(links) {
			n++
		}
	}
	return n
}

// says reports whether a word of a stretch, outside its names, has one of some senses.
func (c *clause) says(start, end int, s sense) bool {
	for i := max(start, end-reach, 0); i < min(end, len(c.Tokens)); i++ {
		if !c.known[i] && c.Tokens[i].is(s) {
			return true
		}
	}
	return false
}

func has(tokens []Token, s sense) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool { return t.is(s) })
}

// onlyOf reports whether a stretch has nothing but the words and marks in list.
func (c *clause) onlyOf(start, end int, list string) bool {
	return end-start <= reach && !slices.ContainsFunc(c.Tokens[start:max(start, end)], func(t Token) bool { return !In(list, t.Text) })
}

const conjunctions = ", and & / + or plus"

// conjoined returns the first of the names that are listed together with names[n] before it.
func (c *clause) conjoined(n int) int {
	for n > 0 && c.names[n-1].End < c.names[n].Start && c.onlyOf(c.names[n-1].End, c.names[n].Start, conjunctions+" errors") {
		n--
	}
	return n
}

// respectively pairs "A, B and C had 1, 2 and 3" off in order, and returns how many figures that took.
func (c *clause) respectively(first int) int {
	claims := c.claims[first:]
	n := 1
	for n < len(claims) && claims[n].IsWhole() == claims[0].IsWhole() && (claims[n].Kind == Clock) == (claims[0].Kind == Clock) &&
		claims[n].Kind <= Clock && c.onlyOf(claims[n-1].End, claims[n].Start, conjunctions+" errors times records at") {
		n++
	}
	if n == 1 || claims[0].Kind > Clock {
		return 0
	}
	last := c.nameFrom(claims[0].Start) - 1
	if last < 0 || last-c.conjoined(last)+1 < n { // the names may follow
		if last += n; last >= len(c.names) || last-c.conjoined(last)+1 != n || c.names[last-n+1].Start < claims[n-1].End ||
			c.unknownWords(claims[n-1].End, c.names[last-n+1].Start) > 0 {
			return 0
		}
	}
	end := claims[n-1]
	role, noun := c.roleBefore(claims[0].Figure), c.nounAfter(end.Figure)
	for i := range claims[:n] {
		claim := &claims[i]
		if end.Kind == Rate && claim.Kind == Number {
			claim.Figure = claim.asRate(end.Per)
		}
		claim.about(c.names[last-n+1+i:][:1])
		claim.Sure, claim.Direct, claim.Role = noun.kind != otherNoun || end.Kind == Clock, true, role
	}
	return n
}

// before returns the names that the i-th figure may be about among those before
// it: the nearest, and others if the nearest does not open a clause of its own.
func (c *clause) before(i int) (names []Name, listed bool) {
	f := c.claims[i].Figure
	last := c.nameFrom(f.Start) - 1
	if last < 0 || f.Start-c.names[last].End > reach {
		return nil, false
	}
	floor := 0 // a name with a figure of this kind after it is spoken for
	for _, earlier := range slices.Backward(c.claims[max(0, i-reach):i]) {
		if earlier.Kind == f.Kind && earlier.End <= c.names[last].Start {
			floor = c.nameFrom(earlier.End)
			break
		}
	}
	if first := max(floor, c.conjoined(last)); first < last && !c.isOblique(first) {
		return c.names[first : last+1], true
	}
	nearest := c.names[last]
	opener := at(c.Tokens, nearest.Start-1)
	tight := c.onlyOf(nearest.End, f.Start, "( : = x × - – — at errors")
	closed := opener.Text == "(" && at(c.Tokens, nearest.End).Text == ")"
	if tight && !c.isOblique(last) || tight && f.Kind != Clock || !closed && !c.isOblique(last) && (!opener.IsWord() || opener.is(joins)) {
		return c.names[last : last+1], false
	}
	if c.isOblique(last) && floor > 0 {
		names = append(names, c.names[0])
	}
	return append(names, c.names[max(floor, last-reach):last+1]...), false
}

// isOblique reports whether names[n] follows a word such as "after" or "unlike".
func (c *clause) isOblique(n int) bool {
	i := c.names[n].Start - 1
	for i > 0 && In("the a an first", c.Tokens[i].Text) {
		i--
	}
	return at(c.Tokens, i).is(oblique) && !at(c.Tokens, i-1).is(record)
}

// topic returns the names that a statement hands on to those that depend on it.
func (c *clause) topic() (names []Name) {
	for hops := 0; len(c.names) == 0; hops++ {
		if c.context < 0 || hops == maxNesting || c.follows && c.unknownWords(0, 1) > 0 {
			return nil
		}
		c = c.all[c.context]
	}
	for n, name := range c.names[:min(len(c.names), maxNesting)] {
		if n == 0 || !c.isOblique(n) || !c.whole {
			names = append(names, name)
		}
	}
	return names
}

// inherit ties a figure to the topic of the item, heading or sentence before,
// and reports whether nothing in its own statement gives it another.
func (c *clause) inherit(claim *Claim) bool {
	if c.context < 0 {
		return false
	}
	claim.about(c.all[c.context].topic())
	claim.Inherited = len(claim.Subjects) > 0
	return claim.Inherited && c.unknownWords(0, claim.Start) == 0 &&
		!slices.ContainsFunc(c.Tokens[:min(claim.Start, reach)], func(t Token) bool { return In("log logs window incident overall", t.Text) })
}

// isNoClaim reports whether a figure is advice, a condition, or about another period.
func (c *clause) isNoClaim(f Figure) bool {
	start := f.Start
	for start > 0 && f.Start-start < reach && !In("; . :", c.Tokens[start-1].Text) {
		start--
	}
	part := c.phrase(f)
	for i := start; i < f.Start; i++ {
		if t := c.Tokens[i]; !c.known[i] && t.is(supposes) && (!t.is(negates) || i >= part.start && f.Kind != Clock) {
			return true
		}
	}
	// "46, against 3 in the baseline" claims the 46.
	end := f.End
	for end < part.end && !In("against versus vs compared where", c.Tokens[end].Text) {
		end++
	}
	return c.says(part.start, end, elsewhere) && f.Kind != Clock || c.says(0, c.leadIn(), elsewhere) ||
		slices.ContainsFunc(c.Tokens[part.start:end], func(t Token) bool { return In("yesterday tomorrow week month", t.Text) })
}

// phrase returns the stretch around a figure that no comma, bracket or cell's edge breaks.
func (c *clause) phrase(f Figure) span {
	breaks := func(i int) bool { return !c.known[i] && In(", ; ( ) | . — –", c.Tokens[i].Text) }
	s := span{f.Start, f.End}
	for s.start > 0 && f.Start-s.start < reach && !breaks(s.start-1) && c.Tokens[s.start].Gap != Wide {
		s.start--
	}
	for s.end < len(c.Tokens) && s.end-f.End < reach && !breaks(s.end) && c.Tokens[s.end].Gap != Wide {
		s.end++
	}
	return s
}

// leadIn returns the end of an opening such as "In the first minute," which bears on the whole statement, or 0.
func (c *clause) leadIn() int {
	if len(c.Tokens) == 0 || len(c.names) == 0 || !In("in on during by between from within over at for before after since until last yesterday", c.Tokens[0].Text) {
		return 0
	}
	return min(c.names[0].Start, reach)
}
