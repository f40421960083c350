package files

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
)

const (
	// markSize is enough of a file's start and end to tell them from what is written there later.
	markSize = 1 << 10
	// An append sets a file's time before its size. It has set both after this long.
	appendTime = 20 * time.Millisecond
)

var (
	errTruncated   = errors.New("the file was truncated while it was being read")
	errOverwritten = errors.New("the file was overwritten while it was being read")
	errReplaced    = errors.New("the file was replaced after it was first read")
)

// A File is one input, and what its first read saw of it.
type File struct {
	Name string
	Info fs.FileInfo // as listed; nil for standard input
	ID   any         // its Identity

	opts    *Options
	members source.Selection

	first      fs.FileInfo // of the file that the first read opened
	size       int64       // that the first read covered; negative until a file of unknown size has been read
	start, end uint32      // checksums
}

// Regular reports whether f is a file on a disk, and no pipe.
func (f *File) Regular() bool { return f.Info != nil && f.Info.Mode().IsRegular() }

func (f *File) open(ctx context.Context) (io.ReadCloser, error) {
	disk, info, err := f.find()
	if err != nil {
		return nil, err
	}
	if f.first == nil {
		f.first, f.size = info, info.Size()
		f.start, f.end = f.marks(disk)
		if f.size == 0 {
			f.size = -1 // files such as those in /proc claim to be empty
		}
	} else if err := f.checkIntact(disk); err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	return source.Section(ctx, disk, f.size, func(read int64, ended bool) error {
		if f.size < 0 && ended {
			f.size = read
		}
		return errors.Join(f.checkIntact(disk), disk.Close())
	}), nil
}

// find opens the file that was listed, under its new name if it has been rotated since.
func (f *File) find() (*os.File, fs.FileInfo, error) {
	want := f.Info
	if f.first != nil {
		want = f.first
	}
	path := f.Name
	if now, err := os.Stat(path); err != nil || !os.SameFile(now, want) {
		path = f.renamed(want)
	}
	disk, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := disk.Stat()
	if err == nil && f.first != nil && !os.SameFile(info, want) {
		err = errReplaced
	}
	if err != nil {
		return nil, nil, errors.Join(err, disk.Close())
	}
	return disk, info, nil
}

// renamed returns the path of want in the file's directory, or failing that the file's own.
func (f *File) renamed(want fs.FileInfo) string {
	dir, _ := filepath.Split(f.Name)
	entries, _ := os.ReadDir(dir + ".") // as many as can be listed
	for _, entry := range entries {
		path := Within(dir, entry.Name())
		if info, err := f.opts.Stat(path); err == nil && os.SameFile(info, want) {
			return path
		}
	}
	return f.Name
}

// checkIntact reports whether the bytes first seen are gone. A file may grow.
func (f *File) checkIntact(disk *os.File) error {
	info, err := disk.Stat()
	if err == nil && f.writtenInPlace(info) {
		time.Sleep(appendTime)
		info, err = disk.Stat()
	}
	if err != nil {
		return err
	}
	switch start, end := f.marks(disk); {
	case f.writtenInPlace(info):
		return errOverwritten
	case info.Size() < f.first.Size() || start != f.start:
		return errTruncated
	case end != f.end:
		return errOverwritten
	}
	return nil
}

func (f *File) writtenInPlace(now fs.FileInfo) bool {
	return now.Size() > 0 && now.Size() == f.first.Size() && !now.ModTime().Equal(f.first.ModTime())
}

func (f *File) marks(disk *os.File) (start, end uint32) {
	size := min(f.first.Size(), markSize)
	mark := func(offset int64) uint32 {
		var text [markSize]byte
		n, _ := disk.ReadAt(text[:size], offset) // a short read gives another mark
		return crc32.ChecksumIEEE(text[:n])
	}
	return mark(0), mark(f.first.Size() - size)
}
