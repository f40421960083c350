package layout

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// runAVX2 is runWords a vector at a time. It reads up to Padding bytes past the first newline.
//
//go:noescape
func runAVX2(nodes *node, text *byte, spans *span, c *cursor) int

// unescapeVectors decodes raw up to the first vector with an escape that is rare or bad. It writes up to Padding bytes more.
func unescapeVectors(out, raw []byte) (read, written int) { return unescapeAVX2(out, raw, &unescaping) }

//go:noescape
func unescapeAVX2(out, raw []byte, tables *unescapeTables) (read, written int)

type unescapeTables struct {
	pack              [256][8]byte // the places of each byte's bits
	written, meant    [16]byte     // the common escapes, by the exclusive or of their nibbles
	byteOfBit         [32]byte
	bit               [8]byte
	backslash, nibble byte
}

var unescaping = func() unescapeTables {
	t := unescapeTables{backslash: '\\', nibble: 0x0f, bit: [...]byte{1, 2, 4, 8, 16, 32, 64, 128}}
	for written, meant := range map[byte]byte{'"': '"', '\\': '\\', '/': '/', 'n': '\n', 'r': '\r', 't': '\t'} {
		at := (written ^ written>>4) & t.nibble
		t.written[at], t.meant[at] = written, meant
	}
	for i := range t.byteOfBit {
		t.byteOfBit[i] = byte(i / 8)
	}
	for set := range t.pack {
		for i, rest := 0, uint(set); rest != 0; i, rest = i+1, rest&(rest-1) {
			t.pack[set][i] = byte(bits.TrailingZeros(rest))
		}
	}
	return t
}()
