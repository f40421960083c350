package tail

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/source"
)

// markSize is enough text to tell one log from another, or from what replaced it.
const markSize = 1 << 10

// A log is one file, from its start until it is truncated or gone.
type log struct {
	key     string
	ctx     context.Context
	disk    *os.File
	changed chan struct{}
	rest    chan *content // after a truncation, the copy to finish from, or nil
	copy    *content

	mu               sync.Mutex
	offset           int64
	head, mark       []byte    // the first and the last bytes read
	lost             time.Time // since when it has had neither a name nor new bytes
	truncated, ended bool
}

func (l *log) open(ctx context.Context) (io.ReadCloser, error) {
	l.ctx = ctx
	return l, nil
}

// Read blocks until the file has more bytes, or will have no more.
func (l *log) Read(p []byte) (int, error) {
	for l.copy == nil {
		if n, err := l.readFile(p); n > 0 || err != nil {
			return n, err
		}
		select {
		case <-l.ctx.Done():
			return 0, l.ctx.Err()
		case <-l.changed:
		case l.copy = <-l.rest:
			if l.copy == nil {
				return 0, io.EOF
			}
		}
	}
	n, err := l.copy.text.Read(p)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advance(p[:n])
	return n, err
}

// readFile reads on. It checks afterwards that the last bytes read are still there,
// as a file can be truncated and grow past its old size between two polls.
func (l *log) readFile(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.truncated {
		return 0, nil
	}
	n, err := l.disk.ReadAt(p, l.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if l.truncated = !bytes.Equal(l.at(l.offset-int64(len(l.mark)), len(l.mark)), l.mark); l.truncated {
		return 0, nil
	}
	if n == 0 && !l.lost.IsZero() && time.Since(l.lost) > linger {
		return 0, io.EOF
	} else if n > 0 {
		l.lost = time.Time{}
	}
	l.advance(p[:n])
	return n, nil
}

func (l *log) at(offset int64, size int) []byte {
	text := make([]byte, size)
	n, _ := l.disk.ReadAt(text, offset) // a short read gives other text
	return text[:n]
}

func (l *log) advance(text []byte) {
	l.offset += int64(len(text))
	l.head = append(l.head, text[:min(len(text), markSize-len(l.head))]...)
	l.mark = append(l.mark, text[max(len(text)-markSize, 0):]...)
	l.mark = slices.Delete(l.mark, 0, max(len(l.mark)-markSize, 0))
}

func (l *log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
	l.copy.close()
	return l.disk.Close()
}

func (l *log) state() (truncated, ended bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.truncated, l.ended
}

// wake says that the file may have changed, and whether it has lost its name.
func (l *log) wake(lost bool) {
	l.mu.Lock()
	if !lost {
		l.lost = time.Time{}
	} else if l.lost.IsZero() {
		l.lost = time.Now()
	}
	l.mu.Unlock()
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// startsAs reports whether head agrees with the log's start as far as both go.
func (l *log) startsAs(head []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.head
	if len(own) == 0 && !l.ended {
		own = l.at(0, markSize)
	}
	n := min(len(own), len(head))
	return n > 0 && bytes.Equal(own[:n], head[:n])
}

// match reports whether c is a copy of the log, and whether it reaches as far as
// the log has been read. If so, it leaves c at that place.
func (l *log) match(c *content) (copied, reached bool) {
	if !l.startsAs(c.head) {
		return false, false
	}
	l.mu.Lock()
	offset, mark, ended := l.offset, slices.Clone(l.mark), l.ended
	l.mu.Unlock()
	if _, err := io.CopyN(io.Discard, c.text, offset-int64(len(mark))); err != nil {
		return true, false
	}
	text, err := c.text.Peek(len(mark))
	if !bytes.HasPrefix(mark, text) || err != nil {
		return bytes.HasPrefix(mark, text), false
	}
	_, _ = c.text.Discard(len(mark)) // cannot fail: the bytes are buffered
	if _, err := c.text.Peek(1); err == nil && ended && offset > 0 {
		return false, false // it goes on where the log did not, so they only start alike
	}
	return true, true
}

// A content is a file's text, decompressed.
type content struct {
	disk       *os.File
	text       *decode.Reader
	head       []byte
	compressed bool
}

func openContent(ctx context.Context, path string) (*content, error) {
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text := decode.Open(source.Section(ctx, disk, math.MaxInt64, nil))
	head := text.Head()
	return &content{disk, text, slices.Clone(head[:min(len(head), markSize)]), !text.Verbatim()}, nil
}

func (c *content) is(listed fs.FileInfo) bool {
	info, err := c.disk.Stat()
	return err == nil && os.SameFile(info, listed)
}

func (c *content) close() {
	if c != nil {
		_, _ = c.text.Close(), c.disk.Close() // only read from
	}
}

// isWhole reports whether a file's compression has been finished.
func isWhole(ctx context.Context, path string) bool {
	c, err := openContent(ctx, path)
	if err != nil {
		return false
	}
	defer c.close()
	_, err = io.Copy(io.Discard, c.text)
	return !errors.Is(err, decode.ErrCutOff)
}
