//go:build !purego

package mask

import "golang.org/x/sys/cpu"

//go:noescape
func classifyAVX2(window *[windowSize]byte, table *[classCount][32]byte, b *bitmaps)

// classify sorts the bytes of a window into classes.
func (c *classifier) classify(window *[windowSize]byte, b *bitmaps) {
	if cpu.X86.HasAVX2 {
		classifyAVX2(window, &c.nibbles, b)
		return
	}
	classifyPortable(window, &c.table, b)
}

var hasShapeVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

//go:noescape
func drawShapeAVX2(shape, message []byte)

func drawShape(shape, message []byte) {
	if hasShapeVectors {
		drawShapeAVX2(shape, message)
		return
	}
	drawShapePortable(shape, message)
}

var hasSkeletonVectors = hasShapeVectors && cpu.X86.HasPOPCNT && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2

// skeletonClasses is in the order that the kernel below knows.
var skeletonClasses = classTable([classCount]string{string(standInDigit), bindNext + string(standInDigit), bindLast})

//go:noescape
func drawSkeletonAVX512(out, message []byte, words, binds *[256]uint8) (size int)

func drawSkeleton(out, message []byte) (size int) {
	if hasSkeletonVectors {
		return drawSkeletonAVX512(out, message, &wordClasses, &skeletonClasses)
	}
	return drawSkeletonPortable(out, message)
}

//go:noescape
func indexMarkAVX2(text []byte) int

func indexMark(text []byte) int {
	if hasShapeVectors {
		return indexMarkAVX2(text)
	}
	return indexMarkPortable(text)
}

// equal returns which bytes of a window are c. It needs only SSE2.
//
//go:noescape
func equal(window *[windowSize]byte, c byte) uint64
