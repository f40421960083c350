//go:build !amd64

package layout

var useVectors, useWideVectors bool

func runAVX2(*node, *byte, *span, *cursor) int { panic("no vector kernel for this architecture") }

func unescapeAVX512(_, _ []byte, _ *[128]byte) (read, written int) {
	panic("no vector kernel for this architecture")
}
