//go:build !linux

package pipe

import "io"

// Widen does nothing: only Linux lets a reader enlarge a pipe.
func Widen(io.Reader) {}
