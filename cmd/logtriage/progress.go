package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// A read that ends sooner than this needs no sign of life.
	progressDelay = 500 * time.Millisecond
	progressRate  = 100 * time.Millisecond
)

// A progress draws a bar for each long read. The nil progress draws nothing.
type progress struct {
	terminal io.Writer
	delay    time.Duration
}

func progressOn(w io.Writer) *progress {
	if !isCapableTerminal(w) {
		return nil
	}
	return &progress{w, progressDelay}
}

// start returns an ingest.Options.Progress for one read, and a function that erases the bar.
func (p *progress) start(activity string) (update func(done, total int64), erase func()) {
	if p == nil {
		return nil, func() {}
	}
	var bar *progressbar.ProgressBar
	due := time.Now().Add(p.delay)
	// A bar that cannot be drawn is no reason to stop reading, so its errors are dropped.
	update = func(done, total int64) {
		if bar == nil && time.Now().After(due) {
			bar = p.newBar(activity, total)
		}
		if bar != nil {
			_ = bar.Set64(done)
		}
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

func (p *progress) newBar(activity string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(p.terminal),
		progressbar.OptionSetDescription(activity),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(progressRate),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that could draw after the bar is erased
		progressbar.OptionClearOnFinish(),
	)
}
