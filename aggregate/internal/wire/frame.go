package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/logtriage/logtriage/ingest"
)

// Version is the snapshot format that this release writes, and the newest it reads.
const Version = 2

// maxBody bounds a body, compressed or not. A busy week's is a few megabytes.
const maxBody = 256 << 20

// The magic is followed by the version and the compressed body's length, four bytes each.
const (
	versionAt  = len(ingest.SnapshotMagic)
	lengthAt   = versionAt + 4
	headerSize = lengthAt + 4
)

// WriteFrame writes body as a snapshot: header, compressed body, checksum.
func WriteFrame(w io.Writer, body []byte) error {
	if len(body) > maxBody {
		return fmt.Errorf("the snapshot would hold more than the limit of %d MiB", maxBody>>20)
	}
	z, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	frame := binary.LittleEndian.AppendUint32([]byte(ingest.SnapshotMagic), Version)
	frame = z.EncodeAll(body, append(frame, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(frame[lengthAt:], uint32(len(frame)-headerSize))
	_, err = w.Write(binary.LittleEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame)))
	return err
}

// A Frame is a whole snapshot whose checksum holds, still compressed.
type Frame []byte

// ReadFrame returns the next snapshot in r, or io.EOF if r is at its end.
func ReadFrame(r io.Reader) (Frame, error) {
	var frame bytes.Buffer
	if n, err := io.CopyN(&frame, r, int64(headerSize)); n == 0 && errors.Is(err, io.EOF) {
		return nil, io.EOF
	} else if err != nil {
		return nil, readError(err)
	}
	header := frame.Bytes()
	if string(header[:versionAt]) != ingest.SnapshotMagic {
		return nil, Damaged(errors.New("other data follows it"))
	}
	if v := binary.LittleEndian.Uint32(header[versionAt:]); v > Version {
		return nil, fmt.Errorf("the snapshot is of format version %d, and this logtriage reads up to %d: use a newer release", v, Version)
	}
	length := int64(binary.LittleEndian.Uint32(header[lengthAt:]))
	if length > maxBody {
		return nil, Damaged(errors.New("its length is impossible"))
	}
	if _, err := io.CopyN(&frame, r, length+crc32.Size); err != nil {
		return nil, readError(err)
	}
	content, sum := frame.Bytes()[:frame.Len()-crc32.Size], frame.Bytes()[frame.Len()-crc32.Size:]
	if crc32.ChecksumIEEE(content) != binary.LittleEndian.Uint32(sum) {
		return nil, Damaged(errors.New("its checksum does not match"))
	}
	return content, nil
}

// Version returns the format that f is in.
func (f Frame) Version() int { return int(binary.LittleEndian.Uint32(f[versionAt:])) }

var decompressor = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBody)) })

// Body decompresses f.
func (f Frame) Body() ([]byte, error) {
	z, err := decompressor()
	if err != nil {
		return nil, err
	}
	body, err := z.DecodeAll(f[headerSize:], nil)
	if err != nil {
		return nil, Damaged(err)
	}
	return body, nil
}

func readError(err error) error {
	if errors.Is(err, io.EOF) {
		return Damaged(errors.New("it is cut short"))
	}
	return err
}

// Damaged words the error for a snapshot that is not as it was written.
func Damaged(cause error) error {
	return fmt.Errorf("the snapshot is damaged (%w): copy it again, or save it again from the logs", cause)
}
