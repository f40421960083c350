//go:build !amd64

package layout

var useVectors bool

func runAVX2(*node, *byte, *span, *cursor) int { panic("no vector kernel for this architecture") }

func unescapeVectors(_, _ []byte) (read, written int) {
	panic("no vector kernel for this architecture")
}
