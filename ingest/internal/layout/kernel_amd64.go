package layout

import "golang.org/x/sys/cpu"

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// runAVX2 is runWords a vector at a time. It reads up to Padding bytes past the first newline.
//
//go:noescape
func runAVX2(nodes *node, text *byte, spans *span, c *cursor) int
