package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestOddThingsInADirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "logs/app", entry(1, "a"))
	must(t, os.Symlink("app", "logs/current"))
	must(t, os.Symlink(".", "logs/here"))
	must(t, os.Symlink("self", "logs/self"))
	must(t, syscall.Mkfifo("logs/fifo", 0o600))
	records, problems := summary(t, Open([]string{"logs"}, OpenOptions{}))
	want := "[{logs/fifo not a regular file, skipped: name it as an input to read it} {logs/self too many levels of symbolic links}]"
	if records != "logs/app:a" || problems != want {
		t.Errorf("got %s and %s", records, problems)
	}
}

func TestNamedFIFOIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("fifo", 0o600))
	written := make(chan error)
	go func() { written <- os.WriteFile("fifo", []byte(entry(1, "a")), 0) }()
	if records, problems := summary(t, Open([]string{"fifo"}, OpenOptions{})); records != "fifo:a" || problems != "[]" {
		t.Errorf("got %s and %s", records, problems)
	}
	must(t, <-written)
}

func TestFileThatClaimsToBeEmptyIsRead(t *testing.T) {
	if records, problems := summary(t, Open([]string{"/proc/sys/kernel/ostype"}, OpenOptions{})); !strings.HasSuffix(records, ":Linux") {
		t.Errorf("got %s and %s", records, problems)
	}
}

func TestMoreFilesThanDescriptors(t *testing.T) {
	const files, descriptors = 300, 40
	dir := t.TempDir()
	for i := range files {
		writeFile(t, filepath.Join(dir, fmt.Sprint(i)), entry(1, "a"))
	}
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: descriptors, Max: limit.Max}))
	records, stats := collect(t.Context(), Open([]string{dir}, OpenOptions{}), Options{Workers: 8})
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	if len(records) != files || len(stats.Problems) > 0 {
		t.Errorf("got %d records and %v", len(records), stats.Problems)
	}
}

func TestFileChangesDuringTheRead(t *testing.T) {
	const records = 5000
	log := strings.Repeat(entry(1, "a")+"\n", records)
	for _, s := range strategies() {
		if s.piped || s.opts.ChunkSize != 100 {
			continue
		}
		for _, size := range []int{0, 10_000, 2 * len(log)} {
			dir := t.TempDir()
			path := writeFile(t, filepath.Join(dir, "a"), log)
			writeFile(t, filepath.Join(dir, "b"), "\n"+log)
			var inA, inB atomic.Int64
			s.opts.ChunkSize = 20_000
			stats := Open([]string{dir}, OpenOptions{}).Read(t.Context(), s.opts, func() func(*Record) bool {
				return func(r *Record) bool {
					if r.File != path {
						inB.Add(1)
					} else if inA.Add(1) == 10 {
						return os.Truncate(path, int64(size)) == nil
					}
					return true
				}
			})
			want := fmt.Sprint([]Problem{{File: path, Message: "the file was truncated while it was being read"}})
			if size > len(log) {
				want = "[]"
			}
			if fmt.Sprint(stats.Problems) != want || inB.Load() != records || (inA.Load() == records) != (size > len(log)) {
				t.Errorf("%v, resized to %d: %d and %d records, problems %v", s, size, inA.Load(), inB.Load(), stats.Problems)
			}
		}
	}
}
