//go:build !amd64

package layout

var useVectors = false

func runAVX2(*node, *byte, *span, *cursor) int { panic("no vector kernel for this architecture") }
