// Package outfile writes the files that logtriage makes from logs. One replaces
// only an earlier file of its own kind, whole or not at all, and only its owner can read it.
package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// startBytes of a file are enough to tell its kind.
const startBytes = 4 << 10

// ErrOtherKind is wrapped by the error for a file that must not be replaced.
var ErrOtherKind = errors.New("refusing to replace it")

// A Kind is a kind of output.
type Kind struct {
	Name string                  // as in "a snapshot"
	Is   func(start []byte) bool // tells one by its first 4 KiB
}

// Check reports why Write would refuse path. Call it before the work that makes the output.
// An empty file, as from mktemp, may be replaced. A pipe or a terminal is written to.
func (k Kind) Check(path string) error {
	target, err := k.target(path)
	if err != nil || target == "" {
		return err
	}
	temp, err := createBeside(target)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// Write leaves at path either all that write wrote or what was there before.
func (k Kind) Write(path string, write func(io.Writer) error) error {
	target, err := k.target(path)
	if err != nil {
		return err
	}
	if target == "" {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return bare(err)
		}
		return cmp.Or(write(f), f.Close())
	}
	temp, err := createBeside(target)
	if err != nil {
		return err
	}
	if err = cmp.Or(write(temp), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
	}
	return bare(err)
}

// target returns the file to replace or create, with links followed. It is ""
// for a pipe or a terminal, which a rename would destroy.
func (k Kind) target(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", bare(err)
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0:
		return "", nil
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("it is not a file: %w", ErrOtherKind)
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0) // a rename would ignore that the file is read-only
	if err != nil {
		return "", bare(err)
	}
	start, err := io.ReadAll(io.LimitReader(f, startBytes))
	if err = cmp.Or(err, f.Close()); err != nil {
		return "", bare(err)
	}
	if len(start) > 0 && !k.Is(start) {
		return "", fmt.Errorf("it exists and is not %s: %w", k.Name, ErrOtherKind)
	}
	return filepath.EvalSymlinks(path)
}

// createBeside creates a file, with mode 0600, that can be renamed to path.
func createBeside(path string) (*os.File, error) {
	dir, _ := filepath.Split(path) // not cleaned: ".." may follow a link
	temp, err := os.CreateTemp(cmp.Or(dir, "."), ".logtriage-")
	return temp, bare(err)
}

// bare takes the name off an error: the caller names the output, and a temporary name would only puzzle.
func bare(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
