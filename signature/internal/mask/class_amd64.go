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
func drawShapeAVX2(shape *[ShapeRoom]byte, message []byte)

func drawShape(shape *[ShapeRoom]byte, message []byte) {
	if hasShapeVectors {
		drawShapeAVX2(shape, message)
		return
	}
	drawShapePortable(shape, message)
}

// equal returns which bytes of a window are c. It needs only SSE2.
//
//go:noescape
func equal(window *[windowSize]byte, c byte) uint64
