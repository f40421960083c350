//go:build !amd64 || purego

package mask

// classify sorts the bytes of a window into classes.
func classify(window *[windowSize]byte, b *bitmaps) { classifyPortable(window, &classes, b) }

func drawShape(shape *[ShapeRoom]byte, message []byte) { drawShapePortable(shape, message) }

func standInDigits(window *[windowSize]byte) uint64 { return standInDigitsPortable(window) }
