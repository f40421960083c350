package ingest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Stdin is the path, and the file name in results, of standard input.
const Stdin = "-"

// OpenOptions says how to open inputs. The zero value holds the defaults.
type OpenOptions struct {
	Stdin  io.Reader // what the path "-" reads; nil is os.Stdin
	Reread bool      // spool pipes to a private temporary file, so that they can be read again

	// Allow, if set, is asked about every file and directory before it is
	// touched. Its error becomes a Problem.
	Allow func(path string) error
}

// An Input is a list of files and pipes that can be read, one read at a time.
type Input struct {
	opts     OpenOptions
	files    []*file
	problems []Problem
	surveyed bool
}

// FileInfo describes one of an Input's files as it was when the Input was opened.
type FileInfo struct {
	Name string
	Info fs.FileInfo // nil for standard input
}

// Open lists the files that paths name. A directory stands for all files below
// it, in order of name, and a file named twice is read once. A path that cannot
// be read becomes a Problem of each Read. No file stays open between reads.
func Open(paths []string, opts OpenOptions) *Input {
	if opts.Stdin == nil {
		opts.Stdin = os.Stdin
	}
	in := &Input{opts: opts}
	seen := map[any]bool{}
	for _, path := range paths {
		if path != Stdin {
			in.add(path, true, seen)
		} else if !seen[nil] {
			seen[nil] = true
			in.files = append(in.files, &file{FileInfo: FileInfo{Name: Stdin}, opts: &in.opts})
		}
	}
	return in
}

// add lists path, which the user named or a directory holds.
func (in *Input) add(path string, named bool, seen map[any]bool) {
	info, err := in.opts.stat(path)
	if err != nil {
		in.problems = append(in.problems, problem(path, err))
		return
	}
	if !named && !info.IsDir() && !info.Mode().IsRegular() {
		// Nobody may ever write to a pipe that lies about in a directory.
		in.problems = append(in.problems, Problem{path, "not a regular file, skipped: name it as an input to read it"})
		return
	}
	id := identity(path, info)
	if seen[id] {
		return
	}
	seen[id] = true
	if !info.IsDir() {
		in.files = append(in.files, &file{FileInfo: FileInfo{path, info}, opts: &in.opts})
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		in.problems = append(in.problems, problem(path, err))
	}
	for _, entry := range entries {
		in.add(within(path, entry.Name()), false, seen)
	}
}

// within joins a directory and a name. Unlike filepath.Join it leaves ".." alone, which may follow a link.
func within(dir, name string) string {
	switch {
	case dir == "" || dir == "." && name != Stdin:
		return name
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}

func (o *OpenOptions) stat(path string) (fs.FileInfo, error) {
	if o.Allow != nil {
		if err := o.Allow(path); err != nil {
			return nil, err
		}
	}
	return os.Stat(path)
}

// Files lists the files in the order in which they are read.
func (in *Input) Files() []FileInfo {
	infos := make([]FileInfo, len(in.files))
	for i, f := range in.files {
		infos[i] = f.FileInfo
	}
	return infos
}

// Close removes the spools.
func (in *Input) Close() error {
	var errs []error
	for _, f := range in.files {
		errs = append(errs, f.spool.close())
	}
	return errors.Join(errs...)
}

// size returns the bytes to be read, or -1 if there is a pipe among the files.
func (in *Input) size() (total int64) {
	for _, f := range in.files {
		if !f.regular() {
			return -1
		}
		total += f.Info.Size()
	}
	return total
}

// problem words err without repeating the file's name.
func problem(name string, err error) Problem {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // an error that wraps one has words of its own
		err = pathErr.Err
	}
	return Problem{name, err.Error()}
}
