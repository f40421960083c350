package layout

import "golang.org/x/sys/cpu"

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// runAVX2 is runWords a vector at a time. It reads up to Padding bytes past the first newline.
//
//go:noescape
func runAVX2(nodes *node, text *byte, spans *span, c *cursor) int

var useWideVectors = useVectors && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2

// unescapeAVX512 decodes raw up to the first vector with an escape that is not in the table. It writes up to Padding bytes more.
//
//go:noescape
func unescapeAVX512(out, raw []byte, escapes *[128]byte) (read, written int)
