// Package tail follows files, folders and pipes, and loses or repeats no line when
// they are rotated. It knows a file by its identity while that lasts, and by its
// content once it has been copied or compressed.
package tail

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/logtriage/logtriage/ingest/origin"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/files"
)

const (
	// pollEvery leaves the reader time to see a line within a second.
	pollEvery = 250 * time.Millisecond
	// linger is how long a file that has lost its name is kept open for a writer that has not noticed.
	linger = time.Minute
	// remembered is how many of a log's files that have ended can still be recognised in a copy.
	remembered = 100
)

// A Follower follows what some paths name, now or later.
type Follower struct {
	Paths []string
	Since time.Time // a file last written before this is read only if it changes
	files.Options

	seen   map[any]sight // by identity, the files as they were when last judged
	open   map[any]*log
	logs   map[string][]*log // by origin.Log, in the order found
	names  map[string]string // by origin.Log, the log's own name: the shortest seen
	keys   map[string]string // origin.Log of the paths last listed
	failed map[string]bool
}

// A sight is a file's state, which tells whether it has changed.
type sight struct {
	size, modified int64
}

func sightOf(info fs.FileInfo) sight { return sight{info.Size(), info.ModTime().UnixNano()} }

// Follow implements source.Follower.
func (f *Follower) Follow(ctx context.Context, found func(...source.Stream)) {
	f.seen, f.open, f.logs, f.failed = map[any]sight{}, map[any]*log{}, map[string][]*log{}, map[string]bool{}
	f.names = map[string]string{}
	set := files.List(f.Paths, f.Options)
	var streams []source.Stream
	for _, file := range set.Files {
		if !file.Regular() {
			streams = append(streams, file.Stream())
			f.Paths = slices.DeleteFunc(slices.Clone(f.Paths), func(path string) bool { return path == file.Name })
		}
	}
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for first := true; ; first, streams = false, nil {
		if streams = append(streams, f.poll(ctx, first)...); len(streams) > 0 {
			found(streams...)
		}
		if len(f.Paths) == 0 {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// poll wakes the logs whose files have changed, and returns the new ones.
func (f *Follower) poll(ctx context.Context, first bool) (streams []source.Stream) {
	named, rotations := f.list()
	for _, s := range named.Failed {
		// A named file is missing for a moment in each rotation.
		if !f.failed[s.Name] && (first || !gone(s.Name)) {
			f.failed[s.Name], streams = true, append(streams, s)
		}
	}
	all := slices.DeleteFunc(slices.Concat(named.Files, rotations), func(file *files.File) bool { return !file.Regular() })
	f.tend(ctx, all)

	var changed []*files.File
	seen := make(map[any]sight, len(all))
	for _, file := range all {
		_, twice := seen[file.ID]
		seen[file.ID] = sightOf(file.Info)
		if !twice && f.open[file.ID] == nil && f.seen[file.ID] != seen[file.ID] && !file.Info.ModTime().Before(f.Since) {
			changed = append(changed, file)
		}
	}
	f.seen = seen
	// A log's own name is the shortest, and its file must be known before any copy is judged.
	slices.SortStableFunc(changed, func(a, b *files.File) int { return len(a.Name) - len(b.Name) })
	for _, file := range changed {
		if s, ok := f.admit(ctx, file, first, first && slices.Contains(rotations, file)); ok {
			streams = append(streams, s)
		}
	}
	return streams
}

func gone(path string) bool {
	_, err := os.Stat(path)
	return os.IsNotExist(err)
}

// list returns the files that the paths name, and the rotations beside those that name a file.
func (f *Follower) list() (named *files.Set, rotations []*files.File) {
	named, keys := files.List(f.Paths, f.Options), map[string]string{}
	key := func(path string) string {
		if keys[path] = cmp.Or(keys[path], f.keys[path]); keys[path] == "" {
			keys[path] = origin.Log(path)
		}
		return keys[path]
	}
	listed, wanted, dirs := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, file := range named.Files {
		listed[file.Name] = true
	}
	for _, path := range f.Paths {
		if dir, _ := filepath.Split(path); listed[path] || gone(path) {
			wanted[key(path)], dirs[dir] = true, true
		}
	}
	var beside []string
	for dir := range dirs {
		entries, _ := os.ReadDir(dir + ".") // as many as can be listed
		for _, entry := range entries {
			if path := dir + entry.Name(); entry.Type().IsRegular() && !listed[path] && wanted[key(path)] {
				beside = append(beside, path)
			}
		}
	}
	f.keys = keys
	return named, files.List(beside, f.Options).Files
}

// tend wakes the open logs, and lets go of those that have ended or were truncated.
func (f *Follower) tend(ctx context.Context, all []*files.File) {
	listed := make(map[any]*files.File, len(all))
	for _, file := range all {
		listed[file.ID] = file
	}
	for id, l := range f.open {
		file := listed[id]
		switch truncated, ended := l.state(); {
		case truncated:
			l.rest <- f.copyOf(ctx, l)
			delete(f.open, id)
			delete(f.seen, id)
		case ended:
			delete(f.open, id)
		case file == nil || sightOf(file.Info) != f.seen[id]:
			l.wake(file == nil)
		}
	}
}

// copyOf returns the part of a truncated log that was not read, from a copy made before the truncation.
func (f *Follower) copyOf(ctx context.Context, l *log) *content {
	named, rotations := f.list() // afresh, as the copy may be newer than the last list
	for _, file := range slices.Concat(named.Files, rotations) {
		if !file.Regular() || f.open[file.ID] != nil || origin.Log(file.Name) != l.key {
			continue
		}
		if c, err := openContent(ctx, file.Name); err == nil {
			if copied, reached := l.match(c); copied && reached {
				return c
			}
			c.close()
		}
	}
	return nil
}

// admit starts on a file that is new or has changed, unless it is a copy of a known one.
// One that is only to be known is remembered, so that it is not read once it is compressed.
func (f *Follower) admit(ctx context.Context, file *files.File, first, onlyKnown bool) (s source.Stream, ok bool) {
	c, err := openContent(ctx, file.Name)
	if err == nil && !c.is(file.Info) || os.IsNotExist(err) {
		c.close()
		delete(f.seen, file.ID) // it has been renamed since it was listed
		return s, false
	} else if err != nil {
		ok, f.failed[file.Name] = !f.failed[file.Name] && !onlyKnown, true
		return source.Failed(file.Name, err), ok
	}
	key := origin.Log(file.Name)
	// What a writer has just begun under the log's own name is no copy, whatever banner it starts with.
	if name := f.names[key]; name == "" || len(file.Name) < len(name) {
		f.names[key] = file.Name
	}
	own := f.names[key] == file.Name && !c.compressed && !onlyKnown
	switch {
	case len(c.head) == 0, !own && f.isCopy(ctx, key, file.Name, c.head), !first && c.compressed && !isWhole(ctx, file.Name):
		c.close() // it is judged again when it changes
		return s, false
	case onlyKnown || c.compressed:
		f.remember(&log{key: key, head: c.head, ended: true})
		c.close()
		s = file.Stream()
		s.Repeatable = false
		return s, !onlyKnown
	}
	_ = c.text.Close() // cannot fail
	return f.start(file, c.disk, key), true
}

func (f *Follower) isCopy(ctx context.Context, key, path string, head []byte) bool {
	return slices.ContainsFunc(f.logs[key], func(l *log) bool {
		if !l.startsAs(head) {
			return false
		}
		c, err := openContent(ctx, path)
		if err != nil {
			return true // it is gone
		}
		defer c.close()
		copied, _ := l.match(c)
		return copied
	})
}

func (f *Follower) start(file *files.File, disk *os.File, key string) source.Stream {
	l := &log{key: key, disk: disk, changed: make(chan struct{}, 1), rest: make(chan *content, 1)}
	f.open[file.ID] = l
	f.remember(l)
	s := file.Stream() // for its labels
	s.Open, s.Size, s.Repeatable = l.open, -1, false
	return s
}

func (f *Follower) remember(l *log) {
	logs := f.logs[l.key]
	f.logs[l.key] = append(logs[max(len(logs)+1-remembered, 0):], l)
}
