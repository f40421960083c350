package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync"
)

// A shape keeps the length of each number, so one kind of message has hundreds. Its skeleton
// has one digit for each number that stands free, as a count or a duration does. The rules
// seldom care how long such a number is, and FitsSkeleton tells where they do.

// maxFree is the most digits in a free number. A nanosecond clock has more, and always as many.
const maxFree = 15

// A number is not free after a letter, or beside the punctuation of a date, a time, a code or a stand-in id.
var bindsNext, bindsLast = byteSet(lowers + uppers + "-+:,_"), byteSet("-:/" + string(standInLetter))

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

func isFree(shape []byte, start, end int) bool {
	return end-start <= maxFree && (start == 0 || !bindsNext[shape[start-1]]) && (end == len(shape) || !bindsLast[shape[end]])
}

// Skeleton writes the skeleton of shape[:size] and returns its length. A window of zeros follows it.
func Skeleton(out, shape *[ShapeRoom]byte, size int) int {
	var n, done int // shape[:done] has become out[:n]
	for at := 0; at < size; {
		digits := equal((*[windowSize]byte)(shape[at:]), standInDigit) & below(size-at)
		var next int
		if last := bits.Len64(^digits); last > 0 { // the next window takes a number that may cross the end
			digits, next = digits&upTo[last], at+last
		} else {
			digits, next = 0, span(shape[:size], at, func(c byte) bool { return c == standInDigit })
		}
		starts, ends := digits&^(digits<<1)&(digits>>1), digits&^(digits>>1)&(digits<<1) // of those with several digits
		for ; starts != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			if start, end := at+bits.TrailingZeros64(starts), at+bits.TrailingZeros64(ends)+1; isFree(shape[:size], start, end) {
				n, done = copyBlocks(out, n, shape, done, start+1), end
			}
		}
		at = next
	}
	n = copyBlocks(out, n, shape, done, size)
	*(*[windowSize]byte)(out[n:]) = [windowSize]byte{}
	return n
}

// copyBlocks copies src[from:to], and some bytes more, to dst[at:]. It returns where the copy ends.
func copyBlocks(dst *[ShapeRoom]byte, at int, src *[ShapeRoom]byte, from, to int) int {
	for ; ; at, from = at+windowSize, from+windowSize {
		block := *(*[windowSize]byte)(src[from:])
		if *(*[windowSize]byte)(dst[at:]) = block; to-from <= windowSize {
			return at + to - from
		}
	}
}

// equalPortable is equal in plain Go, eight bytes at a time.
func equalPortable(window *[windowSize]byte, c byte) (set uint64) {
	const low7, gather = 0x7f * lowBits, 0x0002040810204081 // moves the high bit of each byte into the top byte
	for at := 0; at < windowSize; at += 8 {
		other := binary.LittleEndian.Uint64(window[at:]) ^ uint64(c)*lowBits
		set = set>>8 | ^(other&low7+low7|other|low7)*gather&(0xff<<56)
	}
	return set
}

// trialLengths are the extremes, and each length that a rule asks for exactly: that of a status, a year or a term.
var trialLengths = [...]int{3, 1, 2, 4, maxFree}

var trialRoom = sync.Pool{New: func() any { return new([2][2 * MaxTemplate]byte) }}

// FitsSkeleton reports whether all shapes that have the skeleton of shape, and then tail, have this template.
// One number's length is enough to sway a rule, or else their sum, so it tries each length on all of them at once.
func FitsSkeleton(shape, tail, template []byte) bool {
	const digits = "444444444444444"
	between, done := make([][]byte, 0, 16), 0
	for end := 0; ; {
		gap := bytes.IndexByte(shape[end:], standInDigit)
		if gap < 0 {
			break
		}
		start := end + gap
		if end = span(shape, start, func(c byte) bool { return c == standInDigit }); isFree(shape, start, end) {
			between, done = append(between, shape[done:start]), end
		}
	}
	if len(between) == 0 {
		return true
	}
	room := trialRoom.Get().(*[2][2 * MaxTemplate]byte)
	defer trialRoom.Put(room)
	trial, out := room[0][:0], room[1][:0]
	for _, length := range trialLengths {
		trial = trial[:0]
		for _, text := range between {
			trial = append(append(trial, text...), digits[:length]...)
		}
		m := masker{in: append(append(trial, shape[done:]...), tail...), out: out, trial: true}
		if m.run(); !bytes.Equal(m.out, template) {
			return false
		}
	}
	return true
}
