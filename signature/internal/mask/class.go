package mask

import "encoding/binary"

// windowSize is how many bytes are classified at once: one for each bit of a word.
const windowSize = 64

// The classes of bytes. A byte may be in several; one above ASCII is in none.
const (
	lower = iota
	upper
	digit
	link  // punctuation that may stand inside a token
	slash // links that make a token a path, a URL or an address
	dot
	space
	quiet // no reason by itself to look closely
	classCount
)

const (
	lowers = "abcdefghijklmnopqrstuvwxyz"
	uppers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var members = [classCount]string{
	lower: lowers,
	upper: uppers,
	digit: "0123456789",
	link:  `_-.+%~/\@`,
	slash: `/\@`,
	dot:   ".",
	space: " ",
	quiet: lowers + uppers + " -.+%~!#$&*,:;<=>?^|)]}",
}

// classes has, for each byte, one bit for each class that it is in.
var classes = classTable(members)

func classTable(members [classCount]string) (table [256]uint8) {
	for class, set := range members {
		for _, c := range []byte(set) {
			table[c] |= 1 << class
		}
	}
	return table
}

const lowBits = 0x0101010101010101

// bitmaps has, for each class, one bit for each byte of a window.
type bitmaps [classCount]uint64

// classifyPortable is classify in plain Go, eight bytes at a time.
func classifyPortable(window *[windowSize]byte, classes *[256]uint8, b *bitmaps) {
	const gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
	*b = bitmaps{}
	for at := 0; at < windowSize; at += 8 {
		var group [8]byte
		for i, c := range window[at : at+8] {
			group[i] = classes[c]
		}
		word := binary.LittleEndian.Uint64(group[:])
		for class := range b {
			b[class] |= (word >> class & lowBits) * gather >> 56 << at
		}
	}
}

func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return classes[c]&(1<<lower|1<<upper|1<<digit) != 0 }
func isToken(c byte) bool  { return classes[c]&(1<<lower|1<<upper|1<<digit|1<<link) != 0 }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }

// span returns the end of the run of bytes from b[i] that satisfy in.
func span(b []byte, i int, in func(byte) bool) int {
	for i < len(b) && in(b[i]) {
		i++
	}
	return i
}

// spanBack returns the start of the run of bytes before b[i] that satisfy in.
func spanBack(b []byte, i int, in func(byte) bool) int {
	for i > 0 && in(b[i-1]) {
		i--
	}
	return i
}
