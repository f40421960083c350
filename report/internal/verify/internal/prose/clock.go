package prose

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Time is what a report says of a clock time beside the time of day.
type Time struct {
	Year, Day int // 0 if not given
	Month     time.Month
	Offsets   []int // that its zone can have, in seconds; none if it names no zone
	Twelve    bool  // it may as well be twelve hours later
	Unknown   bool  // its zone or its date cannot be told
}

const (
	monthName = `(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\b\.?`
	dayNumber = `(\d{1,2})(?:st|nd|rd|th)?\b`
	yearAfter = `(?:,? (\d{4})\b)?`
	date      = `(?:(\d{4})[-/](\d\d)[-/](\d\d)|` + monthName + ` ` + dayNumber + yearAfter + `|` + dayNumber + ` (?:of )?` + monthName + yearAfter + `)`
	timeOfDay = `(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?(?: ?(?i:([ap])(?:m\b|\.m\.)))?`
	zone      = `(?: ?\(?(Z|[A-Z]{1,3}T|UTC|MSK|Pacific|Eastern|local)\b\)?)?(?:([+−-])(\d\d?)(?::?(\d\d))?\b)?`
)

// The groups of the pattern for a clock.
const (
	dateGroups = 9
	hourGroup  = dateGroups + iota
	minuteGroup
	secondGroup
	halfGroup
	zoneGroup
	signGroup
	zoneHourGroup
	zoneMinuteGroup
)

var timePatterns = sync.OnceValues(func() (clock, day *regexp.Regexp) {
	return regexp.MustCompile(`^(?:` + date + `(?:T|,? (?:at )?))?` + timeOfDay + zone), regexp.MustCompile(`^` + date)
})

// timeTokens is more than the longest date and time has.
const timeTokens = 24

// match applies a pattern to the text from tokens[i] on, and returns the token at which the match ends.
func match(pattern *regexp.Regexp, tokens []Token, i int) (groups []string, end int) {
	window := tokens[i:min(len(tokens), i+timeTokens)]
	if groups = pattern.FindStringSubmatch(Join(window)); groups == nil {
		return nil, i
	}
	return groups, min(len(tokens), i+len(tokenize(groups[0])))
}

func opensTime(tokens []Token, i int) bool {
	return at(tokens, i).startsWithDigit() || at(tokens, i+1).startsWithDigit() && In(months, tokens[i].Text)
}

// dateEnd returns where a date that starts at i ends, or i.
func dateEnd(tokens []Token, i int) int {
	if !opensTime(tokens, i) {
		return i
	}
	_, day := timePatterns()
	_, end := match(day, tokens, i)
	return end
}

// readClock reads "02:26", "2:26 am PST" or "2026-03-10T02:26:17Z".
func readClock(tokens []Token, i int) (f Figure, ok bool) {
	if !opensTime(tokens, i) || tokens[i].Gap == Glued && In(". :", at(tokens, i-1).Text) && at(tokens, i-2).startsWithDigit() {
		return f, false
	}
	clock, day := timePatterns()
	m, end := match(clock, tokens, i)
	if m == nil || m[minuteGroup] == "" && m[halfGroup] == "" {
		return f, false
	}
	// "02:26-02:40" is a range, though "02:26:17-08:00" after a date has a zone.
	if m[signGroup] == "-" && m[zoneGroup] == "" && (m[1] == "" || m[secondGroup] == "" || gluedToNumber(tokens, end, ":")) {
		end, m[signGroup] = i+len(tokenize(m[0][:strings.LastIndexByte(m[0], '-')])), ""
	}
	hour, minute, second := number(m[hourGroup]), number(m[minuteGroup]), number(m[secondGroup])
	if hour > 23 || minute > 59 || second > 60 || gluedToNumber(tokens, end, ":") {
		return f, false
	}
	f = Figure{Kind: Clock, Start: i, End: end, Step: 1, Time: dateOf(m)}
	switch {
	case m[minuteGroup] == "":
		f.Step = 3600
	case m[secondGroup] == "":
		f.Step = 60
	}
	switch strings.ToLower(m[halfGroup]) {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	default:
		f.Time.Twelve = len(m[hourGroup]) == 1 && hour > 0
	}
	f.Value = float64(hour*3600 + minute*60 + second)
	if In("on", at(tokens, end).Text) && end+1 < len(tokens) && f.Time.Day == 0 {
		if on, after := match(day, tokens, end+1); on != nil {
			d := dateOf(on)
			f.Time.Year, f.Time.Month, f.Time.Day, f.End = d.Year, d.Month, d.Day, after
		}
	}
	f.Time.setZone(m)
	return f, true
}

func (t *Time) setZone(m []string) {
	if m[signGroup] == "" {
		t.Offsets = offsetsOf(m[zoneGroup])
		t.Unknown = m[zoneGroup] != "" && t.Offsets == nil
		return
	}
	offset := number(m[zoneHourGroup])*3600 + number(m[zoneMinuteGroup])*60
	if m[signGroup] != "+" {
		offset = -offset
	}
	t.Offsets = []int{offset}
}

func offsetsOf(zone string) (offsets []int) {
	for _, hours := range zoneHours[zone] {
		offsets = append(offsets, int(hours*3600))
	}
	return offsets
}

// Zones returns the offsets, in seconds, of the zones that a report names apart
// from any one time, as in "All times are PST".
func Zones(statements []Statement) map[int]bool {
	zones := map[int]bool{}
	for _, s := range statements {
		for i, t := range s.Tokens {
			for _, offset := range offsetsOf(t.Text) {
				if sign := at(s.Tokens, i+1); gluedToNumber(s.Tokens, i+1, "+ - −") && offset == 0 {
					offset = number(s.Tokens[i+2].Text) % 24 * 3600
					if gluedToNumber(s.Tokens, i+3, ":") {
						offset += number(s.Tokens[i+4].Text) % 60 * 60
					}
					if sign.Text != "+" {
						offset = -offset
					}
				}
				zones[offset] = true
			}
		}
	}
	return zones
}

// dateOf reads the groups of the three ways to write a date, of which one at most matched.
func dateOf(m []string) Time {
	t := Time{Year: number(m[1] + m[6] + m[9]), Month: time.Month(number(m[2])), Day: number(m[3] + m[5] + m[7])}
	if name := m[4] + m[8]; name != "" {
		t.Month = time.Month(strings.Index("janfebmaraprmayjunjulaugsepoctnovdec", strings.ToLower(name))/3 + 1)
	}
	return t
}

// number reads digits, and gives 0 for anything else.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
