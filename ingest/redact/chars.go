package redact

import "strings"

// A charClass is a set of kinds of byte.
type charClass uint16

const (
	lower charClass = 1 << iota
	upper
	digit
	joiner    // - and _
	dot       // .
	plusSlash // + and /
	padding   // =
	blank     // space and tab
	newline
	quote
	trigger // starts a finder, or an escape

	letter = lower | upper
	alnum  = letter | digit
	name   = alnum | joiner | dot
	space  = blank | newline
)

var classes = func() (table [256]charClass) {
	for _, row := range [...]struct {
		class charClass
		bytes string
	}{
		{lower, "abcdefghijklmnopqrstuvwxyz"},
		{upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
		{digit, "0123456789"},
		{joiner, "-_"},
		{dot, "."},
		{plusSlash, "+/"},
		{padding, "="},
		{blank, " \t"},
		{newline, "\r\n"},
		{quote, "\"'`"},
		{trigger, ":@%&\\\x1b"},
	} {
		for i := range len(row.bytes) {
			table[row.bytes[i]] |= row.class
		}
	}
	return table
}()

func is(c byte, class charClass) bool { return classes[c]&class != 0 }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// skip returns the end of the run of class that starts at i.
func skip(s string, i int, class charClass) int {
	for i < len(s) && is(s[i], class) {
		i++
	}
	return i
}

// skipBack returns the start of the run of class that ends before i, looking
// no further back than reach bytes.
func skipBack(s string, i int, class charClass, reach int) int {
	for floor := max(0, i-reach); i > floor && is(s[i-1], class); {
		i--
	}
	return i
}

func only(s string, class charClass) bool { return skip(s, 0, class) == len(s) }

// classesIn returns the union of the classes of the bytes of s.
func classesIn(s string) (all charClass) {
	for i := range len(s) {
		all |= classes[s[i]]
	}
	return all
}

// trigrams is a set of three-byte strings that ignores case, and may hold a few
// more than were added. It lets the scanner pass nearly every word in one test.
type trigrams [1 << 15 / 64]uint64

func trigram(a, b, c byte) uint16 { return uint16(a&31)<<10 | uint16(b&31)<<5 | uint16(c&31) }

func (t *trigrams) add(s string) {
	n := trigram(s[0], s[1], s[2])
	t[n/64] |= 1 << (n % 64)
}

func (t *trigrams) has(a, b, c byte) bool {
	n := trigram(a, b, c)
	return t[n/64]>>(n%64)&1 != 0
}
