// Package lines turns a raw build log into the lines that the tools printed:
// without colours, redraws or a CI service's prefixes, but with their numbers
// in the raw log.
package lines

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

const (
	// bufferSize is small enough that a batch's lines stay in the CPU's cache.
	bufferSize = 64 << 10
	// MaxLength is ample for any diagnostic; longer lines are data or minified code.
	MaxLength = 4 << 10
)

// A Line is one line of output.
type Line struct {
	Text    string
	No      int    // in the raw log, from 1
	Event   *Event // set if the line came wrapped by go test -json
	Flagged bool   // the CI service marked it as an error
	Warned  bool   // or as a warning
	Red     bool   // some of it was printed in red
	Timed   bool   // Travis CI started its clock for it
}

// A Reader yields a log's lines in batches.
type Reader struct {
	Lines   int   // raw lines read so far
	Bytes   int64 // raw bytes read so far
	Clipped int   // lines cut to MaxLength
	Keys    int   // private keys hidden

	src      io.Reader
	buf      []byte
	skipping bool // in the remainder of a line longer than buf
	inKey    bool // between a private key's BEGIN and END
}

// NewReader returns a Reader of the UTF-8 text in src.
func NewReader(src io.Reader) *Reader {
	return &Reader{src: src, buf: make([]byte, 0, bufferSize)}
}

// Append adds the next batch to dst. It returns io.EOF, or the error that
// ended the input, along with the last batch. The lines of a batch share their
// memory, so one that is kept for long should be cloned.
func (r *Reader) Append(dst []Line) ([]Line, error) {
	err := r.fill()
	whole := len(r.buf)
	if err == nil {
		whole = bytes.LastIndexByte(r.buf, '\n') + 1
	}
	if whole == 0 && err == nil {
		return r.appendOverlong(dst), nil
	}
	batch, first := restoreEscapes(string(r.buf[:whole])), len(dst)
	for raw := range strings.Lines(batch) {
		if r.skipping {
			r.skipping = false
			continue
		}
		dst = r.appendLine(dst, raw)
	}
	if r.inKey || strings.Contains(batch, keyLabel) {
		r.hideKeys(dst[first:])
	}
	r.keep(whole)
	return dst, err
}

// fill is io.ReadFull, except that a truncated archive's io.ErrUnexpectedEOF
// stays distinct from the end of the input.
func (r *Reader) fill() error {
	for len(r.buf) < cap(r.buf) {
		n, err := r.src.Read(r.buf[len(r.buf):cap(r.buf)])
		r.buf = r.buf[:len(r.buf)+n]
		r.Bytes += int64(n)
		if errors.Is(err, io.EOF) {
			return io.EOF
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) keep(from int) { r.buf = r.buf[:copy(r.buf, r.buf[from:])] }

// appendOverlong makes room in a buffer that one line has filled.
func (r *Reader) appendOverlong(dst []Line) []Line {
	if !r.skipping {
		if redraw := bytes.LastIndexByte(r.buf[:len(r.buf)-1], '\r'); redraw >= 0 {
			r.keep(redraw + 1)
			return dst
		}
		dst = r.appendLine(dst, string(r.buf))
		r.skipping = true
	}
	r.keep(len(r.buf))
	return dst
}

func (r *Reader) appendLine(dst []Line, raw string) []Line {
	r.Lines++
	raw = trimRight(raw)
	var marks Line
	if strings.IndexByte(raw, '\x1b') >= 0 {
		erased := endsErased(raw)
		raw, marks.Red = stripEscapes(raw)
		if raw = trimRight(raw); erased && !isFoldMarker(raw) {
			raw += "\r"
		}
	}
	// What a redraw covered is gone from the screen, but an error may be among it.
	for {
		covered, rest, redrawn := strings.Cut(raw, "\r")
		if !redrawn {
			return r.appendText(dst, raw, marks)
		}
		if strings.Contains(covered, "rror") || strings.Contains(covered, "ERR") || strings.Contains(covered, "FAIL") {
			dst = r.appendText(dst, covered, marks)
		}
		raw, marks.Timed = rest, strings.HasPrefix(covered, "travis_time:start:")
	}
}

func (r *Reader) appendText(dst []Line, text string, marks Line) []Line {
	line, isOutput := stripPrefixes(text)
	if line.No, line.Red, line.Timed = r.Lines, marks.Red, marks.Timed; isEvent(line.Text) {
		line, isOutput = unwrapEvent(line)
	}
	if !isOutput {
		return dst
	}
	if len(line.Text) > MaxLength {
		line.Text = Clip(line.Text, MaxLength)
		r.Clipped++
	}
	return append(dst, line)
}

// Clip cuts text to about limit bytes. It cuts between words, so that no half
// of a secret is left for redaction to overlook.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexAny(text[:limit], " \t,")+1] + "…"
}

func trimRight(s string) string {
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}
