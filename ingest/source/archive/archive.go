// Package archive reads a tar or zip archive as the folder that it was made from, without unpacking it.
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/origin"
	"github.com/logtriage/logtriage/ingest/source"
)

// maxMembers keeps the list of an archive's files to some tens of megabytes.
const maxMembers = 100_000

var errTooMany = fmt.Errorf("it holds more than %d files, and the rest are skipped: unpack it first", maxMembers)

// Is reports whether head, once decompressed, is the start of an archive.
func Is(head []byte) bool { return isZip(head) || isTar(head) }

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isTar(head []byte) bool {
	const at = 257
	return len(head) > at && (bytes.HasPrefix(head[at:], []byte("ustar\x00")) || bytes.HasPrefix(head[at:], []byte("ustar  \x00")))
}

// A Member is a file in an archive, and what the caller found in it.
type Member[T any] struct {
	source.Stream
	Found T
}

// List returns the files of an archive, which must open as a source.Disk. Those of
// a tar can be reached only by reading through it, so List shows each to look on
// the way. Links and special files hold no bytes, and are left out. If the archive
// is damaged, the members before the damage come with the error.
func List[T any](ctx context.Context, outer source.Stream, share decode.Share, look func(source.Stream, io.Reader) T) ([]Member[T], error) {
	var members []Member[T]
	places, containers, found := map[string]int{}, map[string]origin.Name{}, map[string]bool{}
	err := walk(ctx, outer, share, func(s source.Stream, content io.Reader) error {
		name := path.Clean("/" + s.Name)[1:]
		if path.Base(name) == source.DockerConfig {
			containers[path.Dir(outer.Name+"/"+name)] = source.DockerName(content)
		}
		var picked bool
		if s.Members, picked = outer.Members.Within(name); !picked || source.Clutter(name) {
			return nil
		}
		for _, only := range outer.Members.Only {
			if _, in := (source.Selection{Only: []string{only}}).Within(name); in {
				found[only] = true
			}
		}
		s.Name, s.Repeatable = outer.Name+"/"+name, true
		i, again := places[name]
		if again {
			members[i].Open = nil // unpacking would replace it
		}
		if len(members) == maxMembers {
			return errTooMany
		}
		places[name], members = len(members), append(members, Member[T]{s, look(s, content)})
		return nil
	})
	kept := members[:0]
	for _, m := range members {
		if name := containers[path.Dir(m.Name)]; source.FromDocker(m.Name) {
			m.Service, m.Instance = name.Service, name.Instance
		}
		if m.Open != nil {
			kept = append(kept, m)
		}
	}
	for _, only := range outer.Members.Only {
		if !found[only] && err == nil {
			err = fmt.Errorf("it holds no %s", only)
		}
	}
	return kept, err
}

// A visit is called for each file of an archive, whose content lasts until it returns.
type visit func(s source.Stream, content io.Reader) error

func walk(ctx context.Context, outer source.Stream, share decode.Share, each visit) error {
	disk, err := openDisk(ctx, outer)
	if err != nil {
		return err
	}
	head := make([]byte, 4)
	file, _ := disk.File()
	_, _ = file.ReadAt(head, 0) // a tar's walk meets the error again
	if err := disk.Close(); err != nil {
		return err
	}
	if isZip(head) {
		return walkZip(ctx, outer, each)
	}
	return walkTar(ctx, outer, share, each)
}

func openDisk(ctx context.Context, s source.Stream) (source.Disk, error) {
	r, err := s.Open(ctx)
	if err != nil {
		return nil, err
	}
	if disk, ok := r.(source.Disk); ok {
		return disk, nil
	}
	return nil, errors.Join(errors.New("the archive is not on a disk"), r.Close())
}

// A reader is a member's content, which ends with ctx.
type reader struct {
	ctx    context.Context
	format string
	r      io.Reader
	close  func() error
}

func (r reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.r.Read(p)
	return n, explain(r.format, err)
}

func (r reader) Close() error { return r.close() }

// explain says what is wrong with an archive in a user's words.
func explain(format string, err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, decode.ErrCutOff) || errors.Is(err, decode.ErrEndless):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s archive is %w", format, decode.ErrCutOff)
	}
	return fmt.Errorf("the %s archive is damaged: %w", format, err)
}
