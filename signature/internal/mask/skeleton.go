package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// A shape keeps the length of each number and the words of each value, so one kind of message has
// thousands. Its skeleton has one digit for each number that stands free, as a count or a duration
// does, and one letter for each hole. The rules seldom care what stood there, and FitsSkeleton tells where they do.

// maxFree is the most digits in a free number. A nanosecond clock has more, and always as many.
const maxFree = 15

// A number is not free after a letter, or beside the punctuation of a date, a time, a code or a stand-in id.
const bindNext, bindLast = lowers + uppers + "-+:,_", "-:/" + string(standInLetter)

var bindsNext, bindsLast = byteSet(bindNext), byteSet(bindLast)

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

func isStandIn(c byte) bool { return c == standInDigit }

func isFree(shape []byte, start, end int) bool {
	return end-start <= maxFree && (start == 0 || !bindsNext[shape[start-1]]) && (end == len(shape) || !bindsLast[shape[end]])
}

// Skeleton writes the skeleton of a message over what room holds, and returns it.
func Skeleton(room, message []byte) []byte {
	slot := len(message) + Padding // for the skeleton, two for its shape and one for the message without its holes
	room = slices.Grow(room[:0], 4*slot)[:4*slot]
	if at := indexMark(message); at < len(message) {
		message = closeHoles(room[3*slot:], message, at)
	}
	return padded(room, drawSkeleton(room[:3*slot], message))
}

// drawSkeletonPortable is drawSkeleton in plain Go: the message's shape, with one digit for each free number.
func drawSkeletonPortable(out, message []byte) (size int) {
	shape := Shape(out[len(message)+Padding:], message)
	done := 0 // shape[:done] has become out[:size]
	for at := 0; at < len(shape); {
		digits := equal((*[windowSize]byte)(shape[at:at+windowSize]), standInDigit) & below(len(shape)-at)
		var next int
		if last := bits.Len64(^digits); last > 0 { // the next window takes a number that may cross the end
			digits, next = digits&upTo[last], at+last
		} else {
			digits, next = 0, span(shape, at, isStandIn)
		}
		starts, ends := digits&^(digits<<1)&(digits>>1), digits&^(digits>>1)&(digits<<1) // of those with several digits
		for ; starts != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			if start, end := at+bits.TrailingZeros64(starts), at+bits.TrailingZeros64(ends)+1; isFree(shape, start, end) {
				size, done = size+copyBlocks(out[size:], shape[done:start+1]), end
			}
		}
		at = next
	}
	return size + copyBlocks(out[size:], shape[done:])
}

// copyBlocks is copy in whole windows, which spares a branch on the length.
func copyBlocks(dst, src []byte) int {
	for at := 0; ; at += windowSize {
		block := *(*[windowSize]byte)(src[at : at+windowSize])
		if *(*[windowSize]byte)(dst[at:]) = block; len(src)-at <= windowSize {
			return len(src)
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

// A trial is what to put back in a skeleton.
type trial struct{ number, quoted, items string }

// trials have the extremes of length, each that a rule asks for exactly (that of a status, a year or a term), and a text of trouble.
var trials = [...]trial{
	{"444", "a", "a"},
	{"4", "disk is full", "disk, is, full"},
	{"44", "4", "4"},
	{"4444", "Ab", "Ab,4"},
	{strings.Repeat("4", maxFree), "a", "a"},
}

var trialRoom = sync.Pool{New: func() any { return new([2][2 * MaxTemplate]byte) }}

// FitsSkeleton reports whether all shapes that have this skeleton, and then tail, have this template.
// One value is enough to sway a rule, or else the sum of their lengths, so each trial changes all of them at once.
func FitsSkeleton(skeleton, tail, template []byte) bool {
	places := placesIn(make([]int, 0, 16), skeleton)
	if len(places) == 0 {
		return true
	}
	room := trialRoom.Get().(*[2][2 * MaxTemplate]byte)
	defer trialRoom.Put(room)
	shape, out := room[0][:0], room[1][:0]
	for i := range trials {
		shape = append(trials[i].fill(shape[:0], skeleton, places), tail...)
		m := masker{in: shape, out: out, trial: true}
		if m.run(); !bytes.Equal(m.out, template) {
			return false
		}
	}
	return true
}

// placesIn appends where a skeleton has a free number, or what may be a hole.
func placesIn(places []int, skeleton []byte) []int {
	for i := 0; i < len(skeleton); i++ {
		if skeleton[i] == standInDigit {
			end := span(skeleton, i, isStandIn)
			if isFree(skeleton, i, end) {
				places = append(places, i)
			}
			i = end - 1
		} else if isClosedHole(skeleton, i) {
			places = append(places, i)
		}
	}
	return places
}

// fill appends the skeleton with t's values in its places.
func (t *trial) fill(dst, skeleton []byte, places []int) []byte {
	done := 0
	for _, at := range places {
		value := t.number
		if skeleton[at] == holeLetter {
			if value = t.quoted; skeleton[at-1] == '[' {
				value = t.items
			}
		}
		dst, done = append(append(dst, skeleton[done:at]...), value...), at+1
	}
	return append(dst, skeleton[done:]...)
}
