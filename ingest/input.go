package ingest

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/files"
	"github.com/logtriage/logtriage/ingest/source/tail"
)

// Stdin is the path, and the file name in results, of standard input.
const Stdin = files.Stdin

// OpenOptions says how to open inputs. The zero value holds the defaults.
type OpenOptions struct {
	Stdin  io.Reader // what the path "-" reads; nil is os.Stdin
	Reread bool      // spool pipes and stores to a private temporary file, so that they can be read again

	// Allow, if set, is asked about every file and directory before it is
	// touched. Its error becomes a Problem.
	Allow func(path string) error

	Stores []source.Source // read after the paths
}

// An Input is a set of streams that can be read, one read at a time.
type Input struct {
	files     *files.Set
	sources   []source.Source
	followers []source.Follower
	reread    bool
	warn      func(Problem)

	surveyed bool
	logs     []*log
	spools   spools
}

// FileInfo describes one of an Input's files as it was when the Input was opened.
type FileInfo struct {
	Name string
	Info fs.FileInfo // nil for standard input
}

// Open lists the files that paths name. A directory or an archive stands for all
// files in it, and a file named twice is read once. A path that cannot be read
// becomes a Problem of each Read. No file stays open between reads.
func Open(paths []string, opts OpenOptions) *Input {
	set := files.List(paths, files.Options{Stdin: opts.Stdin, Allow: opts.Allow})
	return &Input{files: set, sources: append([]source.Source{set}, opts.Stores...), reread: opts.Reread}
}

// FollowOptions says how to follow inputs.
type FollowOptions struct {
	OpenOptions // Reread has no effect. Stores that are a source.Follower are followed.

	Since time.Time     // a file last written before this is read only if it changes
	Warn  func(Problem) // is told at once, one call at a time, of a log that cannot be followed
}

// Follow returns an Input for one Read, which reads what paths hold and then what
// is written to them, until its context ends or only ended pipes are left.
func Follow(paths []string, opts FollowOptions) *Input {
	in := &Input{files: &files.Set{}, warn: opts.Warn}
	in.followers = []source.Follower{&tail.Follower{Paths: paths, Since: opts.Since, Options: files.Options{Stdin: opts.Stdin, Allow: opts.Allow}}}
	for _, store := range opts.Stores {
		if follower, ok := store.(source.Follower); ok {
			in.followers = append(in.followers, follower)
		} else {
			in.sources = append(in.sources, store)
		}
	}
	return in
}

// Files lists the files and pipes that the paths named. An archive is one file.
func (in *Input) Files() []FileInfo {
	infos := make([]FileInfo, len(in.files.Files))
	for i, f := range in.files.Files {
		infos[i] = FileInfo{f.Name, f.Info}
	}
	return infos
}

// Without drops the files that other has too, under any name, and returns their
// names. It must come before anything is read.
func (in *Input) Without(other *Input) (dropped []string) { return in.files.Without(other.files) }

// Close removes the spools.
func (in *Input) Close() error { return in.spools.close() }

// problem words err without repeating the file's name.
func problem(name string, err error) Problem {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // the first says most
		return problem(name, joined.Unwrap()[0])
	}
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // an error that wraps one has words of its own
		err = pathErr.Err
	}
	hinted, _ := errors.AsType[source.Hinted](err)
	return Problem{name, err.Error(), hinted.Hint}
}
