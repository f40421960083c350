// Package files is the source for paths: files, folders, pipes and standard input.
package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/internal/pipe"
	"github.com/logtriage/logtriage/ingest/source"
)

// Stdin is the path, and the stream's name, of standard input.
const Stdin = "-"

// Nobody may ever write to a pipe that lies about in a directory.
var errIrregular = errors.New("not a regular file, skipped: name it as an input to read it")

// Options says how to list and open paths.
type Options struct {
	Stdin io.Reader // what the path "-" reads; nil is os.Stdin
	// Allow, if set, is asked about every file and directory before it is touched.
	Allow func(path string) error
}

// Stat is os.Stat, for a path that is allowed.
func (o *Options) Stat(path string) (fs.FileInfo, error) {
	if o.Allow != nil {
		if err := o.Allow(path); err != nil {
			return nil, err
		}
	}
	return os.Stat(path)
}

// A Set is the files that some paths named when they were listed.
type Set struct {
	Files  []*File
	Failed []source.Stream // the paths that cannot be read

	opts *Options
	seen map[any]*File // by Identity; nil for a directory
}

// List finds the files that paths name. A directory stands for all files below it,
// in order of name, and a path may go on into an archive. A file named twice is listed once.
func List(paths []string, opts Options) *Set {
	if opts.Stdin == nil {
		opts.Stdin = os.Stdin
	}
	s := &Set{opts: &opts, seen: map[any]*File{}}
	for _, path := range paths {
		if path != Stdin {
			s.add(path, true)
		} else if s.seen[nil] == nil {
			s.addFile(&File{Name: Stdin})
		}
	}
	return s
}

// add lists path, which the user named or a directory holds.
func (s *Set) add(path string, named bool) {
	info, err := s.opts.Stat(path)
	switch {
	case err != nil && named && s.addMember(path):
	case err != nil:
		s.Failed = append(s.Failed, source.Failed(path, err))
	case info.IsDir():
		s.addDirectory(path, info)
	case !named && !info.Mode().IsRegular():
		s.Failed = append(s.Failed, source.Failed(path, errIrregular))
	case named || !source.Clutter(path):
		s.addFile(&File{Name: path, Info: info, ID: Identity(path, info)})
	}
}

func (s *Set) addDirectory(path string, info fs.FileInfo) {
	id := Identity(path, info)
	if _, seen := s.seen[id]; seen {
		return
	}
	s.seen[id] = nil
	entries, err := os.ReadDir(path)
	if err != nil {
		s.Failed = append(s.Failed, source.Failed(path, err))
	}
	for _, entry := range entries {
		s.add(Within(path, entry.Name()), false)
	}
}

// addMember lists a path such as logs.tar.gz/api/app.log, and reports whether it leads through a file.
func (s *Set) addMember(path string) bool {
	for i := len(path) - 1; i > 0; i-- {
		if !os.IsPathSeparator(path[i]) {
			continue
		}
		if info, err := s.opts.Stat(path[:i]); err == nil && info.Mode().IsRegular() {
			f := &File{Name: path[:i], Info: info, ID: Identity(path[:i], info)}
			if member := filepath.ToSlash(filepath.Clean(path[i+1:])); member != "." {
				f.members.Only = []string{strings.TrimPrefix(member, "/")}
			}
			s.addFile(f)
			return true
		}
	}
	return false
}

func (s *Set) addFile(f *File) {
	switch first := s.seen[f.ID]; {
	case first == nil:
		f.opts, s.seen[f.ID], s.Files = s.opts, f, append(s.Files, f)
	case len(first.members.Only) == 0 || len(f.members.Only) == 0:
		first.members.Only = nil
	default:
		first.members.Only = append(first.members.Only, f.members.Only...)
	}
}

// Within joins a directory and a name. Unlike filepath.Join it leaves ".." alone, which may follow a link.
func Within(dir, name string) string {
	switch {
	case dir == "" || dir == "." && name != Stdin:
		return name
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}

// Without drops what other has too, under any name, and returns the names of that.
func (s *Set) Without(other *Set) (dropped []string) {
	s.Files = slices.DeleteFunc(s.Files, func(f *File) bool {
		theirs := other.seen[f.ID]
		if theirs == nil || f.Info == nil {
			return false
		}
		if len(theirs.members.Only) == 0 {
			dropped = append(dropped, f.Name)
			return true
		}
		whole := len(f.members.Only) == 0
		for _, member := range theirs.members.Only {
			if _, ours := f.members.Within(member); ours {
				dropped = append(dropped, f.Name+"/"+member)
			}
		}
		f.members.Except = theirs.members.Only
		f.members.Only = slices.DeleteFunc(f.members.Only, func(member string) bool {
			_, left := source.Selection{Except: f.members.Except}.Within(member)
			return !left
		})
		return !whole && len(f.members.Only) == 0
	})
	return dropped
}

// Streams implements source.Source.
func (s *Set) Streams(context.Context) []source.Stream {
	streams := slices.Clone(s.Failed)
	for _, f := range s.Files {
		streams = append(streams, f.Stream())
	}
	return streams
}

// Stream returns the file as a stream. Every read of a regular file sees the
// bytes that the first one saw, even if the file has grown or been renamed since.
func (f *File) Stream() source.Stream {
	if !f.Regular() {
		return source.Stream{Name: f.Name, Size: -1, Open: f.openPipe}
	}
	s := source.Stream{Name: f.Name, Size: f.Info.Size(), Open: f.open, Repeatable: true, Members: f.members}
	if source.FromDocker(f.Name) {
		dir, _ := filepath.Split(f.Name)
		path := Within(dir, source.DockerConfig)
		if info, err := f.opts.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ := os.ReadFile(path) // without it, the container is known by its id
			name := source.DockerName(bytes.NewReader(data))
			s.Service, s.Instance = name.Service, name.Instance
		}
	}
	return s
}

func (f *File) openPipe(ctx context.Context) (io.ReadCloser, error) {
	return pipe.Read(ctx, func() (io.ReadCloser, error) {
		if f.Info == nil {
			pipe.Widen(f.opts.Stdin)
			return io.NopCloser(f.opts.Stdin), nil
		}
		r, err := os.Open(f.Name)
		if err == nil {
			pipe.Widen(r)
		}
		return r, err
	}), nil
}
