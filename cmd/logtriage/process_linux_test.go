package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const errorLine = `{"ts":"2026-03-10T02:35:10Z","level":"error","message":"disk is slow"}` + "\n"

// opened returns f, which the test's end closes.
func opened(t *testing.T) func(*os.File, error) *os.File {
	return func(f *os.File, err error) *os.File {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Close() }) // the test may have closed it
		return f
	}
}

func newPipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	return opened(t)(r, err), opened(t)(w, err)
}

func newTerminal(t *testing.T) (screen, tty *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no pseudo-terminals:", err)
	}
	opened(t)(screen, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil {
		t.Fatal(err)
	}
	return screen, opened(t)(os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0))
}

func process(t *testing.T, args ...string) (cmd *exec.Cmd, out, errs *bytes.Buffer) {
	cmd, out, errs = exec.CommandContext(t.Context(), "logtriage", args...), new(bytes.Buffer), new(bytes.Buffer)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(errorLine), out, errs
	cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=")
	return cmd, out, errs
}

func TestInterruptPrintsTheSummarySoFarAndKeepsTheEarlierSnapshot(t *testing.T) {
	snapshot := filepath.Join(t.TempDir(), "keep.snap")
	succeed(t, strings.NewReader(errorLine), "--save", snapshot)
	cmd, out, errs := process(t, "--json", "--save", snapshot)
	r, w := newPipe(t)
	cmd.Stdin = r
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// More than the pipe holds, so the write ends only once the scan is under way.
	if _, err := w.WriteString(strings.Repeat(errorLine, 60_000)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	status := exitStatus(cmd.Wait())
	for _, want := range []string{`"complete":false`, `"malformed":0`, "disk is slow", "logtriage: interrupted"} {
		if status != exitInterrupted || !strings.Contains(out.String()+errs.String(), want) {
			t.Fatalf("exit status %d; want 130 and %s in\n%s%s", status, want, out, errs)
		}
	}
	if kept := succeed(t, nil, "--json", snapshot); !strings.Contains(kept, `"complete":true`) {
		t.Errorf("the good snapshot was replaced: %s", kept)
	}
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	r, closed := newPipe(t)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	full := opened(t)(os.OpenFile("/dev/full", os.O_WRONLY, 0))
	for _, tc := range []struct {
		args, message string
		out           *os.File
		status        int
	}{
		{"scan", "", closed, exitOK},
		{"show", "", closed, exitOK},
		{"--save -", "broken pipe", closed, exitTrouble},
		{"scan", "no space left", full, exitTrouble},
		{"show", "no space left", full, exitTrouble},
		{"--help", "no space left", full, exitTrouble},
		{"--save -", "no space left", full, exitTrouble},
	} {
		cmd, _, errs := process(t, strings.Fields(tc.args)...)
		cmd.Stdout = tc.out
		status := exitStatus(cmd.Run())
		if status != tc.status || !strings.Contains(errs.String(), tc.message) || tc.message == "" && errs.Len() > 0 {
			t.Errorf("%s: exit status %d and %q, want %d and %q", tc.args, status, errs, tc.status, tc.message)
		}
	}
}

func TestTerminalIsNeitherInputNorAPlaceForSnapshots(t *testing.T) {
	_, tty := newTerminal(t)
	cmd, _, errs := process(t)
	cmd.Stdin = tty
	if status := exitStatus(cmd.Run()); status != exitTrouble || !strings.HasPrefix(errs.String(), "logtriage: no input\nhint: ") {
		t.Errorf("no input: exit status %d and %q", status, errs)
	}
	cmd, _, errs = process(t, "--save", "-")
	cmd.Stdout = tty
	if status := exitStatus(cmd.Run()); status != exitTrouble || !strings.Contains(errs.String(), "terminal") {
		t.Errorf("--save -: exit status %d and %q", status, errs)
	}
}

func TestColourOnATerminalUnlessRefused(t *testing.T) {
	for noColor, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		screen, tty := newTerminal(t)
		cmd, _, _ := process(t)
		cmd.Stdout, cmd.Env = tty, append(cmd.Env, noColor)
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
		_ = tty.Close()
		shown, _ := io.ReadAll(screen) // ends in EIO
		if bytes.Contains(shown, []byte("\x1b[")) != want || !bytes.Contains(shown, []byte("disk is slow")) {
			t.Errorf("%s: %q", noColor, shown)
		}
	}
}

func TestProgressIsDrawnOnlyForALongRead(t *testing.T) {
	for delay, want := range map[time.Duration]bool{time.Hour: false, -time.Second: true} {
		var screen bytes.Buffer
		update, erase := (&progress{&screen, delay}).start("reading")
		update(1<<20, 4<<20)
		drawn := strings.Contains(screen.String(), "25%")
		erase()
		if drawn != want || drawn && !strings.HasSuffix(screen.String(), "\r") {
			t.Errorf("after a delay of %v: %q", delay, &screen)
		}
	}
}
