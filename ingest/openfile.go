package ingest

import (
	"context"
	"io"
	"os"

	"github.com/logtriage/logtriage/ingest/internal/pipe"
)

// OpenFile returns the bytes of the named file, or of stdin if the name is Stdin.
// Its reads end with ctx, which those of a silent pipe or a terminal would not.
// A file that cannot be opened fails the first read.
func OpenFile(ctx context.Context, name string, stdin io.Reader) (r io.Reader, done func()) {
	ctx, done = context.WithCancel(ctx)
	return pipe.Read(ctx, func() (io.ReadCloser, error) {
		if name == Stdin {
			return io.NopCloser(stdin), nil
		}
		return os.Open(name)
	}), done
}
