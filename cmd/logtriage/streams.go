package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/triage"
)

// streams is a command's standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// warn prints one line. The arguments may hold file names or log text.
func (s streams) warn(format string, args ...any) {
	s.say(triage.Warning{Text: fmt.Sprintf(format, args...)})
}

// say prints each warning on a line, and its hint on another.
func (s streams) say(warnings ...triage.Warning) {
	for _, w := range warnings {
		if commandNamed(w.File) != nil {
			w.Hint = "a command comes before its flags: logtriage " + w.File + " ..."
		}
		fmt.Fprintln(s.err, "logtriage:", redact.Printable(w.Text))
		if w.Hint != "" {
			fmt.Fprintln(s.err, "hint:", redact.Printable(w.Hint))
		}
	}
}

// fail prints err and its hint, and returns the exit status for it.
func (s streams) fail(err error) int {
	s.say(triage.WarningOf(err))
	return exitTrouble
}

// wrote returns the exit status for the outcome of writing results. A reader
// that has seen enough, such as head(1), is no failure; a full disk is.
func (s streams) wrote(err error) int {
	if err == nil || isClosedPipe(err) {
		return exitOK
	}
	if errors.Is(err, report.ErrBudget) {
		return s.fail(err)
	}
	return s.fail(fmt.Errorf("cannot write the output: %w", err))
}

// print writes text as the command's whole result.
func (s streams) print(text string) int {
	_, err := io.WriteString(s.out, text)
	return s.wrote(err)
}

func isClosedPipe(err error) bool {
	const errorBrokenPipe, errorNoData = syscall.Errno(109), syscall.Errno(232)
	if runtime.GOOS == "windows" {
		return errors.Is(err, errorBrokenPipe) || errors.Is(err, errorNoData)
	}
	return errors.Is(err, syscall.EPIPE)
}

// style returns how to write results in format.
func (s streams) style(format string) triage.Style {
	style := triage.Style{Format: report.Format(format), Color: isCapableTerminal(s.out) && os.Getenv("NO_COLOR") == ""}
	if f, ok := unguarded(s.out).(*os.File); ok {
		style.Width, _, _ = term.GetSize(int(f.Fd())) // what is no terminal has no width
	}
	return style
}

func isTerminal(stream any) bool {
	if w, ok := stream.(io.Writer); ok {
		stream = unguarded(w)
	}
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func isCapableTerminal(stream any) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }
