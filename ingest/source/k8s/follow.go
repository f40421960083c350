package k8s

import (
	"context"
	"io"
	"math"
	"sync/atomic"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

const (
	// listEvery is how soon a new pod or event is seen. Each listing runs kubectl twice.
	listEvery = 3 * time.Second
	// When the kubelet rotates a log, its stream may fall silent with no error. So a quiet one is
	// opened again, after a wait that doubles from minQuiet while that brings nothing.
	minQuiet, maxQuiet = 10 * time.Second, 2 * time.Minute
	// patience is how many reads in a row may fail unreported, as some do while a pod goes away.
	patience = 5
)

// Follow runs a kubectl for each container, as one refuses to follow more than five.
func (s *store) Follow(ctx context.Context, found func(...source.Stream)) {
	feed := remote.NewFeed(found)
	defer feed.Wait()
	containers, err := s.start(ctx)
	if feed.Report(ctx, s.Input, err); err != nil {
		return
	}
	feed.Add(s.eventsName(), func(ctx context.Context, w io.Writer) error {
		followed, written := map[string]*atomic.Pointer[container]{}, map[string]bool{}
		for {
			s.followNew(feed, followed, containers)
			if s.wants(s.eventsName()) {
				feed.Report(ctx, s.eventsName(), s.writeNew(ctx, w, containers, written))
			}
			if !remote.Sleep(ctx, listEvery) {
				return nil
			}
			listed, err := s.containers(ctx)
			if feed.Report(ctx, s.Input, err); err == nil {
				containers = listed
			}
		}
	})
}

func (s *store) writeNew(ctx context.Context, w io.Writer, containers []container, written map[string]bool) error {
	happenings, err := s.happenings(ctx, containers)
	for _, h := range happenings {
		if !written[h.id] {
			_, _ = w.Write(h.record()) // fails only with ctx
		}
	}
	if err == nil {
		clear(written) // what has left the listing does not come back
	}
	for _, h := range happenings {
		written[h.id] = true
	}
	return err
}

// followNew gives each follower its container's latest state, or nil if it is gone, and starts those that are missing.
func (s *store) followNew(feed *remote.Feed, followed map[string]*atomic.Pointer[container], containers []container) {
	listed := map[string]bool{}
	for _, c := range containers {
		key := c.Metadata.UID + c.streamName()
		if listed[key] = true; followed[key] != nil {
			followed[key].Store(&c)
		} else if s.wants(c.streamName()) && (c.hasCurrent(s.Since) || c.hasPrevious(s.Since)) {
			state := new(atomic.Pointer[container])
			state.Store(&c)
			followed[key] = state
			feed.Add(c.streamName(), func(ctx context.Context, w io.Writer) error {
				s.newLog(c, w).follow(ctx, feed, state)
				return nil
			})
		}
	}
	for key, state := range followed {
		if !listed[key] {
			state.Store(nil)
			delete(followed, key)
		}
	}
}

// follow reads each of a container's runs until its pod is gone.
func (l *log) follow(ctx context.Context, feed *remote.Feed, state *atomic.Pointer[container]) {
	l.seen, l.to = new(remote.Seen), math.MaxInt64
	var previous termination // the last run that was read as the previous one
	finished, failed, quiet := -1, 0, minQuiet
	for c := state.Load(); c != nil; c = state.Load() {
		if t := c.LastState.Terminated; c.hasPrevious(time.Unix(0, max(l.from, l.latest))) && *t != previous {
			previous = *t
			feed.Report(ctx, c.streamName()+previousMark, l.read(ctx, "--previous"))
		}
		var err error
		switch {
		case c.State.Waiting != nil || finished == c.RestartCount:
		case c.State.Terminated == nil:
			err = l.readUntilQuiet(ctx, &quiet)
		default:
			if err = l.read(ctx, "--follow=false"); err == nil {
				finished = c.RestartCount
			}
		}
		if failed++; err == nil {
			failed = 0
		}
		if failed == 0 || failed >= patience {
			feed.Report(ctx, c.streamName(), err)
		}
		if !remote.Sleep(ctx, min(time.Duration(1+failed)*time.Second, minQuiet)) {
			return
		}
	}
}

func (l *log) readUntilQuiet(ctx context.Context, quiet *time.Duration) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	timer := time.AfterFunc(*quiet, stop)
	defer timer.Stop()
	l.heard = func(fresh bool) {
		if fresh {
			*quiet = minQuiet
		}
		timer.Reset(*quiet)
	}
	defer func() { l.heard = func(bool) {} }()
	err := l.read(reading, "--follow")
	if reading.Err() != nil {
		*quiet = min(2**quiet, maxQuiet)
		return nil
	}
	return err
}
