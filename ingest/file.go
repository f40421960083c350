package ingest

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/logtriage/logtriage/ingest/internal/pipe"
)

// markSize is enough of a file's start to tell it from what is written there after a truncation.
const markSize = 1 << 10

var (
	errTruncated = errors.New("the file was truncated while it was being read")
	errReplaced  = errors.New("the file was replaced after it was first read")
)

// A file is one input, and what its first read saw of it.
type file struct {
	FileInfo
	opts *OpenOptions

	log               *SourceRead
	service, instance []byte

	seen  bool
	first os.FileInfo // of the file that the first read opened
	size  int64       // that the first read covered; negative until a file of unknown size has been read
	mark  uint32
	spool spool
}

// An opened file is the raw bytes of one read.
type opened struct {
	io.Reader
	disk *os.File // nil unless size bytes of it can be mapped
	size int64
	// close ends a read that consumed so many bytes, and reports whether the file changed under it.
	close func(consumed int64) error
}

func (f *file) regular() bool { return f.Info != nil && f.Info.Mode().IsRegular() }

// open starts a read, which ends with ctx.
func (f *file) open(ctx context.Context) (opened, error) {
	if f.regular() {
		return f.openRegular(ctx)
	}
	if f.seen {
		disk, size, err := f.spool.contents()
		return opened{section(ctx, disk, size), disk, size, func(int64) error { return nil }}, err
	}
	f.seen = true
	ctx, cancel := context.WithCancel(ctx)
	r := pipe.Read(ctx, f.openPipe)
	if f.opts.Reread {
		r = f.spool.record(r)
	}
	return opened{Reader: r, close: func(int64) error { cancel(); return nil }}, nil
}

func (f *file) openPipe() (io.ReadCloser, error) {
	if f.Info == nil {
		pipe.Widen(f.opts.Stdin)
		return io.NopCloser(f.opts.Stdin), nil
	}
	r, err := os.Open(f.Name)
	if err == nil {
		pipe.Widen(r)
	}
	return r, err
}

func (f *file) openRegular(ctx context.Context) (opened, error) {
	disk, info, err := f.find()
	if err != nil {
		return opened{}, err
	}
	if !f.seen {
		f.seen, f.first, f.size = true, info, info.Size()
		f.mark = f.markOf(disk)
		if f.size == 0 {
			f.size = -1 // files such as those in /proc claim to be empty
		}
	} else if err := f.checkIntact(disk); err != nil {
		return opened{}, errors.Join(err, disk.Close())
	}
	finish := func(consumed int64) error {
		if f.size < 0 {
			f.size = consumed
		}
		return errors.Join(f.checkIntact(disk), disk.Close())
	}
	if f.size < 0 {
		return opened{Reader: section(ctx, disk, math.MaxInt64), close: finish}, nil
	}
	return opened{section(ctx, disk, f.size), disk, f.size, finish}, nil
}

// find opens the file that was listed, under its new name if it has been rotated since.
func (f *file) find() (*os.File, os.FileInfo, error) {
	want := f.Info
	if f.seen {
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
	if err == nil && f.seen && !os.SameFile(info, want) {
		err = errReplaced
	}
	if err != nil {
		return nil, nil, errors.Join(err, disk.Close())
	}
	return disk, info, nil
}

// renamed returns the path of want in the file's directory, or failing that the file's own.
func (f *file) renamed(want os.FileInfo) string {
	dir, _ := filepath.Split(f.Name)
	entries, _ := os.ReadDir(dir + ".") // as many as can be listed
	for _, entry := range entries {
		path := within(dir, entry.Name())
		if info, err := f.opts.stat(path); err == nil && os.SameFile(info, want) {
			return path
		}
	}
	return f.Name
}

// checkIntact reports whether the bytes first seen are gone. A file may grow.
func (f *file) checkIntact(disk *os.File) error {
	info, err := disk.Stat()
	if err != nil {
		return err
	}
	if info.Size() < f.first.Size() || f.markOf(disk) != f.mark {
		return errTruncated
	}
	return nil
}

func (f *file) markOf(disk *os.File) uint32 {
	var start [markSize]byte
	n, _ := disk.ReadAt(start[:min(f.first.Size(), markSize)], 0) // a short read gives another mark
	return crc32.ChecksumIEEE(start[:n])
}

// section returns a reader of the first size bytes of disk that ends with ctx.
func section(ctx context.Context, disk *os.File, size int64) io.Reader {
	return cancellable{ctx, io.NewSectionReader(disk, 0, size)}
}

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
