package mask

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

// A classifier has a table of classes in the form that each kernel needs.
type classifier struct {
	table [256]uint8
	// nibbles has, for each class and low nibble, one bit for each high nibble, so that a
	// byte shuffle can look it up. A row is there twice, once for each half of a vector.
	nibbles [classCount][32]byte
}

func newClassifier(members [classCount]string) *classifier {
	k := &classifier{table: classTable(members)}
	for class, set := range members {
		for _, c := range []byte(set) {
			k.nibbles[class][c&15] |= 1 << (c >> 4)
			k.nibbles[class][c&15+16] |= 1 << (c >> 4)
		}
	}
	return k
}

var byClass = newClassifier(members)

const lowBits = 0x0101010101010101

// bitmaps has, for each class, one bit for each byte of a window.
type bitmaps [classCount]uint64

// classifyPortable is classify in plain Go. Word n first takes the classes of every eighth
// byte from the nth. Then words and bits trade places, in blocks of four, two and one.
func classifyPortable(window *[windowSize]byte, classes *[256]uint8, b *bitmaps) {
	for n := range b {
		b[n] = uint64(classes[window[n]]) | uint64(classes[window[n+8]])<<8 | uint64(classes[window[n+16]])<<16 |
			uint64(classes[window[n+24]])<<24 | uint64(classes[window[n+32]])<<32 | uint64(classes[window[n+40]])<<40 |
			uint64(classes[window[n+48]])<<48 | uint64(classes[window[n+56]])<<56
	}
	b0, b4 := trade(b[0], b[4], 4, 0x0f)
	b1, b5 := trade(b[1], b[5], 4, 0x0f)
	b2, b6 := trade(b[2], b[6], 4, 0x0f)
	b3, b7 := trade(b[3], b[7], 4, 0x0f)
	b0, b2 = trade(b0, b2, 2, 0x33)
	b1, b3 = trade(b1, b3, 2, 0x33)
	b4, b6 = trade(b4, b6, 2, 0x33)
	b5, b7 = trade(b5, b7, 2, 0x33)
	b[0], b[1] = trade(b0, b1, 1, 0x55)
	b[2], b[3] = trade(b2, b3, 1, 0x55)
	b[4], b[5] = trade(b4, b5, 1, 0x55)
	b[6], b[7] = trade(b6, b7, 1, 0x55)
}

// trade swaps, in each byte, the bits of y that are in low with those of x that are n places higher.
func trade(x, y uint64, n int, low uint64) (uint64, uint64) {
	differ := (x>>n ^ y) & (low * lowBits)
	return x ^ differ<<n, y ^ differ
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
