package layout

import (
	"unsafe"

	"github.com/bytedance/sonic/unquote"
)

// Unescape decodes the inside of a JSON string. A string with a bad escape stays as it is written.
// A newline follows any other, so that a Reader can take it.
func (a *Arena) Unescape(raw []byte) []byte {
	out := a.Alloc(len(raw) + 1)
	read, written := 0, 0
	if useVectors {
		read, written = unescapeVectors(out, raw)
	}
	if rest := raw[read:]; len(rest) > 0 {
		if a.free = out[written:written]; unquote.IntoBytes(unsafe.String(&rest[0], len(rest)), &a.free) != 0 {
			return raw
		}
		written += len(a.free)
	}
	return append(out[:written], '\n')[:written]
}
