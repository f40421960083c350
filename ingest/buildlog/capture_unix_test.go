//go:build unix

package buildlog

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

func script(t *testing.T, text string) Command {
	dir := t.TempDir()
	return Command{Args: []string{"sh", "-c", text}, Dir: dir, Artifacts: filepath.Join(dir, "artifacts")}
}

// capture returns a run and the text of its artifacts.
func capture(ctx context.Context, t *testing.T, c Command) (run *Run, texts []string) {
	t.Helper()
	run, err := Capture(ctx, c)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range run.Artifacts {
		file, err := os.Open(a.Path)
		if err != nil {
			t.Fatal(err)
		}
		text, err := readText(file, maxPatch)
		if err = errors.Join(err, file.Close()); err != nil || int64(len(text)) != a.Size {
			t.Fatalf("%s holds %d bytes of %d: %v", a.Path, len(text), a.Size, err)
		}
		texts = append(texts, string(text))
	}
	return run, texts
}

func TestCaptureKeepsEverythingForItsOwnerAlone(t *testing.T) {
	t.Setenv("BUILD_TOKEN", "hunter2")
	c := script(t, `: hunter2; echo "$BUILD_TOKEN"; printf 'no end' >&2; exit 3`)
	run, texts := capture(t.Context(), t, c)
	if run.ExitCode != 3 || texts[1] != "[REDACTED]\n" || texts[2] != "no end" {
		t.Errorf("status %d and %q", run.ExitCode, texts)
	}
	if !regexp.MustCompile(`^\S+Z stdout F \[REDACTED\]\n\S+Z stderr F no end\n$`).MatchString(texts[0]) {
		t.Errorf("the merged log is %q", texts[0])
	}
	for _, want := range []string{`"argv"`, c.Dir, `"exitCode": 3`, `"durationMs"`, `"timedOut": false`, `"truncated": false`, `"BUILD_TOKEN"`} {
		if !strings.Contains(texts[3], want) || strings.Contains(texts[3], "hunter2") {
			t.Errorf("want %s and no variable's value in\n%s", want, texts[3])
		}
	}
	// A file that others could read is replaced, not written to.
	if err := os.Chmod(run.Artifacts[0].Path, 0o644); err != nil {
		t.Fatal(err)
	}
	run, _ = capture(t.Context(), t, c)
	for _, a := range append(run.Artifacts, Artifact{Path: c.Artifacts, Whole: true}) {
		if info, err := os.Stat(a.Path); err != nil || info.Mode().Perm()&0o077 != 0 || !a.Whole {
			t.Errorf("%+v: %v, %v", a, info.Mode(), err)
		}
	}
}

func TestCaptureGivesASignalAsAShellDoes(t *testing.T) {
	if run, _ := capture(t.Context(), t, script(t, "kill -9 $$")); run.ExitCode != 137 {
		t.Errorf("status %d", run.ExitCode)
	}
}

func TestStoppingEndsTheWholeProcessGroup(t *testing.T) {
	for name, want := range map[string]int{`"timedOut": true`: ExitTimeout, `"interrupted": true`: exitInterrupted} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The grandchild ignores the polite signal, and holds the FIFO open for as long as it lives.
			c := script(t, `(trap '' TERM; exec sleep 600) >alive 2>&1 & sleep 600`)
			alive := filepath.Join(c.Dir, "alive")
			if err := syscall.Mkfifo(alive, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			ended := make(chan error)
			go func() {
				fifo, err := os.Open(alive)
				if want == exitInterrupted {
					interrupt()
				}
				if err == nil {
					_, err = io.ReadAll(fifo)
					err = errors.Join(err, fifo.Close())
				}
				ended <- err
			}()
			if want == ExitTimeout {
				c.Timeout = time.Second
			}
			if run, texts := capture(ctx, t, c); run.ExitCode != want || !strings.Contains(texts[3], name) {
				t.Errorf("status %d and\n%s", run.ExitCode, texts[3])
			}
			select {
			case err := <-ended:
				if err != nil {
					t.Fatal(err)
				}
			case <-time.After(time.Minute):
				t.Fatal("the grandchild lives on")
			}
		})
	}
}

func TestOutputThatADaemonHoldsOpenIsMarkedTruncated(t *testing.T) {
	t.Parallel()
	// The loop ends by itself once nothing reads its output.
	run, texts := capture(t.Context(), t, script(t, `(while echo tick; do sleep 1; done) & echo done`))
	if run.ExitCode != 0 || run.Artifacts[0].Whole || !strings.Contains(texts[1], "done\n") || !strings.Contains(texts[3], `"truncated": true`) {
		t.Errorf("%+v and %q", run, texts)
	}
}

func TestACommandThatCannotStartLeavesNoFiles(t *testing.T) {
	c := script(t, "")
	c.Args = []string{"./absent"}
	_, err := Capture(t.Context(), c)
	if left, _ := os.ReadDir(c.Artifacts); err == nil || !strings.HasPrefix(err.Error(), "cannot run ./absent: ") || len(left) > 0 {
		t.Errorf("%v, and %d files", err, len(left))
	}
}
