package k8s

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"time"

	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// disorder is more than the stamps of a container's two outputs are ever out of order.
const disorder = int64(2 * time.Second)

// errPast ends a read that has passed the period, as the kubelet takes no end.
var errPast = errors.New("past the period")

// A log turns one container's output into records.
type log struct {
	store    *store
	args     []string
	w        io.Writer
	envelope remote.Envelope
	from, to int64

	seen         *remote.Seen // nil unless it is followed
	heard        func(fresh bool)
	last, latest int64 // stamps
	failure      error // that the kubelet wrote in place of lines
	quoted, out  []byte
}

func (s *store) newLog(c container, w io.Writer) *log {
	return &log{
		store: s, w: w, args: []string{"logs", c.Metadata.Name, "--container=" + c.Name, "--timestamps"},
		envelope: c.writer(remote.NewEnvelope("container")), from: max(s.Since.Unix(), 0)*1e9 + int64(s.Since.Nanosecond()),
		to: min(s.Until.Unix(), math.MaxInt64/2/int64(time.Second))*1e9 + int64(s.Until.Nanosecond()), heard: func(bool) {},
	}
}

// read runs kubectl once. That cuts --since-time to whole seconds, so the period is applied here too.
func (l *log) read(ctx context.Context, flags ...string) error {
	if l.seen != nil {
		l.from = max(l.from, l.latest-disorder)
		l.seen.NextPass()
	}
	l.last, l.failure = l.from, nil
	lines := &remote.Lines{Take: l.take}
	since := "--since-time=" + time.Unix(0, l.from).UTC().Format(time.RFC3339)
	err := l.store.kubectl(ctx, lines, append(append(l.args[:len(l.args):len(l.args)], since), flags...)...)
	// A line that a followed container has not ended will come again, whole.
	if err == nil && len(lines.Rest) > 0 && (l.seen == nil || flags[0] != "--follow") {
		err = l.take(lines.Rest)
	}
	switch {
	case errors.Is(err, errPast):
		return nil
	case err == nil:
		return l.failure
	}
	return err
}

func (l *log) take(lines []byte) error {
	l.heard(false)
	before := l.latest
	for line := range bytes.Lines(lines) {
		text, stamped := l.cutStamp(bytes.TrimRight(line, "\r\n"))
		if !stamped && isKubelets(text) {
			l.failure = errors.New(remote.Quote(string(text)))
		} else if l.last >= l.from && l.last < l.to && (l.seen == nil || l.seen.IsNew(remote.Entry{Time: l.last, Line: text})) {
			l.quoted = remote.AppendQuoted(l.quoted[:0], text)
			l.out = l.envelope.Wrap(l.out, l.last, l.quoted)
		}
	}
	if l.seen != nil && l.latest/disorder > before/disorder {
		l.seen.Forget(l.latest - disorder)
	}
	_, err := l.w.Write(l.out)
	l.heard(len(l.out) > 0)
	if l.out = l.out[:0]; err == nil && l.latest-disorder > l.to {
		return errPast
	}
	return err
}

// cutStamp notes the time that starts line, and returns the rest.
func (l *log) cutStamp(line []byte) (text []byte, stamped bool) {
	stamp, text, _ := bytes.Cut(line, []byte(" "))
	var t time.Time
	if t.UnmarshalText(stamp) != nil {
		return line, false
	}
	l.last = t.UnixNano()
	l.latest = max(l.latest, l.last)
	return text, true
}

// isKubelets reports whether a line with no stamp is an error that came after the kubelet had answered 200.
func isKubelets(line []byte) bool {
	return bytes.HasPrefix(line, []byte("unable to retrieve container logs")) || bytes.HasPrefix(line, []byte("failed to ")) ||
		bytes.HasPrefix(line, []byte("rpc error")) || bytes.HasPrefix(line, []byte("unexpected stream type"))
}
