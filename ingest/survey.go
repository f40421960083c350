package ingest

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/origin"
	"github.com/logtriage/logtriage/ingest/redact"
)

// headSize is enough of a log's start to tell it from another log.
const headSize = 1 << 10

// A SourceRead identifies a log by its content.
type SourceRead struct {
	Name  string
	Bytes int64  // once decompressed
	Head  uint64 // a hash of its first lines, redacted: those that end within 1 KiB
}

func (s SourceRead) compare(t SourceRead) int {
	return cmp.Or(cmp.Compare(s.Name, t.Name), cmp.Compare(s.Bytes, t.Bytes), cmp.Compare(s.Head, t.Head))
}

// hashHead returns a SourceRead's Head, given the start of its text.
func hashHead(text []byte) uint64 {
	if lines := wholeLines(text[:min(len(text), headSize)]); len(lines) > 0 {
		text = lines
	} else {
		text, _, _ = bytes.Cut(text, []byte{'\n'})
	}
	clean, _ := redact.Text(string(text))
	return xxh3.HashString(clean[:min(len(clean), headSize)])
}

// Sources returns what Stats.Sources will hold, as far as the start of each file
// tells: Bytes is negative for one that is compressed, and pipes are left out.
func (in *Input) Sources(ctx context.Context) []SourceRead {
	in.survey(ctx)
	var all []SourceRead
	for _, f := range in.files {
		if f.log != nil {
			all = append(all, *f.log)
		}
	}
	slices.SortFunc(all, SourceRead.compare)
	return all
}

// survey looks once at the start of each file, and names those that are logs.
func (in *Input) survey(ctx context.Context) {
	if in.surveyed {
		return
	}
	in.surveyed = true
	var paths []string
	for _, f := range in.files {
		if f.regular() {
			f.log = f.look(ctx)
		}
		if f.log != nil || !f.regular() {
			paths = append(paths, f.Name)
		}
	}
	names := origin.Names(paths)
	for _, f := range in.files {
		f.service, f.instance = []byte(names[f.Name].Service), []byte(names[f.Name].Instance)
	}
}

func (f *file) look(ctx context.Context) *SourceRead {
	disk, info, err := f.find()
	if err != nil {
		return nil
	}
	defer disk.Close() //nolint:errcheck // only read from
	text := decode.Open(cancellable{ctx, disk})
	defer text.Close() //nolint:errcheck // cannot fail
	if bytes.HasPrefix(text.Head(), []byte(SnapshotMagic)) {
		return nil
	}
	log := &SourceRead{Name: f.Name, Bytes: -1}
	if text.Verbatim() {
		log.Bytes = info.Size()
	}
	text.Transcode()
	text.SkipNULs()
	if decode.CheckText(text.Head()) != nil {
		return nil
	}
	log.Head = hashHead(text.Head())
	return log
}
