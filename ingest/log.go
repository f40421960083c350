package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/origin"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/archive"
)

// What a stream may hold instead of a log.
var (
	errSnapshot = errors.New("a snapshot holds counts, and this needs the raw records")
	errArchive  = errors.New("an archive cannot be followed, skipped: scan it instead")
)

// A log is one of an Input's streams, and what is known of it.
type log struct {
	source.Stream
	share   decode.Share
	start   *start // nil unless it has been looked at and found to be text
	copyOf  *log   // holds all of this one's text, which is therefore not read
	spooled bool   // it is not repeatable, and Open now gives its copy, if any
	writer  atomic.Pointer[writer]
}

// A writer is who wrote a log, for the records that do not say.
type writer struct {
	service, instance []byte
	labelled          bool // by its source, and not by its path
}

func failed(name string, err error) *log { return &log{Stream: source.Failed(name, err)} }

// nameWriters names each of logs so as to tell it from the others, and from those of others.
func nameWriters(logs, others []*log) {
	var paths []string
	for _, group := range [][]*log{logs, others} {
		for _, l := range group {
			if l.copyOf == nil && (l.start != nil || !l.Repeatable) {
				paths = append(paths, l.Name)
			}
		}
	}
	names := origin.Names(paths)
	for _, l := range logs {
		name := names[l.Name]
		l.writer.Store(&writer{[]byte(cmp.Or(l.Service, name.Service)), []byte(cmp.Or(l.Instance, l.Service, name.Instance)), l.Service != ""})
	}
}

// asText readies what was just opened to be read as a log, and returns how many
// NULs it skipped. Its error says what the stream holds instead.
func asText(text *decode.Reader) (hole int64, err error) {
	if bytes.HasPrefix(text.Head(), []byte(SnapshotMagic)) {
		return 0, errSnapshot
	} else if archive.Is(text.Head()) {
		return 0, errArchive
	}
	text.Transcode()
	text.Join()
	hole = text.SkipNULs()
	return hole, decode.CheckText(text.Head())
}

// readText passes the text of a repeatable log to read. The read proper reports what goes wrong.
func (l *log) readText(ctx context.Context, read func(*decode.Reader)) {
	raw, err := l.Open(ctx)
	if err != nil {
		return
	}
	defer raw.Close() //nolint:errcheck // as above
	text := l.share.Open(raw)
	defer text.Close() //nolint:errcheck // cannot fail
	if _, err := asText(text); err == nil {
		read(text)
	}
}

// eachLog calls do for each of logs, several at a time but those of a sequence in order.
func eachLog(logs []*log, do func(i int, l *log)) {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxDefaultWorkers))
	sequences := map[io.Closer][]int{}
	for i, l := range logs {
		if l.Sequence != nil {
			sequences[l.Sequence] = append(sequences[l.Sequence], i)
			continue
		}
		group.Go(func() error { do(i, l); return nil })
	}
	for sequence, members := range sequences {
		group.Go(func() error {
			for _, i := range members {
				do(i, logs[i])
			}
			return sequence.Close()
		})
	}
	_ = group.Wait() // the read proper meets the same errors
}
