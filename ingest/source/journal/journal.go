// Package journal reads systemd's journal, by running journalctl.
package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

type store struct{ source.Query }

// New returns the store for a unit, or with none for the whole journal.
func New(q source.Query) source.Store { return store{q} }

// Streams has one journalctl read the whole period. Ranges of time could lose entries, as the clock may have been set back.
func (s store) Streams(context.Context) []source.Stream {
	return []source.Stream{remote.Stream(s.Input, func(ctx context.Context, w io.Writer) error {
		last, err := s.copy(ctx, w, "--since="+stamp(s.Since), "--until="+stamp(s.Until.Add(-time.Nanosecond)))
		if err == nil && last == nil {
			return s.check(ctx)
		}
		return err
	})}
}

func (s store) Follow(_ context.Context, found func(...source.Stream)) {
	feed := remote.NewFeed(found)
	defer feed.Wait()
	feed.Add(s.Input, func(ctx context.Context, w io.Writer) error {
		// What journalctl says as it starts is heard only when it ends, so it is asked first.
		if last, err := s.copy(ctx, io.Discard, "--lines=1"); err != nil && last == nil {
			return err
		} else if feed.Report(ctx, s.Input, err); last == nil {
			feed.Report(ctx, s.Input, s.check(ctx))
		}
		for from := "--since=" + stamp(s.Since); ctx.Err() == nil; remote.Sleep(ctx, time.Second) {
			last, err := s.copy(ctx, w, from, "--follow", "--no-tail")
			var entry struct {
				Cursor string `json:"__CURSOR"`
			}
			switch {
			case last == nil:
				feed.Report(ctx, s.Input, err)
			case sonic.Unmarshal(last, &entry) == nil && entry.Cursor != "":
				from = "--after-cursor=" + entry.Cursor
			default:
				return errors.New("journalctl stopped, and gave no cursor to go on from")
			}
		}
		return nil
	})
}

func stamp(t time.Time) string {
	micros := max(t.UnixMicro(), 0)
	return fmt.Sprintf("@%d.%06d", micros/1e6, micros%1e6)
}

// check tells a unit that was quiet from one that is unknown.
func (s store) check(ctx context.Context) error {
	if s.Target == "" {
		return nil
	}
	last, err := s.copy(ctx, io.Discard, "--lines=1")
	if err == nil && last == nil {
		return source.WithHint(errors.New("the journal has nothing of this unit"), "journalctl --field _SYSTEMD_UNIT lists the units")
	}
	return err
}

// copy writes whole entries, and returns the last.
func (s store) copy(ctx context.Context, w io.Writer, args ...string) (last []byte, err error) {
	args = slices.Concat([]string{"--output=json", "--all", "--no-pager"}, args) // without --all, a long message is null
	if s.Target != "" {
		args = append(args, "--unit="+s.Target)
	}
	said, err := remote.Run(ctx, &remote.Lines{Take: func(lines []byte) error {
		last = append(last[:0], lines[bytes.LastIndexByte(lines[:len(lines)-1], '\n')+1:]...)
		_, err := w.Write(lines)
		return err
	}}, "journalctl", args...)
	// It succeeds even if it had to pass over files, and says so.
	switch first, _, _ := strings.Cut(said, "\n"); {
	case strings.Contains(said, "not seeing messages") || strings.Contains(said, "insufficient permissions"):
		err = source.WithHint(errors.New("this user may not read all of the journal"), "use sudo, or join the group systemd-journal")
	case err == nil && (strings.Contains(first, "No journal files") || strings.Contains(said, "ignoring file") || strings.Contains(said, "corrupt")):
		err = errors.New(remote.Quote(first))
	}
	return last, err
}
