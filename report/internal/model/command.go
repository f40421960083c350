package model

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/procgroup"
)

// pipeGrace is how long a finished command's children may hold its output open.
const pipeGrace = time.Second

var errTooLong = fmt.Errorf("the model's reply passed %d MiB", maxReply>>20)

func (m *Model) askCommand(ctx context.Context, prompt string) (Reply, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &boundedBuffer{onFull: stop}, &tailBuffer{}
	cmd := procgroup.Shell(ctx, m.Command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), stdout, stderr
	cmd.WaitDelay = pipeGrace

	_, err := procgroup.Run(cmd)
	switch {
	case stdout.full:
		return Reply{}, errTooLong
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return Reply{Text: string(stdout.bytes)}, nil
	case stderr.lastLine() != "":
		return Reply{}, fmt.Errorf("the model command failed (%w): %s", err, m.quote(stderr.lastLine()))
	}
	return Reply{}, fmt.Errorf("the model command failed (%w)", err)
}

// A boundedBuffer calls onFull instead of growing past maxReply.
type boundedBuffer struct {
	bytes  []byte
	full   bool
	onFull func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.bytes)+len(p) > maxReply {
		b.full = true
		b.onFull()
		return 0, errTooLong
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

// A tailBuffer keeps the end of a stream, where a command says why it failed.
type tailBuffer struct{ bytes []byte }

func (b *tailBuffer) Write(p []byte) (int, error) {
	const kept = 16 << 10
	b.bytes = append(b.bytes, p...)
	b.bytes = b.bytes[max(0, len(b.bytes)-kept):]
	return len(p), nil
}

func (b *tailBuffer) lastLine() string {
	text := strings.TrimSpace(string(b.bytes))
	return text[strings.LastIndexAny(text, "\r\n")+1:]
}
