package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/logtriage/logtriage/ingest/redact"
)

// streams is a command's standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// A hinted error comes with the likely fix.
type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

func withHint(err error, format string, args ...any) error {
	return hinted{err, fmt.Sprintf(format, args...)}
}

const hintPrefix = "hint: "

// warn prints one line. The arguments may hold file names or log text.
func (s streams) warn(format string, args ...any) {
	fmt.Fprintln(s.err, "logtriage:", redact.Printable(fmt.Sprintf(format, args...)))
}

func (s streams) hint(format string, args ...any) {
	fmt.Fprintln(s.err, hintPrefix+redact.Printable(fmt.Sprintf(format, args...)))
}

// say prints a message from one of the stages, which may end in a line with a hint.
func (s streams) say(message string) {
	what, hint, hasHint := strings.Cut(message, "\n"+hintPrefix)
	s.warn("%s", what)
	if hasHint {
		s.hint("%s", hint)
	}
}

// fail prints err and its hint, and returns the exit status for it.
func (s streams) fail(err error) int {
	s.say(err.Error())
	if h, ok := errors.AsType[hinted](err); ok {
		s.hint("%s", h.hint)
	}
	return exitTrouble
}

// wrote returns the exit status for the outcome of writing results. A reader
// that has seen enough, such as head(1), is no failure; a full disk is.
func (s streams) wrote(err error) int {
	if err == nil || isClosedPipe(err) {
		return exitOK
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

// color reports whether results may use colour.
func (s streams) color() bool { return isCapableTerminal(s.out) && os.Getenv("NO_COLOR") == "" }

// width returns the columns of the terminal that shows the results, or 0.
func (s streams) width() int {
	if f, ok := s.out.(*os.File); ok {
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil {
			return columns
		}
	}
	return 0
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func isCapableTerminal(stream any) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }
