//go:build unix

package files

import (
	"io/fs"
	"syscall"
)

// Identity returns a map key that is equal for two paths to one file.
func Identity(path string, info fs.FileInfo) any {
	if s, ok := info.Sys().(*syscall.Stat_t); ok && s.Ino != 0 {
		return [2]any{s.Dev, s.Ino}
	}
	return path
}
