package prose

import (
	"slices"
	"strconv"
	"strings"
)

const (
	months = "jan feb mar apr may jun jul aug sep sept oct nov dec " +
		"january february march april june july august september october november december"
	timeUnits = "ms s sec secs second seconds m min mins minute minutes h hr hrs hour hours d day days week weeks"

	// otherUnits follow a number that is not a count of records.
	otherUnits = "% percent k thousand million billion kb mb gb kib mib gib bytes am pm utc " +
		"classes services tenants hosts"
	// labels come before a number that is not a count.
	labels = "line port http status version rank top " + months
	// countKeys may be joined to a count by "=".
	countKeys = "count n total records errors events occurrences hits"
	// countNouns make "one" and "a single" a count.
	countNouns = "record occurrence event error time instance hit entry case failure line"
)

var numberWords = [...]string{2: "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}

// A count is a whole number in tokens[start:end].
type count struct {
	value      int64
	start, end int
}

// findCounts returns the counts in tokens, except those that skip marks.
func findCounts(tokens []Token, skip []bool) (counts []count) {
	for i := 0; i < len(tokens); i++ {
		if skip != nil && skip[i] {
			continue
		}
		c, ok := readNumber(tokens, i)
		if !ok {
			continue
		}
		i = c.end - 1
		if !followsAsCount(tokens, c.start) {
			continue
		}
		// "251 877" may be one number or two.
		if grouped := readGroups(tokens, c.start, " "); grouped.end > c.end && leadsAsCount(tokens, grouped.end) {
			counts = append(counts, grouped)
		}
		if leadsAsCount(tokens, c.end) {
			counts = append(counts, c)
		}
	}
	return counts
}

func readNumber(tokens []Token, i int) (c count, ok bool) {
	word := tokens[i].Text
	c = count{start: i, end: i + 1}
	switch {
	case tokens[i].isDigits():
		return readGroups(tokens, i, ","), word[0] != '0' && len(word) <= maxDigits
	case In("once", word), In("one single", word) && isCounted(at(tokens, i+1)):
		c.value = 1
	case In("twice", word):
		c.value = 2
	default:
		c.value = int64(slices.Index(numberWords[:], strings.ToLower(word)))
	}
	return c, c.value > 0
}

// isCounted reports whether t, after "one", is a kind of record or could be a name.
func isCounted(t Token) bool {
	return In(countNouns, t.Text) || t.IsWord() && (t.Quoted || t.isCapitalised())
}

// maxDigits keeps a number within int64.
const maxDigits = 18

// readGroups reads digits, and the groups of three that follow after separator.
func readGroups(tokens []Token, i int, separator string) count {
	digits, end := tokens[i].Text, i+1
	for len(tokens[i].Text) <= 3 && len(digits) <= maxDigits-3 {
		next, gap := end, Spaced
		if separator != " " {
			if t := at(tokens, end); t.Text != separator || t.Gap != Glued {
				break
			}
			next, gap = end+1, Glued
		}
		group := at(tokens, next)
		if group.Gap != gap || len(group.Text) != 3 || !group.isDigits() || gluedToNumber(tokens, next+1, ". :") {
			break
		}
		digits, end = digits+group.Text, next+1
	}
	value, _ := strconv.ParseInt(digits, 10, 64) // 0, which is no count, if it is no number
	return count{value, i, end}
}

// gluedToNumber reports whether tokens[i] is one of marks, between two things
// of which the second starts with a digit.
func gluedToNumber(tokens []Token, i int, marks string) bool {
	mark, next := at(tokens, i), at(tokens, i+1)
	return mark.Gap == Glued && In(marks, mark.Text) && next.Gap == Glued && '0' <= next.Text[0] && next.Text[0] <= '9'
}

// followsAsCount looks at what stands before the number at i.
func followsAsCount(tokens []Token, i int) bool {
	mark, before := at(tokens, i-1), at(tokens, i-2)
	if tokens[i].Gap != Glued {
		return tokens[i].Gap == Wide || !In(labels, mark.Text)
	}
	joined := mark.Gap == Glued && before.IsWord()
	switch mark.Text {
	case "#", "$":
		return false
	case ".": // a decimal point, but not the last of a row of dots
		return before.Text == "."
	case "-", "/":
		return !joined
	case "=":
		return !joined || In(countKeys, before.Text) || before.isCapitalised()
	case ":": // a time or file.log:41, but not PaymentTimeout:41
		last := before.Text[max(0, len(before.Text)-1):]
		isFile := at(tokens, i-3).Text == "." && before.Gap == Glued && before.Text == strings.ToLower(before.Text)
		return !joined || !isFile && !(Token{Text: last}).isDigits()
	}
	return true
}

// leadsAsCount looks at what stands at end, after a number.
func leadsAsCount(tokens []Token, end int) bool {
	next, then := at(tokens, end), at(tokens, end+1)
	switch {
	case next.Gap == Wide:
		return true
	case gluedToNumber(tokens, end, ". : -"), gluedToNumber(tokens, end, "/") && gluedToNumber(tokens, end+2, "/"):
		return false
	case In(timeUnits, next.Text) || In(otherUnits, next.Text):
		return false
	case In("/ - per a an", next.Text) && In(timeUnits, then.Text):
		return false
	}
	// "41 errors per minute"
	return !In("/ per", then.Text) || !next.IsWord() || !In(timeUnits, at(tokens, end+2).Text)
}
