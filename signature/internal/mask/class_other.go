//go:build !amd64 || purego

package mask

// classify sorts the bytes of a window into classes.
func classify(window *[windowSize]byte, b *bitmaps) { classifyPortable(window, b) }
