package stamp

import (
	"strings"
	"time"
)

// spellings are the dates other than ISO's. Y is a year, M a month, b its name,
// D a day, a its name, T a time of day and z a zone; m and d are a month and
// day of just two digits, t a time without colons, H one without seconds, and p
// is AM or PM. A space stands for one or more, and _ for a T or the like.
// Numeric dates that could be read two ways are left out.
var spellings = [...]string{
	"D/b/Y:T",   // common log format
	"Y/M/D T",   // Go's log, nginx errors
	"Y/M/D - T", // Gin
	"D/b/Y T",   // Django
	"D-b-Y T",   // Tomcat, PHP
	"D b Y T",   // Redis
	"Y.M.D T",   // ClickHouse
	"Y-b-D T",   // Boost.Log
	"Y-M-D T",
	"Y-M-D:T",
	"Y-M-D_H", // Java leaves out seconds that are zero
	"D.M.Y T",
	"M/D/Y Tp", // .NET in the United States
	"M/D/Y, Tp",
	"Ymd T", // glog
	"Ymd_t",
	"md T",       // klog
	"m-d T",      // Android
	"b D T",      // syslog
	"b D Y T",    // Cisco
	"b D, Y T",   // java.util.logging
	"b D, Y @ T", // Kibana
	"a b D T Y",  // ctime, Apache errors
	"a b D Tz Y", // date(1)
	"a b D Y T",  // JavaScript
	"a, D b Y T", // RFC 1123
	"a Y-M-D T",  // journalctl's short-full
}

const (
	monthNames = "janfebmaraprmayjunjulaugsepoctnovdec"
	dayNames   = "montuewedthufrisatsun"
	fullNames  = " january february march april june july august sept september october november december" +
		" monday tuesday wednesday thursday friday saturday sunday "
	// No spelling is shorter.
	minSpelledBytes = len("0102 15:04:05")
)

// A civil is a date and time as a wall clock shows it.
type civil struct{ year, month, day, hour, minute, second int }

func (c civil) valid() bool {
	if c.month < 1 || c.month > 12 || c.day < 1 || uint(c.hour) > 23 || uint(c.minute) > 59 || uint(c.second) > 60 {
		return false
	}
	return c.day <= 28 || time.Date(c.year, time.Month(c.month), c.day, 0, 0, 0, 0, time.UTC).Day() == c.day
}

func (c civil) unix() int64 {
	return time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second, 0, time.UTC).Unix()
}

// A reading is an attempt to read text by one spelling.
type reading struct {
	civil
	text          []byte
	at            int
	nanos, offset int64
	zoned         bool
}

const noYear = -1

func (p *Parser) spelled(text []byte) (t int64, n int, guessed bool) {
	if len(text) < minSpelledBytes {
		return None, 0, false
	}
	numeric := text[0]-'0' < 10
	if !numeric && nameIndex(monthNames, text) < 0 && nameIndex(dayNames, text) < 0 {
		return None, 0, false
	}
	for _, spelling := range spellings {
		if numeric == (spelling[0] == 'a' || spelling[0] == 'b') {
			continue
		}
		r := reading{text: text, civil: civil{year: noYear}}
		if !r.follow(spelling) {
			continue
		}
		if guessed = r.year == noYear; guessed {
			p.guessYear(&r.civil)
		}
		if !r.valid() {
			continue
		}
		seconds := r.unix()
		if !r.zoned && !r.zone() {
			r.offset = p.offsetAt(seconds)
		}
		return clamp(seconds-r.offset, r.nanos), r.at, guessed
	}
	return None, 0, false
}

// guessYear picks the latest year that does not put c in the future, give or take zones and fast clocks.
func (p *Parser) guessYear(c *civil) {
	const slack, longestLeapGap = 2 * 24 * 60 * 60, 8
	latest, year := p.now.Unix()+slack, p.now.Year()
	c.year = year + 1
	for c.year > year-longestLeapGap && (!c.valid() || c.unix() > latest) {
		c.year--
	}
}

func (r *reading) follow(spelling string) bool {
	for i := range len(spelling) {
		if !r.part(spelling[i]) {
			return false
		}
	}
	return true
}

func (r *reading) part(letter byte) bool {
	switch letter {
	case 'Y':
		return r.number(&r.year, 4, 4)
	case 'M':
		return r.number(&r.month, 1, 2)
	case 'D':
		return r.number(&r.day, 1, 2)
	case 'm':
		return r.number(&r.month, 2, 2)
	case 'd':
		return r.number(&r.day, 2, 2)
	case 'b':
		r.month = r.name(monthNames) + 1
		return r.month > 0
	case 'a':
		return r.name(dayNames) >= 0
	case 'T':
		return r.number(&r.hour, 1, 2) && r.skip(':') && r.number(&r.minute, 2, 2) && r.skip(':') && r.seconds()
	case 't':
		return r.number(&r.hour, 2, 2) && r.number(&r.minute, 2, 2) && r.seconds()
	case 'H':
		return r.number(&r.hour, 2, 2) && r.skip(':') && r.number(&r.minute, 2, 2) && !r.skip(':')
	case 'p':
		return r.text[r.at-1] == 'M'
	case 'z':
		return r.zone()
	case '_':
		return r.skip('T') || r.skip('_') || r.skip('-')
	case ' ':
		start := r.at
		for r.skip(' ') {
		}
		return r.at > start
	}
	return r.skip(letter)
}

func (r *reading) skip(c byte) bool {
	if r.at < len(r.text) && r.text[r.at] == c {
		r.at++
		return true
	}
	return false
}

func (r *reading) number(into *int, fewest, most int) bool {
	value, n := 0, 0
	for ; n < most && r.at < len(r.text) && r.text[r.at]-'0' < 10; n++ {
		value = value*10 + int(r.text[r.at]-'0')
		r.at++
	}
	*into = value
	return n >= fewest
}

// seconds reads the seconds, their fraction, and AM or PM.
func (r *reading) seconds() bool {
	if !r.number(&r.second, 2, 2) {
		return false
	}
	r.nanos, r.at = fraction(r.text, r.at)
	if word := wordAfterSpace(r.text, r.at); string(word) == "AM" || string(word) == "PM" {
		r.at += len(" AM")
		if r.hour %= 12; word[0] == 'P' {
			r.hour += 12
		}
	}
	return true
}

// name reads a month's or day's name, short or in full, and returns its index or -1.
func (r *reading) name(names string) int {
	index := nameIndex(names, r.text[r.at:])
	word := append(make([]byte, 0, len(" september ")), ' ')
	for ; r.at < len(r.text) && r.text[r.at]|0x20-'a' < 26; r.at++ {
		if word = append(word, r.text[r.at]|0x20); len(word) == cap(word) {
			return -1
		}
	}
	if len(word) > len(" jan") && !strings.Contains(fullNames, string(append(word, ' '))) {
		return -1
	}
	return index
}

func nameIndex(names string, text []byte) int {
	if len(text) < 3 {
		return -1
	}
	short := [3]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}
	if i := strings.Index(names, string(short[:])); i%3 == 0 {
		return i / 3
	}
	return -1
}

func (r *reading) zone() bool {
	r.offset, r.at, r.zoned = zoneAt(r.text, r.at)
	return r.zoned
}
