//go:build !amd64 || purego

package mask

// classify sorts the bytes of a window into classes.
func (c *classifier) classify(window *[windowSize]byte, b *bitmaps) {
	classifyPortable(window, &c.table, b)
}

func drawShape(shape, message []byte) { drawShapePortable(shape, message) }

func drawSkeleton(out, message []byte) (size int) { return drawSkeletonPortable(out, message) }

func indexMark(text []byte) int { return indexMarkPortable(text) }

func equal(window *[windowSize]byte, c byte) uint64 { return equalPortable(window, c) }
