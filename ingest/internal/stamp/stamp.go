// Package stamp reads the times that logs are stamped with, as Unix nanoseconds.
package stamp

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"time"
)

// None is the time of text that is not one.
const None = math.MinInt64

// A Parser reads times. It serves one goroutine.
type Parser struct {
	zone *time.Location
	now  time.Time

	// The last ISO date up to its minutes, and its seconds since the epoch if it were UTC.
	minuteText [2]uint64
	minute     int64

	// The last wall-clock minute placed in zone, and the offset found for it.
	localMinute, localOffset int64

	// The last spelled date that a bracket closed, with the bracket, and its reading. An access log has many a second.
	closedText    []byte
	closed        int64
	closedGuessed bool

	places map[string]*time.Location // the zones that times have named; nil for a name that is none
}

// NewParser returns a Parser that places times without a zone in zone, and
// dates without a year in the twelve months up to now.
func NewParser(zone *time.Location, now time.Time) *Parser {
	p := &Parser{zone: zone, now: now, localMinute: None}
	p.isoMinute([]byte("1970-01-01T00:00"))
	return p
}

// Value reads a field's value: a date with a time of day, or a count since the epoch.
func (p *Parser) Value(text []byte) int64 {
	// The commonest spelling, in the same minute as the last, takes one word: ":05.000Z".
	if len(text) == len("2006-01-02T15:04:05.000Z") && p.inLastMinute(text) && uint64(p.minute) < maxSeconds-60 {
		const zeros, excess = 0x5a3030302e30303a, 0x7f7676767f767a7f
		if d := binary.LittleEndian.Uint64(text[16:]) ^ zeros; (d+excess|d)&0x8080808080808080 == 0 {
			millis := d>>8&15*10000 + d>>16&15*1000 + d>>32&15*100 + d>>40&15*10 + d>>48
			return p.minute*int64(time.Second) + int64(millis)*int64(time.Millisecond)
		}
	}
	return p.value(text)
}

func (p *Parser) inLastMinute(text []byte) bool {
	return binary.LittleEndian.Uint64(text) == p.minuteText[0] && binary.LittleEndian.Uint64(text[8:]) == p.minuteText[1]
}

func (p *Parser) value(text []byte) int64 {
	if len(text) >= isoBytes && text[4] == '-' {
		if t, n := p.iso(text); n > 0 {
			return t
		}
	}
	if t := epoch(text); t != None {
		return t
	}
	if millis, ok := bytes.CutPrefix(text, []byte("/Date(")); ok { // .NET's, and so PowerShell's
		return epoch(millis[:min(len(millis), len("1772366400000"))])
	}
	if len(text) > 0 && text[0] == '[' {
		text = text[1:]
	}
	t, _, _ := p.Prefix(text)
	return t
}

// Prefix reads the date and time that text starts with, and returns their
// length, which is 0 if there are none. Guessed says that the year was not given.
func (p *Parser) Prefix(text []byte) (t int64, n int, guessed bool) {
	if len(text) >= isoBytes && text[4] == '-' {
		if t, n = p.iso(text); n > 0 {
			return t, n, false
		}
	}
	if len(p.closedText) > 0 && bytes.HasPrefix(text, p.closedText) {
		return p.closed, len(p.closedText) - len("]"), p.closedGuessed
	}
	if t, n, guessed = p.spelled(text); n > 0 && n < len(text) && text[n] == ']' {
		p.closedText, p.closed, p.closedGuessed = append(p.closedText[:0], text[:n+1]...), t, guessed
	}
	return t, n, guessed
}

// Epoch reads the seconds since the epoch that text starts with, and returns
// their length or 0. Only a fraction, Mosquitto's colon or a count of milliseconds tells them from an id.
func Epoch(text []byte) (t int64, n int) {
	const point = len("1772366400")
	if millis := point + 3; len(text) > millis && text[0] == '1' && text[1] >= '5' && (text[millis] == ' ' || text[millis] == '\t') {
		if t = epoch(text[:millis]); t != None {
			return t, millis
		}
	}
	if len(text) <= point || text[0] != '1' || text[1] < '2' || text[point] != '.' && text[point] != ':' && text[point] != ']' {
		return None, 0
	}
	_, n = fraction(text, point)
	if t = epoch(text[:n]); t == None || n == point && text[point] == '.' {
		return None, 0
	}
	return t, n
}

const isoBytes = len("2006-01-02T15:04:05")

// iso reads RFC 3339 and its relatives from text of at least isoBytes.
func (p *Parser) iso(text []byte) (t int64, n int) {
	if !p.inLastMinute(text) && !p.isoMinute(text) {
		return None, 0
	}
	tens, ones := text[17]-'0', text[18]-'0'
	if text[16] != ':' || tens > 6 || ones > 9 || tens == 6 && ones > 0 {
		return None, 0
	}
	seconds := p.minute + int64(tens*10+ones)
	nanos, n := secondsFraction(text, isoBytes)
	if n < len(text) && text[n] == 'Z' {
		return clamp(seconds, nanos), n + 1
	}
	hours, n := meridiem(text, n, two(text[11:]))
	seconds += int64(hours) * 3600
	offset, n := p.offsetOf(text, n, seconds)
	return clamp(seconds-offset, nanos), n
}

// isoMinute reads and remembers the first 16 bytes of an ISO date.
func (p *Parser) isoMinute(text []byte) bool {
	if sep := text[10]; text[7] != '-' || text[13] != ':' || sep != 'T' && sep != ' ' && sep != 't' && sep != '_' {
		return false
	}
	century, year := two(text), two(text[2:])
	c := civil{year: century*100 + year, month: two(text[5:]), day: two(text[8:]), hour: two(text[11:]), minute: two(text[14:])}
	if century < 0 || year < 0 || !c.valid() {
		return false
	}
	p.minuteText, p.minute = [2]uint64{binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])}, c.unix()
	return true
}

// two reads two digits, or returns -1.
func two(text []byte) int {
	if tens, ones := text[0]-'0', text[1]-'0'; tens < 10 && ones < 10 {
		return int(tens*10 + ones)
	}
	return -1
}

// offsetAt returns the zone's offset when its clocks show the given seconds.
func (p *Parser) offsetAt(wall int64) int64 {
	if p.zone == time.UTC {
		return 0
	}
	if minute := wall - (wall%60+60)%60; minute != p.localMinute {
		local := time.Date(1970, 1, 1, 0, 0, int(minute), 0, p.zone)
		p.localMinute, p.localOffset = minute, minute-local.Unix()
	}
	return p.localOffset
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// digits reads up to eight digits from text[i:], and returns their value and number.
func digits(text []byte, i int) (value int64, n int) {
	if i+8 > cap(text) {
		for ; n < 8 && i+n < len(text) && text[i+n]-'0' < 10; n++ {
			value = value*10 + int64(text[i+n]-'0')
		}
		return value, n
	}
	word := binary.LittleEndian.Uint64(text[i:i+8]) ^ 0x3030303030303030
	n = min(bits.TrailingZeros64((word+0x7676767676767676|word)&0x8080808080808080)/8, len(text)-i)
	word <<= uint(64 - 8*n)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32), n
}

// secondsFraction is fraction, or the ":123" that some loggers write for milliseconds.
func secondsFraction(text []byte, i int) (nanos int64, next int) {
	if i < len(text) && text[i] == ':' {
		if millis, n := digits(text, i+1); n == 3 {
			return millis * 1e6, i + 1 + n
		}
	}
	return fraction(text, i)
}

// fraction reads a decimal mark and its digits at i, if they are there, as billionths.
func fraction(text []byte, i int) (nanos int64, next int) {
	if i >= len(text) || text[i]|2 != '.' { // or a comma
		return 0, i
	}
	value, n := digits(text, i+1)
	if n == 0 {
		return 0, i
	}
	nanos, next = value*powersOfTen[9-n], i+1+n
	if n == 8 && next < len(text) && text[next]-'0' < 10 {
		nanos += int64(text[next] - '0')
		for next < len(text) && text[next]-'0' < 10 {
			next++
		}
	}
	return nanos, next
}

const maxSeconds = 1<<63/1_000_000_000 - 1

// clamp joins seconds and nanoseconds, keeping dates before 1678 and after 2262 just inside the range.
func clamp(seconds, nanos int64) int64 {
	return min(max(seconds, -maxSeconds), maxSeconds)*int64(time.Second) + nanos
}

// A number below this, which is in 1973, is more likely a duration or an uptime than a date.
const minEpochSeconds = 1e8

// epoch reads seconds, milliseconds, microseconds or nanoseconds, told apart by their size.
func epoch(text []byte) int64 {
	whole, i := digits(text, 0)
	for n := i; n == 8; i += n {
		var more int64
		if more, n = digits(text, i); i+n > 19 || i+n == 19 && text[0] == '9' {
			return None
		}
		whole = whole*powersOfTen[n] + more
	}
	part, end := fraction(text, i)
	if end < len(text) {
		return scientific(text, end)
	}
	switch {
	case whole < minEpochSeconds:
		return None
	case whole < minEpochSeconds*1e3:
		return clamp(whole, part)
	case whole < minEpochSeconds*1e6:
		return clamp(whole/1e3, whole%1e3*1e6+part/1e3)
	case whole < minEpochSeconds*1e9:
		return clamp(whole/1e6, whole%1e6*1e3+part/1e6)
	}
	return whole
}

// scientific reads an epoch such as 1.7982181e+09, whose exponent would be at text[mark].
func scientific(text []byte, mark int) int64 {
	if mark == 0 || text[mark]|0x20 != 'e' {
		return None
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil || f >= math.MaxInt64 {
		return None
	}
	var buf [32]byte
	return epoch(strconv.AppendFloat(buf[:0], f, 'f', -1, 64))
}

// AddNanos adds a count of nanoseconds to a time in whole seconds.
func AddNanos(t int64, count []byte) int64 {
	nanos, n := digits(count, 0)
	last, more := digits(count, n)
	if t%int64(time.Second) != 0 || more > 1 || n+more < len(count) {
		return t
	}
	return t + nanos*powersOfTen[more] + last
}
