package prose

import (
	"math"
	"strconv"
	"strings"
)

// A Kind is what a figure measures.
type Kind uint8

// The kinds.
const (
	Number   Kind = iota // a count, if it is whole and what follows agrees
	Rate                 // Value is per minute
	Clock                // Value is the second of the day
	Duration             // Value is in seconds
	Measure              // a share, a size or a ratio
)

// A Hedge says how a figure stands to the true value.
type Hedge uint8

// The hedges.
const (
	Exact Hedge = iota
	About
	AtLeast
	AtMost
)

// A Figure is a quantity or a time in tokens[Start:End].
type Figure struct {
	Kind       Kind
	Start, End int
	Value      float64
	Step       float64 // the worth of its last digit, in the unit of Value
	Hedge      Hedge
	Per        float64 // a rate's own unit, in seconds
	Time       Time    // a clock's date and zone

	spelled bool // in words
}

// IsWhole reports whether f is a number that could count records.
func (f Figure) IsWhole() bool { return f.Kind == Number && f.Step >= 1 }

// Is reports whether f is the count n, to the last digit.
func (f Figure) Is(n int64) bool {
	return f.Kind == Number && f.Step == 1 && f.Hedge <= About && f.Value == float64(n)
}

// findFigures returns the figures in tokens, except where skip marks a name.
func findFigures(tokens []Token, skip []bool) (figures []Figure) {
	for i := 0; i < len(tokens); i++ {
		if skip != nil && skip[i] {
			continue
		}
		f, ok := readClock(tokens, i)
		if !ok {
			if end := dateEnd(tokens, i); end > i {
				i = end - 1
				continue
			}
			f, ok = readQuantity(tokens, i)
		}
		i = max(i, f.End-1)
		if ok {
			figures = append(figures, hedged(tokens, f))
		}
	}
	for i := 1; i < len(figures); i++ {
		bound(tokens, &figures[i-1], &figures[i])
	}
	return figures
}

// bound makes limits of the two figures of "between 40 and 50" or "40 to 50".
func bound(tokens []Token, low, high *Figure) {
	lead, link := at(tokens, low.Start-1).Text, at(tokens, low.End).Text
	linked := In("between", lead) && link == "and" || !In("from", lead) && In("to –", link)
	if low.Kind != Number || high.Kind == Clock || high.Start != low.End+1 || !linked {
		return
	}
	switch {
	case high.Kind == Rate && low.asRate(high.Per).Value < high.Value:
		*low = low.asRate(high.Per)
	case high.Kind == Duration || high.Kind == Measure:
		low.Kind = Measure
		return
	case high.Kind != Number || low.Value >= high.Value:
		return
	}
	low.Hedge, high.Hedge = AtLeast, AtMost
}

// hedged takes the hedge before or after f into it.
func hedged(tokens []Token, f Figure) Figure {
	if next := at(tokens, f.End); next.Text == "+" && next.Gap == Glued {
		f.Hedge, f.End = AtLeast, f.End+1
	}
hedges:
	for _, h := range hedges {
		i := f.Start - strings.Count(h.phrase, " ") - 1
		start := i
		for word := range strings.SplitSeq(h.phrase, " ") {
			if !strings.EqualFold(at(tokens, i).Text, word) {
				continue hedges
			}
			i++
		}
		isArrow := h.phrase == ">" && tokens[start].Gap == Glued && start > 0
		if !isArrow && (h.hedge == About || f.Kind == Number || f.Kind == Rate) {
			f.Hedge, f.Start = h.hedge, start
		}
		break
	}
	return f
}

// readQuantity reads a number with its unit. It may say where the number ends even if it is no figure.
func readQuantity(tokens []Token, i int) (f Figure, ok bool) {
	f, suffix, ok := readDigits(tokens, i)
	if !ok {
		f, ok = readWords(tokens, i)
	}
	if !ok || !standsFree(tokens, f) {
		return f, false
	}
	if scale := magnitudes[at(tokens, f.End).Text]; scale > 0 && suffix == "" && at(tokens, f.End).Gap != Wide {
		suffix, f.End = tokens[f.End].Text, f.End+1
	}
	if scale := magnitudes[suffix]; scale > 0 {
		f.Value, f.Step, suffix = math.Round(f.Value*scale), f.Step*scale, ""
	}
	if suffix != "" {
		return withSuffix(f, suffix)
	}
	unit := f.End
	if t := at(tokens, unit); t.Text == "-" && t.Gap == Glued {
		unit++ // "a 90-second burst"
	}
	switch next := at(tokens, unit); {
	case next.Gap == Wide:
	case next.seconds() > 0:
		f.Kind, f.End, f.Value, f.Step = Duration, unit+1, f.Value*next.seconds(), f.Step*next.seconds()
	case next.is(measures), In("times x ×", next.Text) && at(tokens, unit+1).is(multiplies) && at(tokens, unit+1).Gap != Wide:
		f.Kind, f.End = Measure, unit+1
	default:
		if per := perUnit(tokens, f.End); per > 0 {
			f = f.asRate(per)
		}
	}
	return f, true
}

func (f Figure) asRate(per float64) Figure {
	f.Kind, f.Per, f.Value, f.Step = Rate, per, f.Value*60/per, f.Step*60/per
	return f
}

// perUnit returns the seconds in the unit of "/min", "a minute" or "DiskFull errors per minute" at i, or 0.
func perUnit(tokens []Token, i int) float64 {
	const mostWords = 3
	for end := i + mostWords; i <= end && at(tokens, i).Gap != Wide; i++ {
		t := tokens[i]
		if In("/ per a an each every", t.Text) {
			return at(tokens, i+1).seconds()
		}
		if !t.IsWord() || t.is(links|joins|oblique) && !t.is(record) || t.startsWithDigit() {
			break
		}
	}
	return 0
}

// withSuffix reads the "h48m" of "5h48m", and the "ms" of "20ms".
func withSuffix(f Figure, suffix string) (Figure, bool) {
	if (Token{Text: suffix}).is(measures) {
		f.Kind = Measure
		return f, true
	}
	unit := strings.TrimRight(suffix[:len(suffix)-1], "0123456789")
	if len(unit) == len(suffix)-1 {
		f.Kind, f.Value, f.Step = Duration, f.Value*secondsIn[suffix], f.Step*secondsIn[suffix]
		return f, secondsIn[suffix] > 0
	}
	rest, _ := strconv.ParseFloat(suffix[len(unit):len(suffix)-1], 64)
	small := secondsIn[suffix[len(suffix)-1:]]
	f.Kind, f.Value, f.Step = Duration, f.Value*secondsIn[unit]+rest*small, small
	return f, secondsIn[unit] > 0 && small > 0
}

// maxDigits keeps a number exact in a float64.
const maxDigits = 15

// readDigits reads "1,234", "1 234" or "4.6", and returns the letters glued to its end.
func readDigits(tokens []Token, i int) (f Figure, suffix string, ok bool) {
	digits, suffix := cutDigits(tokens[i].Text)
	if digits == "" {
		return f, "", false
	}
	f = Figure{Start: i, End: i + 1, Step: 1}
	for _, separator := range []string{",", "'", " "} {
		for suffix == "" && len(tokens[i].Text) <= 3 && (f.End == i+1 || separator == " " && f.End-i == (len(digits)+2)/3 || tokens[i+1].Text == separator) {
			next := groupAt(tokens, f.End, separator)
			if next < 0 {
				break
			}
			digits, f.End = digits+tokens[next].Text, next+1
		}
	}
	whole := digits
	if suffix == "" && gluedToNumber(tokens, f.End, ".") {
		var decimals string
		decimals, suffix = cutDigits(tokens[f.End+1].Text)
		digits, f.End, f.Step = digits+"."+decimals, f.End+2, math.Pow10(-len(decimals))
	}
	f.Value, _ = strconv.ParseFloat(digits, 64) // too long a number is refused below
	return f, suffix, len(digits) <= maxDigits && (whole[0] != '0' || len(whole) == 1)
}

func cutDigits(word string) (digits, rest string) {
	rest = strings.TrimLeft(word, "0123456789")
	return word[:len(word)-len(rest)], rest
}

// groupAt returns where the three digits stand that go on with a number at i, or -1.
func groupAt(tokens []Token, i int, separator string) int {
	gap := Spaced
	if separator != " " {
		if t := at(tokens, i); t.Text != separator || t.Gap != Glued {
			return -1
		}
		i, gap = i+1, Glued
	}
	group := at(tokens, i)
	if group.Gap != gap || len(group.Text) != 3 || !group.isDigits() || gluedToNumber(tokens, i+1, ":") ||
		separator == " " && (gluedToNumber(tokens, i+1, ".") || In("errors responses", at(tokens, i+1).Text) && group.Text[0] == '5') {
		return -1
	}
	return i
}

// readWords reads "twice", "forty-six", "four thousand six hundred" or "thousands".
func readWords(tokens []Token, i int) (f Figure, ok bool) {
	f = Figure{Start: i, End: i + 1, Step: 1, Value: 1, spelled: true}
	word, next := strings.ToLower(tokens[i].Text), at(tokens, i+1)
	switch {
	case word == "twice":
		f.Value = 2
		return f, !next.is(multiplies)
	case word == "once":
		return f, !In("at", at(tokens, i-1).Text) && (!next.IsWord() || next.Gap >= Wide || In("in at on and during", next.Text))
	case word == "never": // but not "never occurred before"
		f.Value, f.End = 0, i+2
		return f, In("occurred happened appeared fired", next.Text) && !at(tokens, f.End).IsWord()
	case word == "no":
		f.Value = 0
		return f, next.IsWord() && (next.Quoted || next.isCapitalised())
	case word == "single", word == "one" && magnitudes[next.Text] == 0 && next.seconds() == 0:
		return f, next.is(record) || next.IsWord() && (next.Quoted || next.isCapitalised())
	case strings.HasSuffix(word, "s") && len(word) > 2 && magnitudes[word[:len(word)-1]] > 0:
		f.Value, f.Hedge = magnitudes[word[:len(word)-1]], AtLeast
		return f, true
	}
	var total, part float64
	for end := i; end < len(tokens) && end < i+2*maxDigits; end++ {
		word := strings.ToLower(tokens[end].Text)
		n, isNumber := numberWords[word]
		scale := magnitudes[word]
		switch tens := math.Mod(part, 100); {
		case isNumber && (end == i || tens == 0 || tens >= 20 && math.Mod(tens, 10) == 0 && n < 10):
			part += n
		case len(word) > 1 && scale > 100:
			total, part = total+max(part, 1)*scale, 0
		case len(word) > 1 && scale > 0:
			part = max(part, 1) * scale
		case ok && (word == "-" || word == "and" && tens == 0):
			continue
		default:
			return f, ok
		}
		f.Value, f.End, ok = total+part, end+1, true
		if scale > 0 && end == i && In("a", at(tokens, i-1).Text) {
			f.Start--
		}
	}
	return f, ok
}

// gluedToNumber reports whether tokens[i] is one of marks, between two things
// of which the second starts with a digit.
func gluedToNumber(tokens []Token, i int, marks string) bool {
	mark, next := at(tokens, i), at(tokens, i+1)
	return mark.Gap == Glued && In(marks, mark.Text) && next.Gap == Glued && next.startsWithDigit()
}

// countKeys may be joined to a count by "=".
const countKeys = "count n total records errors events occurrences hits rate"

// standsFree reports whether a number is a quantity, and no part of a name, a version or a place.
func standsFree(tokens []Token, f Figure) bool {
	if gluedToNumber(tokens, f.End, ". : -") || gluedToNumber(tokens, f.End, "/") && gluedToNumber(tokens, f.End+2, "/") {
		return false
	}
	mark, before := at(tokens, f.Start-1), at(tokens, f.Start-2)
	if gap := tokens[f.Start].Gap; gap != Glued {
		return gap == Wide || !mark.is(labels) || at(tokens, f.End).is(record)
	}
	joined := mark.Gap == Glued && before.IsWord()
	switch mark.Text {
	case "#", "$", "^":
		return false
	case ".": // a decimal point, but not the last of a row of dots
		return before.Text == "."
	case "-", "/":
		return !joined
	case "=":
		return !joined || In(countKeys, before.Text) || before.isCapitalised()
	case ":": // file.log:41, but not PaymentTimeout:41
		last := before.Text[max(0, len(before.Text)-1):]
		isFile := at(tokens, f.Start-3).Text == "." && before.Gap == Glued && before.Text == strings.ToLower(before.Text)
		return !joined || !isFile && !(Token{Text: last}).isDigits()
	}
	return true
}
