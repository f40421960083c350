package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/ingest/source"
)

const (
	// maxSaid is room for a client's warnings and its error.
	maxSaid = 16 << 10
	// maxMessage keeps what a store says to a few lines of a terminal.
	maxMessage = 300
)

// Run runs a store's client, with no shell. It returns what that said on standard
// error; if it failed, the error is the last line of that.
func Run(ctx context.Context, out io.Writer, program string, args ...string) (said string, err error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stderr tail
	// A login helper or a wrapper's child may outlive the client, and hold its pipes open.
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", source.WithHint(fmt.Errorf("%s is not installed", program), "logtriage runs %s, and looks for it in PATH", program)
	} else if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	_, copyErr := io.CopyBuffer(out, struct{ io.Reader }{stdout}, make([]byte, BlockSize))
	if copyErr != nil {
		_ = cmd.Process.Kill() // it may have ended
	}
	err = cmd.Wait()
	switch said = strings.TrimSpace(string(stderr)); {
	case ctx.Err() != nil:
		return said, ctx.Err()
	case copyErr != nil || err == nil || errors.Is(err, exec.ErrWaitDelay):
		return said, copyErr
	case said == "":
		return said, fmt.Errorf("%s: %w", program, err)
	}
	return said, errors.New(Quote(said[strings.LastIndexByte(said, '\n')+1:]))
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(text []byte) (int, error) {
	*t = append(*t, text...)
	*t = (*t)[max(0, len(*t)-maxSaid):]
	return len(text), nil
}

// Quote makes what a store said fit for a message: one short line, with no secret.
func Quote(said string) string {
	said, _ = redact.Text(said[:min(len(said), maxSaid)])
	return redact.Clip(strings.Join(strings.Fields(said), " "), maxMessage)
}

func hintOf(err error) string {
	hinted, _ := errors.AsType[source.Hinted](err)
	return hinted.Hint
}
