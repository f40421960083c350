package archive

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/source"
)

// selfDescribed are the zip methods whose data has a magic number of its own: bzip2, zstd and xz.
var selfDescribed = [...]uint16{12, 93, 95}

// encrypted is the flag of a member that needs a password.
const encrypted = 1

// A zipFile is open while any of its members is.
type zipFile struct {
	outer source.Stream

	mu    sync.Mutex
	users int
	disk  source.Disk
}

func (z *zipFile) acquire(ctx context.Context) (err error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.users == 0 {
		if z.disk, err = openDisk(ctx, z.outer); err != nil {
			return err
		}
	}
	z.users++
	return nil
}

func (z *zipFile) release() error {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.users--; z.users > 0 {
		return nil
	}
	return z.disk.Close()
}

func (z *zipFile) ReadAt(p []byte, offset int64) (int, error) {
	file, _ := z.disk.File()
	return file.ReadAt(p, offset)
}

func (z *zipFile) open(ctx context.Context, member *zip.File) (io.ReadCloser, error) {
	if member.Flags&encrypted != 0 {
		return nil, errors.New("it is encrypted, skipped: unpack it first")
	}
	if err := z.acquire(ctx); err != nil {
		return nil, err
	}
	r, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, errors.Join(fmt.Errorf("unsupported zip method %d, skipped: unpack it first", member.Method), z.release())
	} else if err != nil {
		return nil, errors.Join(explain("zip", err), z.release())
	}
	return reader{ctx, "zip", r, func() error {
		_ = r.Close() // repeats what Read has said
		return z.release()
	}}, nil
}

func walkZip(ctx context.Context, outer source.Stream, each visit) (err error) {
	z := &zipFile{outer: outer}
	if err := z.acquire(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, z.release()) }()
	_, size := z.disk.File()
	index, err := zip.NewReader(z, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written
		return fmt.Errorf("the zip archive is cut off or damaged: %s", err.Error())
	}
	index.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, method := range selfDescribed {
		index.RegisterDecompressor(method, decode.OpenOnce)
	}
	for _, member := range index.File {
		name := strings.ReplaceAll(member.Name, `\`, "/") // as Windows PowerShell writes them
		if !member.Mode().IsRegular() || strings.HasSuffix(name, "/") {
			continue
		}
		s := source.Stream{Name: name, Size: int64(min(member.UncompressedSize64, math.MaxInt64/maxMembers))}
		s.Open = func(ctx context.Context) (io.ReadCloser, error) { return z.open(ctx, member) }
		content := &lazy{open: func() (io.ReadCloser, error) { return s.Open(ctx) }}
		if err := errors.Join(each(s, content), content.close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// A lazy reader is opened by its first Read, so a member that is not wanted costs nothing.
type lazy struct {
	open func() (io.ReadCloser, error)
	r    io.ReadCloser
}

func (l *lazy) Read(p []byte) (n int, err error) {
	if l.r == nil {
		if l.r, err = l.open(); err != nil {
			return 0, err
		}
	}
	return l.r.Read(p)
}

func (l *lazy) close() error {
	if l.r == nil {
		return nil
	}
	return l.r.Close()
}
