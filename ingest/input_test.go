package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// summary reads in with one worker, and returns the records as file:message and the problems.
func summary(t *testing.T, in *Input) (records, problems string) {
	t.Helper()
	all, stats := collect(t.Context(), in, Options{Workers: 1})
	var list []string
	for _, r := range all {
		list = append(list, filepath.ToSlash(r.file)+":"+r.message)
	}
	return strings.Join(list, " "), filepath.ToSlash(listed(stats.Problems))
}

// listed prints problems without their hints.
func listed(problems []Problem) string {
	var list []string
	for _, p := range problems {
		list = append(list, "{"+p.File+" "+p.Message+"}")
	}
	return fmt.Sprint(list)
}

func TestDirectoriesAreReadInOrderAndFilesOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "logs/b.log", entry(1, "b"))
	writeFile(t, "logs/a/deep.gz", gzipped(entry(1, "deep")))
	writeFile(t, "logs/c.log", entry(1, "c"))
	records, problems := summary(t, Open([]string{"logs/c.log", "logs/", "missing", "./logs/b.log", "logs"}, OpenOptions{}))
	if want := "logs/c.log:c logs/a/deep.gz:deep logs/b.log:b"; records != want {
		t.Errorf("records are %s, want %s", records, want)
	}
	if !strings.HasPrefix(problems, "[{missing ") || strings.Count(problems, "missing") != 1 {
		t.Errorf("problems are %s, want the missing file, named once", problems)
	}
}

func TestAllowIsAskedOfEveryFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "logs/open", entry(1, "a"))
	writeFile(t, "logs/private", entry(1, "b"))
	records, problems := summary(t, Open([]string{"logs"}, OpenOptions{Allow: func(path string) error {
		if filepath.Base(path) == "private" {
			return errors.New("not allowed")
		}
		return nil
	}}))
	if records != "logs/open:a" || problems != "[{logs/private not allowed}]" {
		t.Errorf("got %s and %s", records, problems)
	}
}

func TestSecondReadSeesTheFirstOnesBytes(t *testing.T) {
	first, later := textOf(entry(1, "a")), textOf(entry(2, "later"), entry(3, "later"))
	for name, tc := range map[string]struct {
		change           func(t *testing.T)
		records, problem string
	}{
		"appended": {func(t *testing.T) { writeFile(t, "log", first+later) }, "log:a", "[]"},
		"rotated": {func(t *testing.T) {
			must(t, os.Rename("log", "log.1"))
			writeFile(t, "log", later)
		}, "log:a", "[]"},
		"replaced":             {func(t *testing.T) { must(t, os.Rename(writeFile(t, "new", later), "log")) }, "", "replaced"},
		"truncated":            {func(t *testing.T) { writeFile(t, "log", "") }, "", "truncated"},
		"truncated, then grew": {func(t *testing.T) { writeFile(t, "log", later) }, "", "truncated"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			in := Open([]string{writeFile(t, "log", first)}, OpenOptions{})
			summary(t, in)
			tc.change(t)
			if records, problems := summary(t, in); records != tc.records || !strings.Contains(problems, tc.problem) {
				t.Errorf("got %q and %s, want %q and %s", records, problems, tc.records, tc.problem)
			}
		})
	}
}

func TestPipeIsReadAgainOnlyFromASpool(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for reread, want := range map[bool]string{true: "-:a []", false: " [{- a pipe cannot be read twice}]"} {
		in := Open([]string{Stdin, Stdin}, OpenOptions{Stdin: strings.NewReader(gzipped(entry(1, "a"))), Reread: reread})
		summary(t, in)
		if records, problems := summary(t, in); records+" "+problems != want {
			t.Errorf("reread=%t: got %s %s, want %s", reread, records, problems, want)
		}
		must(t, in.Close())
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// A stalled reader says when it is asked for more than it has, and then blocks.
type stalled struct {
	asked func()
	until <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.asked()
	<-s.until
	return 0, io.EOF
}

func TestInterruptEndsABlockedPipeAndKeepsWhatCame(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	sent := textOf(entry(1, "a"), entry(2, "b")) + entry(3, "half written")[:20]
	stdin := io.MultiReader(strings.NewReader(sent), stalled{interrupt, t.Context().Done()})
	records, stats := collect(ctx, Open([]string{Stdin}, OpenOptions{Stdin: stdin}), Options{Workers: 3})
	if len(records) != 2 || !stats.Interrupted || stats.Malformed > 0 || len(stats.Problems) > 0 {
		t.Errorf("got %v and %+v, want two records and only the interruption", records, stats)
	}
}

func TestSnapshotsAreHandedOverInInputOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	var got, want []string
	for i := range 40 {
		name := fmt.Sprintf("%02d", i)
		if i%3 == 0 {
			writeFile(t, name, entry(1, "a"))
			continue
		}
		writeFile(t, name, SnapshotMagic+name)
		want = append(want, name+SnapshotMagic+name)
	}
	_, stats := collect(t.Context(), Open([]string{"."}, OpenOptions{}), Options{Workers: 8, Snapshot: func(name string, r io.Reader) error {
		data, err := io.ReadAll(r)
		if got = append(got, name+string(data)); name == "01" {
			return fmt.Errorf("damaged: %w", io.EOF)
		}
		return err
	}})
	if !slices.Equal(got, want) || stats.Files != 14 || listed(stats.Problems) != "[{01 damaged: EOF}]" {
		t.Errorf("got %q and %+v", got, stats)
	}
}

func TestOpenText(t *testing.T) {
	const want = "café\n"
	for _, data := range []string{want, "\uFEFF" + want, gzipped(want), zstded(inUTF16(want, false))} {
		r, err := OpenText(strings.NewReader(data))
		must(t, err)
		if got, err := io.ReadAll(r); string(got) != want || err != nil {
			t.Errorf("%q gives %q, %v", data, got, err)
		}
		must(t, r.Close())
	}
	if _, err := OpenText(strings.NewReader(gzipped(want)[:4])); err == nil {
		t.Error("a gzip header that is cut off gave no error")
	}
}
