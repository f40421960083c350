package stamp

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// spellings are the dates other than ISO's. Y is a year, M a month, b its name,
// D a day, a its name, T a time of day and z a zone; y, m and d are a year, month
// and day of just two digits, t a time without colons, and H one without seconds.
// X is a day and a month in whichever order they can be. A space stands for one
// or more, after a comma or not, and _ for a T or the like.
var spellings = [...]string{
	"D/b/Y:T",   // common log format
	"Y/M/D T",   // Go's log, nginx errors
	"Y/M/D H",   // spreadsheets
	"Y/M/D - T", // Gin
	"Y/M/D_T",   // RocksDB
	"D/b/Y T",   // Django
	"D-b-Y T",   // Tomcat, PHP
	"D-b-Y::T",  // Erlang
	"D-b-y T",
	"D b Y T", // Redis
	"D b T",
	"Y.M.D T", // ClickHouse
	"Y-b-D T", // Boost.Log
	"Y b D T",
	"Y-M-D T",
	"Y-M-D:T",
	"Y-M-D|T",
	"Y-M-D\tT",
	"Y-M-D,T",
	"Y-M-D;T",
	"Y-M-D_T",
	"T Y-M-D",
	"Y-M-D - T",
	"Y-M-D_H", // Java leaves out seconds that are zero
	"Y-M-D H",
	"Y年M月D日 T",
	"D.M.Y T",
	"D.M.Y H",
	"XY T",
	"XY:T",
	"XY - T",
	"XY H",  // spreadsheets
	"Ymd T", // glog
	"Ymd_t",
	"Ymdt",
	"Ymd t",
	"Ymd_T",
	"ymd T",     // MySQL, Tornado, CockroachDB
	"md T",      // klog
	"m-d T",     // Android
	"b D T",     // syslog
	"b D Y T",   // Cisco, java.util.logging
	"b D Y @ T", // Kibana
	"b D Y at T",
	"b/D/Y T",
	"a b D T Y",  // ctime, Apache errors
	"a b D Tz Y", // date(1)
	"a b D Y T",  // JavaScript
	"a b D T",
	"a D b Y T", // RFC 1123
	"a Y-M-D T", // journalctl's short-full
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
	twelveHour    bool
	eitherWay     bool // the day and the month could be swapped
}

const noYear = -1

// An opening is how a date starts: its count of digits, and the kind of mark after them.
type opening uint8

const mostDigits = len("20060102")

func openingOf(text []byte) opening {
	n := 0
	for n < mostDigits && text[n]-'0' < 10 {
		n++
	}
	if n == 0 {
		return 0
	}
	return opening(n*8 + 1 + strings.IndexByte("/-. T_\xe5", text[n]))
}

// byOpening lists the spellings that are worth trying on a text, so that numbers that are no dates cost little.
var byOpening = func() (all [(mostDigits + 1) * 8][]string) {
	examples := map[byte][]string{
		'Y': {"2006"}, 'y': {"06"}, 'm': {"01"}, 'd': {"02"}, 'D': {"2", "02"}, 'T': {"3:", "03:"}, 't': {"030405"}, 'X': {"2/", "02/", "02-"}, '_': {"T", "_", "-"},
	}
	for _, spelling := range spellings {
		starts := []string{""}
		for i := range len("Ymd_") {
			var longer []string
			parts := examples[spelling[i]]
			if parts == nil {
				parts = []string{spelling[i : i+1]}
			}
			for _, start := range starts {
				for _, part := range parts {
					longer = append(longer, start+part)
				}
			}
			starts = longer
		}
		for _, start := range starts {
			if list := &all[openingOf([]byte(start))]; !slices.Contains(*list, spelling) {
				*list = append(*list, spelling)
			}
		}
	}
	return all
}()

func (p *Parser) spelled(text []byte) (t int64, n int, guessed bool) {
	if len(text) < minSpelledBytes {
		return None, 0, false
	}
	numeric := text[0]-'0' < 10
	if !numeric && (text[0]|0x20-'a' >= 26 || nameIndex(monthNames, text) < 0 && nameIndex(dayNames, text) < 0) {
		return None, 0, false
	}
	for _, spelling := range byOpening[openingOf(text)] {
		r := reading{text: text, civil: civil{year: noYear}}
		// Of the countries that write dates with slashes, the one that counts twelve hours puts the month first.
		if !r.follow(spelling) || r.eitherWay && !r.twelveHour {
			continue
		}
		if guessed = r.year == noYear; guessed {
			p.guessYear(&r.civil)
		}
		if !r.valid() {
			continue
		}
		seconds := r.unix()
		if !r.zoned {
			r.offset, r.at = p.offsetOf(text, r.at, seconds)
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
	case 'y':
		ok := r.number(&r.year, 2, 2)
		r.year += 2000
		return ok
	case 'X':
		return r.dayAndMonth()
	case 'M':
		return r.number(&r.month, 1, 2)
	case 'D':
		return r.number(&r.day, 1, 2) && r.ordinal()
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
		return r.number(&r.hour, 1, 2) && r.clockMark() && r.number(&r.minute, 2, 2) && r.clockMark() && r.seconds()
	case 't':
		return r.year >= 1970 && r.year < 2100 && r.number(&r.hour, 2, 2) && r.number(&r.minute, 2, 2) && r.seconds() && (r.at == len(r.text) || r.text[r.at]-'0' > 9)
	case 'H':
		return r.number(&r.hour, 1, 2) && r.skip(':') && r.number(&r.minute, 2, 2) && !r.skip(':') && r.halfOfDay()
	case 'z':
		return r.zone()
	case '_':
		return r.skip('T') || r.skip('_') || r.skip('-')
	case ' ':
		r.skip(',')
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

func (r *reading) clockMark() bool { return r.skip(':') || r.year != noYear && r.skip('.') }

// ordinal passes over the letters in "2nd".
func (r *reading) ordinal() bool {
	switch string(r.text[r.at:min(r.at+2, len(r.text))]) {
	case "st", "nd", "rd", "th":
		r.at += 2
	}
	return true
}

// dayAndMonth reads "23/04/" or "04-23-".
func (r *reading) dayAndMonth() bool {
	if !r.number(&r.month, 1, 2) || !r.skip('/') && !r.skip('-') {
		return false
	}
	mark := r.text[r.at-1]
	if !r.number(&r.day, 1, 2) || !r.skip(mark) {
		return false
	}
	if r.month > 12 {
		r.month, r.day = r.day, r.month
	}
	r.eitherWay = r.day <= 12 && r.day != r.month
	return true
}

// seconds reads the seconds, their fraction, and AM or PM.
func (r *reading) seconds() bool {
	if !r.number(&r.second, 2, 2) {
		return false
	}
	r.nanos, r.at = secondsFraction(r.text, r.at)
	return r.halfOfDay()
}

// halfOfDay reads AM or PM, if it is there.
func (r *reading) halfOfDay() bool {
	hours, next := meridiem(r.text, r.at, r.hour)
	r.hour, r.at, r.twelveHour = r.hour+hours, next, next > r.at
	return true
}

// meridiem reads AM, pm or p.m. at text[i], and returns the hours that it adds to hour.
func meridiem(text []byte, i, hour int) (hours, next int) {
	const narrowSpace = "\u202f" // as Java and browsers write it
	rest := text[i:]
	if len(rest) > 0 && rest[0] == ' ' {
		rest = rest[1:]
	} else {
		rest = bytes.TrimPrefix(rest, []byte(narrowSpace))
	}
	if len(rest) < len("am") || rest[0]|0x20 != 'a' && rest[0]|0x20 != 'p' {
		return 0, i
	}
	n := len("am")
	if len(rest) >= len("a.m.") && rest[1] == '.' && rest[2]|0x20 == 'm' && rest[3] == '.' {
		n = len("a.m.")
	} else if rest[1]|0x20 != 'm' || n < len(rest) && (rest[n]|0x20-'a' < 26 || rest[n]-'0' < 10) {
		return 0, i
	}
	if afternoon := rest[0]|0x20 == 'p'; afternoon && hour < 12 {
		hours = 12
	} else if !afternoon && hour == 12 {
		hours = -12
	}
	return hours, len(text) - len(rest) + n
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
	for i := 0; i < len(names); i += 3 {
		if names[i] == short[0] && names[i+1] == short[1] && names[i+2] == short[2] {
			return i / 3
		}
	}
	return -1
}

func (r *reading) zone() bool {
	r.offset, r.at, r.zoned = zoneAt(r.text, r.at)
	return r.zoned
}
