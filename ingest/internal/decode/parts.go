package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// Compressed data has a NUL in its header, or by chance within this many bytes all but 3 times in 10,000.
const nulReach = 2 << 10

// FindCompressed returns where compressed data may start in text, or -1. Text
// that has no NUL, as is usual, costs one fast search.
func FindCompressed(text []byte) int {
	from, found := bytes.IndexByte(text, 0), -1
	if from < 0 {
		from = len(text)
	}
	from = max(from-nulReach, 0)
	for i := range codecs {
		c := &codecs[i]
		for at := from; found < 0 || at < found; at++ {
			n := bytes.Index(text[at:], []byte(c.magic))
			if at += n; n < 0 || found >= 0 && at > found {
				break
			}
			if c.matches(text[at:]) {
				found = at
			}
		}
	}
	return found
}

// parts reads plain text and compressed members in any order, as `cat app.log*` writes them.
type parts struct {
	in    *bufio.Reader
	guard guard

	codec   *codec // of the member in hand or just ended; nil in plain text
	member  io.Reader
	release func()
	clear   int  // buffered bytes that are known to be plain
	midLine bool // the last plain byte was no newline
}

func (p *parts) Read(b []byte) (n int, err error) {
	for n == 0 && err == nil && len(b) > 0 {
		switch {
		case p.member != nil:
			n, err = p.readMember(b)
		case p.clear > 0:
			n, err = p.in.Read(b[:min(len(b), p.clear)])
			p.clear, p.midLine = p.clear-n, b[n-1] != '\n'
		case p.codec != nil:
			err = p.afterMember()
		default:
			err = p.searchText()
		}
	}
	return n, err
}

func (p *parts) open(c *codec) (err error) {
	p.codec, p.midLine = c, false
	if p.member, p.release, err = c.open(p.in); err != nil {
		return c.explain(err)
	}
	return nil
}

func (p *parts) readMember(b []byte) (int, error) {
	n, err := p.guard.read(p.member, b)
	if err == io.EOF { //nolint:errorlint // an error that wraps it is no clean end
		p.close()
		return n, nil
	} else if err != nil {
		return n, p.codec.explain(err)
	}
	return n, nil
}

func (p *parts) close() {
	if p.release != nil {
		p.release()
	}
	p.member, p.release = nil, nil
}

// afterMember passes over the zeros that pad a member, and finds what follows.
func (p *parts) afterMember() error {
	head, _ := p.in.Peek(magicSize)
	if c := codecOf(head); c != nil {
		return p.open(c)
	}
	head, err := p.in.Peek(HeadSize)
	switch n := NULs(head); {
	case len(head) == 0:
		return err
	case n > 0:
		_, err = p.in.Discard(n)
		return err
	case strings.HasPrefix(p.codec.magic, string(head)):
		return p.codec.explain(io.ErrUnexpectedEOF)
	}
	if at := FindCompressed(head); at >= 0 {
		head = head[:at]
	}
	if isBinary(head) {
		return p.codec.explain(errors.New("what follows it is no text"))
	}
	p.codec = nil
	return nil
}

// searchText finds how far the plain text goes, or opens the member that ends it.
func (p *parts) searchText() error {
	head, err := p.in.Peek(HeadSize)
	if len(head) == 0 {
		return err
	}
	switch p.clear = FindCompressed(head); {
	case p.clear < 0 && err == nil:
		p.clear = len(head) - magicSize
	case p.clear < 0:
		p.clear = len(head)
	case p.clear == 0:
		// A log may quote a compressed payload, which is neither at a line's start nor whole.
		if c := codecOf(head); !p.midLine || c == gzipCodec && inflatesToText(head) {
			return p.open(c)
		}
		p.clear = 1
	}
	return nil
}

func inflatesToText(head []byte) bool {
	z, release, err := openGzip(bufio.NewReader(bytes.NewReader(head)))
	defer release()
	if err != nil {
		return false
	}
	// Damage shows by the end of a short member, or within the length of the head.
	text, err := io.ReadAll(io.LimitReader(z, 8*HeadSize))
	return (err == nil || len(head) == HeadSize && errors.Is(err, io.ErrUnexpectedEOF)) && len(text) > 0 && !isBinary(text)
}
