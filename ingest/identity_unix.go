//go:build unix

package ingest

import (
	"io/fs"
	"syscall"
)

// identity returns a map key that is equal for two paths to one file.
func identity(path string, info fs.FileInfo) any {
	if s, ok := info.Sys().(*syscall.Stat_t); ok && s.Ino != 0 {
		return [2]any{s.Dev, s.Ino}
	}
	return path
}
