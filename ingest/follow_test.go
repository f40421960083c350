//go:build unix

package ingest

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

// A watcher follows some paths, and checks what arrives.
type watcher struct {
	*testing.T
	records chan string
}

func watch(t *testing.T, opts OpenOptions, paths ...string) watcher {
	w, done := watcher{t, make(chan string, 1000)}, make(chan Stats)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		done <- Follow(paths, FollowOptions{OpenOptions: opts}).Read(ctx, Options{Workers: 2}, func() func(*Record) bool {
			return func(r *Record) bool { w.records <- string(r.Raw); return true }
		})
	}()
	t.Cleanup(func() {
		cancel()
		if stats := <-done; len(stats.Problems) > 0 || len(w.records) > 0 {
			t.Errorf("%d records too many, and problems %v", len(w.records), stats.Problems)
		}
	})
	return w
}

// expect waits for just these records, in any order.
func (w watcher) expect(records ...string) {
	w.Helper()
	missing := map[string]bool{}
	for _, r := range records {
		missing[r] = true
	}
	for len(missing) > 0 {
		select {
		case r := <-w.records:
			if !missing[r] {
				w.Fatalf("got %q, while waiting for %v", r, missing)
			}
			delete(missing, r)
		case <-time.After(time.Minute):
			w.Fatalf("never got %v", missing)
		}
	}
}

func (w watcher) add(path, text string) {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(w, err)
	_, err = f.WriteString(text)
	must(w, err)
	must(w, f.Close())
}

func TestFollowingLosesAndRepeatsNothing(t *testing.T) {
	line := func(word string) string { return entry(1, word) }
	a, b, c, d := line("a"), line("b"), line("c"), line("d")
	for name, rotate := range map[string]func(w watcher, log string){
		"rename, with a writer that goes on": func(w watcher, log string) {
			must(w, os.Rename(log, log+".1"))
			w.add(log, textOf(c))
			w.expect(c)
			w.add(log+".1", b[9:]+"\n")
			w.expect(b)
		},
		"copytruncate": func(w watcher, log string) {
			writeFile(w, log+".1", textOf(a, b))
			writeFile(w, log, textOf(c, line("longer than before")))
			w.expect(b, c, line("longer than before"))
		},
		"compression": func(w watcher, log string) {
			w.add(log, b[9:]+"\n")
			writeFile(w, log+".1.gz", gzipped(textOf(a, b)))
			must(w, os.Remove(log))
			w.expect(b)
		},
		"two rotations between polls": func(w watcher, log string) {
			w.add(log, b[9:]+"\n")
			must(w, os.Rename(log, log+".2"))
			writeFile(w, log+".1.gz", gzipped(textOf(c)))
			w.expect(b, c)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, path := range []string{"", "/app.log"} {
				dir := t.TempDir()
				log := writeFile(t, dir+"/app.log", textOf(a)+b[:9])
				w := watch(t, OpenOptions{}, dir+path)
				w.expect(a)
				rotate(w, log)
				w.add(log, textOf(d))
				w.expect(d)
			}
		})
	}
}

func TestACopyIsKnownWhenAnotherWasSeenFirst(t *testing.T) {
	t.Parallel()
	dir, a, b, c := t.TempDir(), entry(1, "a"), entry(1, "b"), entry(1, "c")
	log := writeFile(t, dir+"/app.log", "")
	writeFile(t, log+".1", textOf(a))
	w := watch(t, OpenOptions{}, dir)
	w.expect(a)
	w.add(log, textOf(b))
	w.expect(b)
	must(t, os.Rename(log+".1", log+".2"))
	writeFile(t, log+".1", textOf(b))
	writeFile(t, log, textOf(c))
	w.expect(c)
}

func TestATraceThatPausesIsOneRecord(t *testing.T) {
	t.Parallel()
	r, pipe := io.Pipe()
	w := watch(t, OpenOptions{Stdin: r}, Stdin)
	start, rest := "2026-03-10 02:35:07 ERROR failed\n\tat a.B.c(B.java:1)\n", "\tat a.B.d(B.java:2)\n"
	for _, text := range []string{textOf(entry(1, "a")) + start, rest + textOf(entry(2, "b"))} {
		_, err := io.WriteString(pipe, text)
		must(t, err)
		time.Sleep(2 * lineWait)
	}
	w.expect(entry(1, "a"), strings.TrimSpace(start+rest), entry(2, "b"))
}
