// Package view is the full-screen view of logtriage watch.
package view

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"github.com/logtriage/logtriage/report/triage"
)

// framesPerSecond is enough for scrolling to feel direct. Each frame wakes the process, even when idle.
const framesPerSecond = 15

// Options says where and how to draw.
type Options struct {
	Out    io.Writer // a terminal
	Color  bool
	SaveIn string // the folder for pages and snapshots
}

// A View draws the frames that it is given. Its methods never wait for the terminal.
type View struct {
	opts    Options
	frame   atomic.Pointer[triage.Frame]
	warning atomic.Pointer[string]
	changed chan struct{}
}

// The messages of a model, beside keys and sizes.
type (
	notice string // one printable line
	stale  notice
	ended  struct{}
)

// New returns a View that has not yet touched the terminal.
func New(opts Options) *View { return &View{opts: opts, changed: make(chan struct{}, 1)} }

// Show has a frame drawn, unless a later one comes first.
func (v *View) Show(f *triage.Frame) {
	if old := v.frame.Swap(f); old == nil || old.Screen != f.Screen || old.Records != f.Records || !old.Time.Equal(f.Time) || old.Reading != f.Reading {
		v.wake()
	}
}

// Warn shows one printable line for a while.
func (v *View) Warn(text string) {
	v.warning.Store(&text)
	v.wake()
}

func (v *View) wake() {
	select {
	case v.changed <- struct{}{}:
	default:
	}
}

// Run calls watch, and holds the terminal until the user leaves, ctx ends or watch fails. It returns once watch has.
func (v *View) Run(ctx context.Context, watch func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	program := tea.NewProgram(newModel(v.opts), tea.WithOutput(v.opts.Out), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	watched := make(chan error, 1)
	go func() {
		defer func() {
			if failure := recover(); failure != nil {
				program.Kill() // which gives the terminal back
				program.Wait()
				panic(failure)
			}
		}()
		err := watch(ctx)
		if watched <- err; err != nil {
			stop()
		}
		program.Send(ended{})
	}()
	go v.relay(ctx, program)
	_, err := program.Run()
	stop()
	return errors.Join(<-watched, err)
}

func (v *View) relay(ctx context.Context, program *tea.Program) {
	for {
		select {
		case <-ctx.Done():
			program.Quit()
			return
		case <-v.changed:
		}
		if text := v.warning.Swap(nil); text != nil {
			program.Send(notice(*text))
		}
		if f := v.frame.Load(); f != nil {
			program.Send(f)
		}
	}
}
