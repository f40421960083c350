package triage

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/jsonw"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/watch"
	"github.com/logtriage/logtriage/report/internal/words"
)

// A window under leastWindow has no calm to set an incident against.
const defaultWindow, leastWindow = time.Hour, time.Minute

// A Watch says how to watch, and whom to tell.
type Watch struct {
	Window        time.Duration
	Replay        bool
	Exec, Webhook string

	Out        io.Writer // gets a line for each alert, and one at the end
	JSON       bool
	HookOutput io.Writer // gets what Exec prints
	// Warn is called as things go wrong, from any goroutine.
	Warn func(...Warning)
	// Show, if set, is kept up to date. Reading waits for it.
	Show func(*Frame)
}

// Options returns the options that set w.
func (w *Watch) Options() []Option {
	return []Option{
		parsedOption(&w.Window, "window", Text, "remember the last `DURATION` of the logs (default 1h)", func(text string) (time.Duration, error) {
			d, err := ParseDuration(text)
			if err == nil && d < leastWindow {
				err = errors.New("use 1m or more")
			}
			return d, err
		}),
		TextOption(&w.Exec, "exec", "run the shell command `CMD` for each alert, with its JSON on standard input"),
		TextOption(&w.Webhook, "webhook", "post each alert's JSON, which is a Slack message, to `URL`"),
		switchOption(&w.Replay, "replay", "read finished logs in time order, and give the alerts that following them would have"),
	}
}

// Check reports a mistake in w, given what is to be read.
func (w *Watch) Check(c *Config) error {
	switch {
	case c.NoRedact && w.Exec+w.Webhook != "":
		return WithHint(errors.New("--exec and --webhook get only redacted alerts"), "leave out --no-redact")
	case w.Webhook != "":
		return watch.CheckWebhook(w.Webhook)
	}
	return nil
}

// Watch follows or replays the inputs until they or ctx end, in place of Run. It also
// ends, with that error, if Out fails. Afterwards, Problems and Stats are those of the last window.
func (s *Session) Watch(ctx context.Context, w Watch) error {
	if err := w.Check(&s.config); err != nil {
		return err
	}
	if err := s.scanBaseline(ctx); err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	if w.Window = cmp.Or(w.Window, defaultWindow); !w.Replay {
		s.leavePeriodOpen()
	}
	w.Warn(s.warnings...)
	hooks := w.hooks(ctx)
	defer func() {
		for _, h := range hooks {
			h.Close()
		}
	}()
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var outErr error
	opts := watch.Options{Scan: s.opts, Baseline: s.baseline, Window: w.Window, Alert: func(a *watch.Alert) {
		for _, h := range hooks {
			h.Send(a)
		}
		if outErr = cmp.Or(outErr, w.print(a)); outErr != nil {
			stop()
		}
	}}
	opts.Warn = func(text string) { w.Warn(Warning{Text: text}) }
	var watcher *watch.Watcher
	if w.Show != nil {
		opts.Show = s.framer(&w, &watcher)
	}
	watcher, err := watch.New(opts)
	if err != nil {
		return err
	}

	var last watch.State
	var warned sync.Map
	warn := func(p ingest.Problem) {
		if _, again := warned.LoadOrStore(p, true); !again {
			w.Warn(Warning{Text: p.File + ": " + p.Message, Hint: p.Hint, File: p.File})
		}
	}
	if w.Replay {
		last, err = watcher.Replay(reading, s.in)
	} else {
		last = watcher.Follow(reading, s.follow(w.Window, warn))
	}
	_ = watcher.Use(func(t *aggregate.Tally) error { s.tally = t; return nil }) // no record is added any more
	for _, p := range s.Problems() {
		warn(p)
	}
	if s.Stats().Malformed > 0 {
		w.Warn(Warning{Text: malformed(s.Stats())})
	}
	if outErr != nil {
		return OutputError{outErr}
	} else if outErr = s.printEnd(&w, last); outErr != nil {
		return OutputError{outErr}
	}
	return err
}

// An OutputError is a failure to write alerts.
type OutputError struct{ error }

func (e OutputError) Unwrap() error { return e.error }

func (w *Watch) hooks(ctx context.Context) (hooks []*watch.Hook) {
	failed := func(err error) { w.Warn(WarningOf(err)) }
	if w.Exec != "" {
		hooks = append(hooks, watch.Exec(ctx, w.Exec, w.HookOutput, failed))
	}
	if w.Webhook != "" {
		hooks = append(hooks, watch.Webhook(ctx, w.Webhook, failed))
	}
	return hooks
}

// follow opens the inputs for following. The window of finished logs ends where they do.
func (s *Session) follow(window time.Duration, warn func(ingest.Problem)) *ingest.Input {
	var end time.Time
	for _, f := range s.in.Files() {
		if f.Info != nil && f.Info.ModTime().After(end) {
			end = f.Info.ModTime()
		}
	}
	if end.IsZero() || end.After(s.config.Now) {
		end = s.config.Now
	}
	paths, open := s.sort(s.config.Inputs, func(string) period {
		return period{since: slices.MaxFunc([]time.Time{s.asked.since, s.config.Now.Add(-window)}, time.Time.Compare)}
	})
	return ingest.Follow(paths, ingest.FollowOptions{OpenOptions: open, Since: end.Add(-window), Warn: warn})
}

func (w *Watch) print(a *watch.Alert) (err error) {
	if w.JSON {
		_, err = w.Out.Write(a.JSON())
		return err
	}
	return w.printLine(a.Time, string(a.Event), a.Text())
}

func (w *Watch) printLine(at time.Time, event, text string) error {
	_, err := fmt.Fprintf(w.Out, "%s %-7s %s\n", at.UTC().Format(time.RFC3339), event, text)
	return err
}

func (s *Session) printEnd(w *Watch, last watch.State) error {
	if !w.JSON {
		state := "No incident in the window"
		if in := last.Findings.Incident; in != nil {
			state = map[bool]string{true: "Incident, still going on: ", false: "Incident, now over: "}[in.Ongoing] + phrase.Headline(last.Findings)
		}
		return w.printLine(last.Time, "ended", words.Of(last.Records, "record")+" read. "+state)
	}
	var summary bytes.Buffer
	if err := report.Write(&summary, last.Findings, report.JSON, s.reportOptions(Style{})); err != nil {
		return err
	}
	out := bufio.NewWriter(w.Out)
	line := jsonw.New(out)
	line.Object(func() {
		line.Key("event").String("ended")
		line.Key("time").Time(last.Time)
		line.Key("records").Int(last.Records)
		line.Key("summary")
		_, _ = out.Write(bytes.TrimSpace(summary.Bytes())) // Flush returns the error
	})
	fmt.Fprintln(out)
	return out.Flush()
}
