package prose

import (
	"slices"
	"strings"
)

// A nounKind is what the words after a number say that it counts.
type nounKind uint8

const (
	noNoun nounKind = iota
	recordNoun
	otherNoun
)

// A noun is the words after a number, as in "46 new DiskFull errors".
type noun struct {
	kind nounKind
	name int // the index of the name among them, or -1
	end  int
}

func (c *clause) nounAfter(f Figure) noun {
	const mostWords = 3
	found := noun{name: -1, end: f.End}
	if In("once twice", c.Tokens[f.End-1].Text) || In("never", c.Tokens[f.Start].Text) {
		found.kind = recordNoun
		return found
	}
	if t := at(c.Tokens, found.end); In("x × of", t.Text) && (t.Text != "of" || f.Hedge == AtLeast && f.spelled) || t.Text == "-" && t.Gap == Glued {
		found.end++
	}
	for words := 0; words < mostWords && found.end < len(c.Tokens); words++ {
		t := c.Tokens[found.end]
		if n, ok := c.nameAt(found.end); ok && found.name < 0 {
			found.name, found.end, found.kind = n, c.names[n].End, noNoun
			continue
		}
		plural := strings.HasSuffix(t.Text, "s")
		switch {
		case t.Text == "s" && t.Gap == Glued: // a plural outside the code span
			found.kind = recordNoun
		case t.Gap == Wide || !t.IsWord() || t.startsWithDigit() || c.known[found.end] && !c.services[found.end]:
			return found
		case t.is(record):
			found.kind = recordNoun
		case In("new total separate distinct individual such plain more fatal logged", t.Text):
		case t.is(links|joins|oblique|elsewhere|narrows) && !plural, t.is(links|joins|oblique) && !t.is(narrows), found.name >= 0 && !plural:
			return found
		default:
			found.kind = otherNoun
		}
		if found.end++; plural {
			break
		}
	}
	return found
}

// tieQuantity finds what a count or a rate is about.
func (c *clause) tieQuantity(i int) {
	claim := &c.claims[i]
	noun := c.nounAfter(claim.Figure)
	labelled := c.isLabelled(claim.Start)
	claim.OfRecords = noun.kind == recordNoun && !In("times time lines line instances instance cases messages", c.Tokens[noun.end-1].Text)
	if claim.Kind == Rate {
		claim.Role = c.roleBefore(claim.Figure)
	}
	counts := noun.kind != otherNoun && (claim.Kind == Rate || claim.IsWhole())
	named := counts && (noun.kind == recordNoun || labelled || claim.Kind == Rate) // it says that it counts records
	earlier, listed := c.before(i)

	if n, direct := c.nameAfter(i, noun, earlier); n >= 0 {
		claim.about(c.namesFrom(n, claim.End))
		slices.Reverse(claim.Subjects)
		claim.Sure, claim.Direct = counts, direct
		if claim.Value <= 1 && claim.spelled { // "no DiskFull errors reached a customer", or one as an example
			claim.Sure = counts && (claim.Value == 0 || In("only just", at(c.Tokens, claim.Start-1).Text)) && c.unknownWords(noun.end, c.phrase(claim.Figure).end) == 0
		}
		return
	}
	bare := counts && !claim.spelled && c.takesBareCount(claim.Start) && !c.isRatio(i)
	if len(earlier) > 0 {
		from := earlier[len(earlier)-1].End
		claim.about(earlier)
		claim.Direct, claim.Together = c.unknownWords(from, claim.Start) == 0, listed && slices.ContainsFunc(c.ownWords(from, noun.end+2), func(t Token) bool {
			return In("together combined total totalled totaled", t.Text)
		})
		claim.Each = listed && (In("each apiece", at(c.Tokens, noun.end).Text) || slices.ContainsFunc(c.ownWords(from, claim.Start), func(t Token) bool {
			return In("each both", t.Text)
		}))
		claim.Sure = claim.Direct && (named || bare) || named && !c.says(from, claim.Start, foreign) && !c.says(noun.end, noun.end+1, foreign)
	} else {
		claim.Sure = c.inherit(claim) && (named || bare && c.says(claim.Start-2, claim.Start, links))
	}
	if claim.Kind == Rate && !claim.Direct && c.says(claim.Start-maxNesting, claim.Start, record) {
		claim.Sure = false // "the error rate" may be that of all classes
	}
	// "117 charges failed with PaymentTimeout"
	if n := c.nameFrom(claim.End); n < len(c.names) && !c.hasOwnCount(n) && (!claim.Direct || !claim.Sure || c.repeats(i)) {
		claim.Subjects, claim.Together = append(claim.Subjects, c.names[n].Subject), false
	}
}

// namesFrom returns names[n] and those joined to it that share the figure which ends at token i.
func (c *clause) namesFrom(n, i int) []Name {
	last := n
	for last+1 < len(c.names) && last-n < reach && c.conjoined(last+1) <= last && !c.hasOwnCount(last+1) && c.leadsTo(last+1, i) {
		last++
	}
	return c.names[n : last+1]
}

// leadsTo reports whether token i leads to names[n] with no figure between.
func (c *clause) leadsTo(n, i int) bool {
	return c.figureFrom(i) == c.figureFrom(c.names[n].Start)
}

// figureFrom returns the index of the first claim that starts at token i or later.
func (c *clause) figureFrom(i int) int {
	n, _ := slices.BinarySearchFunc(c.claims, i, func(claim Claim, i int) int { return claim.Start - i })
	return n
}

// repeats reports whether the name before the i-th figure has been given one of its kind already.
func (c *clause) repeats(i int) bool {
	n := c.nameFrom(c.claims[i].Start) - 1
	return n >= 0 && slices.ContainsFunc(c.claims[max(0, i-maxNesting):i], func(earlier Claim) bool {
		return earlier.Kind == c.claims[i].Kind && earlier.Sure && len(earlier.Subjects) > 0 && earlier.Subjects[0] == c.names[n].Subject
	})
}

// nameAfter returns the name that the i-th figure stands in front of, or -1.
func (c *clause) nameAfter(i int, noun noun, earlier []Name) (n int, direct bool) {
	f := c.claims[i].Figure
	if n = noun.name; n >= 0 {
		// In "A 1 B 2" a number belongs to the name before it, and in "1 A 2" the first is a rank.
		follows := len(earlier) > 0 && c.onlyOf(earlier[len(earlier)-1].End, f.Start, ": = x × - – —") && !c.repeats(i)
		isRank := f.Start == 0 && c.hasOwnCount(n) && f.Value <= reach
		if noun.kind != recordNoun && (follows || isRank) {
			return -1, false
		}
		return n, true
	}
	// "46 occurrences of A", "46 errors were A", "46 for A"
	n = c.nameFrom(noun.end)
	if n == len(c.names) || c.hasOwnCount(n) && noun.kind != noNoun || !c.leadsTo(n, f.End) {
		return -1, false
	}
	between := span{noun.end, c.names[n].Start}
	if f.Kind == Rate {
		for between.start < between.end && (In("/ per a an", c.Tokens[between.start].Text) || c.Tokens[between.start].seconds() > 0) {
			between.start++
		}
	}
	switch {
	case between.start == between.end:
		return -1, false
	case c.onlyOf(between.start, between.end, "of for class type the"), c.onlyOf(between.start, between.end, "were classified as") && noun.kind == recordNoun, noun.kind == noNoun && c.onlyOf(between.start, between.end, "were was are"):
		return n, true
	case c.onlyOf(between.start, between.end, "were was are from with as of them all ( : class type") && noun.kind == recordNoun && (len(earlier) == 0 || c.repeats(i) || !c.onlyOf(earlier[len(earlier)-1].End, f.Start, "( : had with")):
		return n, false
	}
	return -1, false
}

// hasOwnCount reports whether a number stands right after names[n].
func (c *clause) hasOwnCount(n int) bool {
	i := c.figureFrom(c.names[n].End)
	if i == len(c.claims) || !c.claims[i].IsWhole() || c.nameFrom(c.claims[i].Start) != n+1 {
		return false
	}
	between := span{c.names[n].End, c.claims[i].Start}
	return c.unknownWords(between.start, between.end) == 0 && c.nounAfter(c.claims[i].Figure).name < 0 &&
		!slices.ContainsFunc(c.Tokens[between.start:min(between.end, between.start+reach)], func(t Token) bool { return In(", ; and", t.Text) })
}

// isLabelled reports whether the number at i follows a label such as "Count:" or "a total of".
func (c *clause) isLabelled(i int) bool {
	if In(": = of was is | x ×", at(c.Tokens, i-1).Text) {
		if In("x ×", c.Tokens[i-1].Text) {
			return !at(c.Tokens, i-2).isDigits()
		}
		i--
	}
	return In("count total occurrences errors records n", at(c.Tokens, i-1).Text) && !c.known[i-1]
}

// isRatio reports whether the i-th figure is a term of "7 to 1", "4 × 30" or the score "9/10".
func (c *clause) isRatio(i int) bool {
	next, then := at(c.Tokens, c.claims[i].End), at(c.Tokens, c.claims[i].End+1)
	return In("to × x", next.Text) && then.isDigits() && c.claims[i].Hedge != AtLeast || next.Text == "/" && then.Text == "10"
}

// takesBareCount reports whether what stands before token i lets a number with no noun be a count.
func (c *clause) takesBareCount(i int) bool {
	before := at(c.Tokens, i-1)
	switch {
	case i > 0 && c.services[i-1] && c.Tokens[i].Gap == Spaced, before.Text == "[":
		return false
	case before.Text == "(": // but not "A, (2) B"
		return !In(", : ; and", at(c.Tokens, i-2).Text)
	case In("for", before.Text): // "A accounts for 1, B for 2"
		return In("accounts accounted accounting", at(c.Tokens, i-2).Text) || i > 1 && c.known[i-2]
	case In("to", before.Text):
		return In("came comes amounted rose climbed grew", at(c.Tokens, i-2).Text)
	}
	return !In("x × in on from by since of the a an and or returned returning level severity id signature", before.Text)
}
