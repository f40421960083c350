//go:build !unix

package files

import (
	"io/fs"
	"path/filepath"
)

// Identity returns a map key that is equal for two paths to one file.
func Identity(path string, _ fs.FileInfo) any {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}
