//go:build !purego

package mask

import "golang.org/x/sys/cpu"

// nibbles is members in the form that a byte shuffle can look up: for each
// class and low nibble, one bit for each high nibble. A row is there twice,
// once for each half of a vector.
var nibbles = func() (table [classCount][32]byte) {
	for class, set := range members {
		for _, c := range []byte(set) {
			table[class][c&15] |= 1 << (c >> 4)
			table[class][c&15+16] |= 1 << (c >> 4)
		}
	}
	return table
}()

//go:noescape
func classifyAVX2(window *[windowSize]byte, table *[classCount][32]byte, b *bitmaps)

// classify sorts the bytes of a window into classes.
func classify(window *[windowSize]byte, b *bitmaps) {
	if cpu.X86.HasAVX2 {
		classifyAVX2(window, &nibbles, b)
		return
	}
	classifyPortable(window, &classes, b)
}

var hasShapeVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

//go:noescape
func drawShapeAVX2(shape *[ShapeRoom]byte, message []byte)

func drawShape(shape *[ShapeRoom]byte, message []byte) {
	if hasShapeVectors {
		drawShapeAVX2(shape, message)
		return
	}
	drawShapePortable(shape, message)
}

// standInDigits returns which bytes of a window are standInDigit. It needs only SSE2.
//
//go:noescape
func standInDigits(window *[windowSize]byte) uint64
