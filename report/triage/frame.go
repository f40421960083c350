package triage

import (
	"bytes"
	"io"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/outfile"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/watch"
	"github.com/logtriage/logtriage/severity"
)

type (
	// A Screen is findings in words.
	Screen = watch.Screen
	// A Chart is one service's errors over time.
	Chart = watch.Chart
	// A Row is a cause or a signature.
	Row = watch.Row
	// A Line is a record, or a step of a cause's chain.
	Line = watch.Line
)

// A Frame is what a watch knows at some moment, ready for a view. It never changes.
type Frame struct {
	*Screen           // nil until there are findings
	Time    time.Time // the log's present
	Records int64     // all that were read
	Reading bool      // it is behind the logs
	Open    bool      // an alert is

	// SavePage saves the frame as a page, and SaveSnapshot the window as it is by then.
	SavePage, SaveSnapshot func(path string) error
}

var pageFile = outfile.Kind{Name: "a page", Is: func(start []byte) bool {
	return bytes.HasPrefix(bytes.ToLower(start), []byte("<!doctype html>")) && bytes.Contains(start, []byte("logtriage"))
}}

// framer returns a function that shows each state as a frame.
func (s *Session) framer(w *Watch, watcher **watch.Watcher) func(watch.State) {
	var worded *severity.Findings
	var screen *Screen
	page := report.Options{Flags: s.Flags(), Inputs: s.config.Inputs}
	return func(state watch.State) {
		if state.Findings != worded {
			worded, screen = state.Findings, watch.NewScreen(state.Findings, state.Time)
		}
		w.Show(&Frame{
			Screen: screen, Time: state.Time, Records: state.Records, Reading: state.Reading, Open: state.Open,
			SavePage: func(path string) error {
				return cannotSave("page", path, pageFile.Write(path, func(w io.Writer) error { return report.Write(w, state.Findings, report.HTML, page) }))
			},
			SaveSnapshot: func(path string) error {
				return cannotSave("snapshot", path, (*watcher).Use(func(t *aggregate.Tally) error { return snapshotFile.Write(path, t.Save) }))
			},
		})
	}
}
