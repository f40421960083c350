// Package wire reads and writes the values that a snapshot's body is made of.
package wire

import (
	"encoding/binary"
	"errors"
)

// An Encoder appends values to a buffer. The zero value is ready to use.
type Encoder struct {
	buf     []byte
	strings map[string]int
}

// Bytes returns what has been written.
func (e *Encoder) Bytes() []byte { return e.buf }

// Int writes n as a zigzag varint.
func (e *Encoder) Int(n int64) { e.buf = binary.AppendVarint(e.buf, n) }

// Len writes a length or an index.
func (e *Encoder) Len(n int) { e.Int(int64(n)) }

// Bool writes 1 or 0.
func (e *Encoder) Bool(b bool) {
	if b {
		e.Int(1)
	} else {
		e.Int(0)
	}
}

// Word writes eight bytes, little-endian: a hash, or the bits of a float.
func (e *Encoder) Word(w uint64) { e.buf = binary.LittleEndian.AppendUint64(e.buf, w) }

// String writes s: its length and bytes the first time, and after that -n for
// the nth distinct string.
func (e *Encoder) String(s string) {
	if n, seen := e.strings[s]; seen {
		e.Len(-n)
		return
	}
	if e.strings == nil {
		e.strings = map[string]int{}
	}
	e.strings[s] = len(e.strings) + 1
	e.Len(len(s))
	e.buf = append(e.buf, s...)
}

// ErrInvalid says that the bytes are not what an Encoder wrote.
var ErrInvalid = errors.New("invalid contents")

// A Decoder reads what an Encoder wrote. After the first fault every read
// returns the least value it may, and Err reports the fault.
type Decoder struct {
	buf     []byte
	strings []string
	failed  bool
}

// NewDecoder returns a Decoder of buf. What it returns does not alias buf.
func NewDecoder(buf []byte) *Decoder { return &Decoder{buf: buf} }

// Require fails the decoder unless ok.
func (d *Decoder) Require(ok bool) {
	if !ok {
		d.failed, d.buf = true, nil
	}
}

// OK reports whether all reads so far were sound.
func (d *Decoder) OK() bool { return !d.failed }

// Err returns ErrInvalid if a read failed or bytes are left over.
func (d *Decoder) Err() error {
	if d.failed || len(d.buf) > 0 {
		return ErrInvalid
	}
	return nil
}

// Int reads any integer.
func (d *Decoder) Int() int64 {
	n, size := binary.Varint(d.buf)
	if d.Require(size > 0); d.failed {
		return 0
	}
	d.buf = d.buf[size:]
	return n
}

// Between reads an integer that must be from lo to hi.
func (d *Decoder) Between(lo, hi int64) int64 {
	n := d.Int()
	if d.Require(n >= lo && n <= hi); d.failed {
		return lo
	}
	return n
}

// Len reads the length of a list, whose items take at least a byte each.
func (d *Decoder) Len() int { return int(d.Between(0, int64(len(d.buf)))) }

// Bool reads 1 or 0.
func (d *Decoder) Bool() bool { return d.Between(0, 1) == 1 }

// Word reads eight bytes.
func (d *Decoder) Word() uint64 {
	if d.Require(len(d.buf) >= 8); d.failed {
		return 0
	}
	w := binary.LittleEndian.Uint64(d.buf)
	d.buf = d.buf[8:]
	return w
}

// String reads a string.
func (d *Decoder) String() string {
	n := d.Int()
	if d.Require(n >= -int64(len(d.strings)) && n <= int64(len(d.buf))); d.failed {
		return ""
	}
	if n < 0 {
		return d.strings[-n-1]
	}
	s := string(d.buf[:n])
	d.buf, d.strings = d.buf[n:], append(d.strings, s)
	return s
}
