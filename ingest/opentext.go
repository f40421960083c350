package ingest

import (
	"bytes"
	"errors"
	"io"

	"github.com/logtriage/logtriage/ingest/internal/decode"
)

// OpenText returns the text of r as UTF-8 without a byte-order mark, whether r is
// plain, gzip or zstd, UTF-8 or UTF-16. Closing the result does not close r.
func OpenText(r io.Reader) (io.ReadCloser, error) {
	text := decode.Open(r)
	text.Transcode()
	if _, err := text.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, text.Close())
	}
	if mark := []byte("\uFEFF"); bytes.HasPrefix(text.Head(), mark) {
		_, _ = text.Discard(len(mark)) // cannot fail: the mark is buffered
	}
	return text, nil
}
