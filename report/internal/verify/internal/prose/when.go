package prose

import "slices"

// roleOf tells which time or rate some words ask for. The last word that tells decides, but a peak outweighs a start.
func roleOf(words []Token) (role Role) {
	for _, t := range words {
		switch {
		case t.is(peaks):
			role = Peak
		case t.is(changes) && role != Peak:
			role = Phase
		case t.is(ends) && role != Phase:
			role = Last
		case t.is(begins) && role != Phase && role != Peak:
			role = First
		}
	}
	return role
}

// ownWords returns the words of a stretch that are no part of a name or a figure.
func (c *clause) ownWords(start, end int) (words []Token) {
	for i := max(start, end-reach, 0); i < min(end, len(c.Tokens)); i++ {
		if !c.known[i] {
			words = append(words, c.Tokens[i])
		}
	}
	return words
}

// clauseStart returns where the clause that holds a figure starts, or the last figure of its kind before it ends.
func (c *clause) clauseStart(f Figure) int {
	floor := max(0, f.Start-reach)
	for _, earlier := range slices.Backward(c.claims[c.figureFrom(floor):c.figureFrom(f.Start)]) {
		if earlier.Kind == f.Kind {
			floor = earlier.End
			break
		}
	}
	if len(c.cells) == 2 && len(c.names) == 0 { // a label and its value
		return floor
	}
	i := f.Start
	for i > floor && (c.known[i-1] || !In(", ; | .", c.Tokens[i-1].Text) && !c.Tokens[i-1].is(joins)) {
		i--
	}
	return i
}

// roleBefore tells a figure's role by the words that lead up to it.
func (c *clause) roleBefore(f Figure) Role {
	words := c.ownWords(c.clauseStart(f), f.Start)
	role := roleOf(words)
	if f.Kind == Clock {
		return role
	}
	switch after := roleOf(c.ownWords(f.End, c.phrase(f).end)); {
	case slices.ContainsFunc(words, func(t Token) bool { return In("average averaged averaging averages avg mean", t.Text) }):
		return Whenever
	case role == Peak || role == Whenever && after == Peak && !c.hasFigureIn(f.End, c.phrase(f).end):
		return Peak
	case role != Whenever && !In("starting started began", at(words, len(words)-1).Text), In("from to then", at(c.Tokens, f.Start-1).Text):
		return Phase
	}
	return Whenever
}

func (c *clause) hasFigureIn(start, end int) bool { return c.figureFrom(start) < c.figureFrom(end) }

// tieClock finds what a clock time is about, and which of its times it gives.
func (c *clause) tieClock(i int) {
	claim := &c.claims[i]
	claim.Role = c.roleBefore(claim.Figure)
	if i > 0 && c.closesRange(i) {
		opening := c.claims[i-1]
		claim.Subjects, claim.Sure, claim.Inherited, claim.Role = opening.Subjects, opening.Sure, opening.Inherited, Phase
		if opening.Role == First {
			claim.Role = Last
		}
		return
	}
	start, end := c.clauseStart(claim.Figure), claim.End
	ranged := i+1 < len(c.claims) && c.closesRange(i+1)
	if ranged {
		end = c.claims[i+1].End
	}
	earlier, _ := c.before(i)
	next := c.nameFrom(end)
	opens := c.onlyOf(start, claim.Start, "at by from since between on starting beginning * [ | - – —") && (len(earlier) == 0 || start > earlier[len(earlier)-1].End)
	switch {
	case opens && next < len(c.names) && !c.isOblique(next) && (len(earlier) == 0 || !c.says(end, c.names[next].Start, joins)):
		name := c.names[next]
		after := c.phrase(Figure{Start: name.Start, End: name.End}).end
		if next+1 < len(c.names) {
			after = min(after, c.names[next+1].Start)
		}
		if n := c.figureFrom(name.End); n < len(c.claims) {
			after = min(after, c.claims[n].Start)
		}
		claim.about(c.names[next : next+1])
		claim.Role = roleOf(slices.Concat(c.ownWords(start, name.Start), c.ownWords(name.End, after)))
		claim.Sure = c.unknownWords(end, name.Start) == 0 && !c.says(name.End, after, foreign|supposes|negates) && !c.hasClockIn(end, name.Start)
	case len(earlier) > 0:
		from := earlier[len(earlier)-1].End
		claim.about(earlier)
		ownClause := start <= from && !c.says(max(start, earlier[0].Start-maxNesting), from, foreign)
		elided := start > from && c.unknownWords(start, claim.Start) == 0 && (c.unknownWords(from, start) == 0 || !In("which that", c.Tokens[start].Text))
		claim.Sure = (ownClause || elided) && !c.says(from, claim.Start, foreign) && (!opens || c.unknownWords(end, c.phrase(claim.Figure).end) == 0)
		if slices.ContainsFunc(c.ownWords(max(start, from), claim.Start), func(t Token) bool { return In("log logs window", t.Text) }) {
			claim.Sure = false // "still going when the log ends at 02:40"
		}
	default:
		claim.Sure = c.inherit(claim) && !opens
		// "The outage began at 09:15" is a claim even with no name.
		claim.OfRecords = claim.Role == First && c.unknownWords(0, claim.Start) == 0 &&
			slices.ContainsFunc(c.ownWords(0, claim.Start), func(t Token) bool { return In("incident outage trouble errors failures it", t.Text) })
	}
	c.byPreposition(claim, start, ranged)
}

func (c *clause) hasClockIn(start, end int) bool {
	return slices.ContainsFunc(c.claims[c.figureFrom(start):c.figureFrom(end)], func(other Claim) bool { return other.Kind == Clock })
}

// byPreposition lets the word before a time settle its role, or show that it is not the subject's time at all.
func (c *clause) byPreposition(claim *Claim, start int, ranged bool) {
	before := at(c.Tokens, claim.Start-1).Text
	switch {
	case In("the a an for lasted", before) && !ranged, c.says(start, claim.Start, negates):
		claim.Sure = false
	case In("before after by", before), In("between", before) && claim.Role != First:
		claim.Role = Phase
	case claim.Role != Whenever && claim.Role != First && In("from since", before):
		claim.Role = Phase
	case In("until till through", before):
		claim.Role = Last
		if c.hasFigureIn(start, claim.Start) { // "4/min until 02:10"
			claim.Role = Phase
		}
	case claim.Role == Whenever && (In("from since", before) || ranged):
		if claim.Role = First; c.hasFigureIn(start, claim.Start) || ranged && c.hasFigureIn(c.claims[c.figureFrom(claim.End)].End, len(c.Tokens)) {
			claim.Role = Phase // it bounds that figure, and is tested with it
		}
	}
}

// closesRange reports whether the i-th figure is the second time of "02:26 to 02:40".
func (c *clause) closesRange(i int) bool {
	from, to := c.claims[i-1], c.claims[i]
	if from.Kind != Clock || to.Kind != Clock || from.End == to.Start {
		return false
	}
	return c.onlyOf(from.End, to.Start, "to until through - – — → >") || c.onlyOf(from.End, to.Start, "and") && In("between", at(c.Tokens, from.Start-1).Text)
}

// A Scope is the part of a subject's records that a count or a rate is given for.
type Scope struct {
	From, To *Figure // clock times
	Within   *Figure // a duration
	Part     bool    // some part that cannot be told, such as one host's
	Service  int     // the place, from 1, of the token that names the service it is "in"; 0 if there is none
}

// scope finds what narrows the i-th figure: the words from its own name to the next, and the statement's opening.
func (c *clause) scope(i int, tabled bool) {
	claim := &c.claims[i]
	if claim.Kind != Number && claim.Kind != Rate {
		return
	}
	noun, own := c.nounAfter(claim.Figure), c.stretch(i)
	for _, s := range []span{{0, c.leadIn()}, own} {
		for n := c.figureFrom(s.start); n < c.figureFrom(s.end); n++ {
			c.narrowBy(claim, n)
		}
	}
	if c.opensWithClock() {
		c.narrowBy(claim, 0)
	}
	if tabled {
		return
	}
	claim.Service = c.writer(claim.Start)
	phrase := c.phrase(claim.Figure)
	for j := max(own.start, phrase.start-2); j < min(own.end, phrase.end)-1; j++ {
		if c.Tokens[j].Text == "in" && c.services[j+1] && (j == noun.end || j > 0 && c.known[j-1] && j < claim.Start) {
			claim.Service = j + 2
		}
	}
	before := at(c.Tokens, claim.Start-1)
	if In("at of", before.Text) {
		before = at(c.Tokens, claim.Start-2)
	}
	claim.Part = before.is(narrows|peaks) || In("including which", before.Text) || c.says(claim.End, noun.end, narrows) && claim.Kind == Number ||
		c.isPlace(noun.end, claim.Kind) && (!In("for up", before.Text) || !In("of", at(c.Tokens, noun.end).Text)) || c.leadIn() > 0 && c.isPlace(0, claim.Kind)
	if n := c.nameFrom(claim.Start) - 1; n >= 0 && noun.name < 0 && !In("for", at(c.Tokens, c.names[n].End).Text) {
		claim.Part = claim.Part || c.isPlace(c.names[n].End, Rate) // "DiskFull on db-2: 12"
	}
	claim.Part = claim.Part || In("or", before.Text) // "2 or 3"
	// The 870 of "46 of the 870 errors" is some whole, and not the name's.
	if noun.name < 0 && i > 0 && c.claims[i-1].Kind != Clock && c.onlyOf(c.claims[i-1].End, claim.Start, "of out the its their all errors records") && c.claims[i-1].End < claim.Start {
		claim.Sure = false
	}
}

// writer returns the place of the service in "the gateway logged" or "in checkout there were" before token i, or 0.
func (c *clause) writer(i int) int {
	switch {
	case In("logged recorded emitted wrote", at(c.Tokens, i-1).Text):
		i--
	case In("were was", at(c.Tokens, i-1).Text) && In("there", at(c.Tokens, i-2).Text):
		i -= 2
	default:
		return 0
	}
	if In("service", at(c.Tokens, i-1).Text) {
		i--
	}
	if i > 0 && c.services[i-1] && (i == 1 || i == 2 && In("the in", c.Tokens[0].Text)) {
		return i
	}
	return 0
}

func (c *clause) opensWithClock() bool {
	return len(c.claims) > 0 && c.claims[0].Kind == Clock && c.onlyOf(0, c.claims[0].Start, "| [")
}

// stretch returns the tokens that bear on the i-th figure: up to a semicolon, or a name other than its own.
func (c *clause) stretch(i int) span {
	claim := c.claims[i]
	stops := func(j int) bool {
		n, inName := c.nameAt(j)
		return inName && !slices.Contains(claim.Subjects, c.names[n].Subject) || !inName && In("; .", c.Tokens[j].Text) && !c.known[j]
	}
	s := span{claim.Start, claim.End}
	for s.start > 0 && claim.Start-s.start < reach && !stops(s.start-1) {
		s.start--
	}
	for s.end < len(c.Tokens) && s.end-claim.End < reach && !stops(s.end) {
		s.end++
	}
	return s
}

// narrowBy takes the n-th figure into a claim's scope, if it is a time or a length of time that bounds it.
func (c *clause) narrowBy(claim *Claim, n int) {
	other := &c.claims[n]
	before := at(c.Tokens, other.Start-1).Text
	switch {
	case other.Kind == Duration && In("in within over during for the first last final next those a", before):
		if claim.Within == nil || other.Start > claim.Start && claim.Within.Start < claim.Start {
			claim.Within = &other.Figure
		}
	case other.Kind != Clock:
	case n > 0 && c.closesRange(n), In("before by until till through", before), other.Role == Last:
		claim.To = &other.Figure
	case In("from since after between", before), other.Role == First, n+1 < len(c.claims) && c.closesRange(n+1):
		claim.From = &other.Figure
	case other.Sure && other.Role == Whenever && (n == 0 && other.Start < claim.Start || other.Start-claim.End <= maxCellWords+1), other.Role == Peak && other.Start < claim.Start:
		claim.Within = &Figure{Kind: Duration} // at about that time
	}
}

// isPlace reports whether the words from token i on narrow a figure to something
// other than a service or a time: "of them", "on db-2", "in each burst".
func (c *clause) isPlace(i int, kind Kind) bool {
	for i < len(c.Tokens) && In("were was came occurred", c.Tokens[i].Text) {
		i++
	}
	t := at(c.Tokens, i)
	switch {
	case t.Gap == Wide:
		return false
	case In("each every per apiece", t.Text):
		return kind == Number && t.Text != "each" || at(c.Tokens, i+1).IsWord() && kind == Number
	case In("of", t.Text): // "12 of them were slow", but not "we saw 46 of them."
		return kind == Number && (!In("them these those", at(c.Tokens, i+1).Text) || at(c.Tokens, i+2).IsWord())
	case !In("in on for from at during before after within", t.Text):
		return false
	}
	for i++; In("the a an its this that", at(c.Tokens, i).Text); {
		i++
	}
	next := at(c.Tokens, i)
	return next.IsWord() && !c.known[i] && !In("total all log logs window period incident outage whole entire average", next.Text)
}
