package archive

import (
	"archive/tar"
	"context"
	"errors"
	"io"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/source"
)

// blockSize is tar's unit. An archive ends in blocks of zeros.
const blockSize = 512

// A cursor goes through a tar from member to member. It is their Sequence.
type cursor struct {
	outer source.Stream
	share decode.Share
	last  int // the entry after which nothing more will be asked for

	disk  source.Disk // nil when closed
	text  *decode.Reader
	input io.Reader
	tar   *tar.Reader
	next  int // the entry that tar.Next would give
}

func (c *cursor) start(ctx context.Context) (err error) {
	if c.disk, err = openDisk(ctx, c.outer); err != nil {
		return err
	}
	c.text = c.share.Open(c.disk)
	c.input = c.text
	if file, size := c.disk.File(); c.text.Verbatim() {
		c.input = io.NewSectionReader(file, 0, size) // tar skips by seeking
	} else if isZip(c.text.Head()) {
		return errors.Join(errors.New("a zip archive that is compressed again, skipped: decompress it first"), c.Close())
	}
	c.tar, c.next = tar.NewReader(c.input), 0
	return nil
}

func (c *cursor) Close() error {
	if c.disk == nil {
		return nil
	}
	disk := c.disk
	c.disk = nil
	return errors.Join(c.text.Close(), disk.Close())
}

// advance returns the next entry's header.
func (c *cursor) advance(ctx context.Context) (*tar.Header, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.next++
	header, err := c.tar.Next()
	if errors.Is(err, tar.ErrInsecurePath) { // nothing is written
		err = nil
	}
	return header, explain("tar", err)
}

func (c *cursor) open(ctx context.Context, entry int) (io.ReadCloser, error) {
	if c.disk == nil || entry < c.next {
		if err := errors.Join(c.Close(), c.start(ctx)); err != nil {
			return nil, err
		}
	}
	for c.next <= entry {
		if _, err := c.advance(ctx); errors.Is(err, io.EOF) {
			return nil, explain("tar", io.ErrUnexpectedEOF)
		} else if err != nil {
			return nil, err
		}
	}
	return reader{ctx, "tar", c.tar, func() error {
		if entry == c.last {
			return c.Close()
		}
		return nil
	}}, nil
}

func walkTar(ctx context.Context, outer source.Stream, share decode.Share, each visit) (err error) {
	c := &cursor{outer: outer, share: share}
	if err := c.start(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	for {
		header, err := c.advance(ctx)
		if errors.Is(err, io.EOF) {
			return c.checkEnd()
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse && header.Typeflag != tar.TypeCont {
			continue
		}
		entry := c.next - 1
		c.last = entry
		open := func(ctx context.Context) (io.ReadCloser, error) { return c.open(ctx, entry) }
		err = each(source.Stream{Name: header.Name, Size: header.Size, Open: open, Sequence: c}, reader{ctx, "tar", c.tar, nil})
		if err != nil {
			return err
		}
	}
}

// checkEnd reads what follows the last member, and with that the compression's checksum.
func (c *cursor) checkEnd() error {
	block := make([]byte, 64*blockSize)
	for {
		n, err := c.input.Read(block)
		switch {
		case decode.NULs(block[:n]) < n:
			return errors.New("more follows the end of the tar archive, skipped: unpack it with tar --ignore-zeros")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}
