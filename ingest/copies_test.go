package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
)

func TestAnEarlierCopyIsCountedOnce(t *testing.T) {
	short, long, longer := numbered("a", 20), numbered("a", 1000), numbered("a", 1500)
	for name, tc := range map[string]struct {
		files  folder
		copies string
	}{
		"grown":                {folder{"a": short, "b": long, "c": longer}, "[{a c} {b c}]"},
		"cut in a line":        {folder{"a": long[:40_001], "b": long}, "[{a b}]"},
		"compressed":           {folder{"a": gzipped(longer), "b": long, "c": zstded(long), "d": gzipped(short)}, "[{b a} {c a} {d a}]"},
		"the same":             {folder{"a.gz": gzipped(long), "b": long, "c": long}, "[{a.gz b} {c b}]"},
		"being compressed":     {folder{"a": long, "b": gzipped(long)[:2500]}, "[{b a}]"},
		"too short to tell":    {folder{"a": short[:minCopy-1], "b": short}, "[]"},
		"a shared banner":      {folder{"a": short + entry(1, "x"), "b": short + entry(1, "y"), "c": long}, "[]"},
		"a long shared banner": {folder{"a": long + entry(1, "x"), "b": gzipped(longer)}, "[]"},
		"more in a member":     {folder{"a": long + gzipped(numbered("a", 1400)[len(long):]+entry(1, "x")), "b": longer}, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var paths []string
			for name, data := range tc.files {
				paths = append(paths, writeFile(t, name, data))
			}
			_, stats := collect(t.Context(), Open(paths, OpenOptions{}), Options{})
			if fmt.Sprint(stats.Copies) != tc.copies || int(stats.Files)+len(stats.Copies) != len(paths) || len(stats.Problems) > 0 {
				t.Errorf("got %+v, want the copies %s", stats, tc.copies)
			}
		})
	}
}

func TestSourcesAreKnownByRedactedContent(t *testing.T) {
	t.Chdir(t.TempDir())
	rest := numbered("a", 1000)
	writeFile(t, "a", "login password=hunter2hunter2\n"+rest)
	writeFile(t, "b", "login password=swordfish12345\n"+rest)
	writeFile(t, "c", rest)
	in := Open([]string{"."}, OpenOptions{})
	before := in.Sources(t.Context())
	_, stats := collect(t.Context(), in, Options{})
	if !slices.Equal(before, stats.Sources) || before[0].Head != before[1].Head || before[0].Head == before[2].Head || before[2].Bytes != int64(len(rest)) {
		t.Errorf("got %v before the read, and %v after", before, stats.Sources)
	}
}

type store []source.Stream

func (s store) Streams(context.Context) []source.Stream { return s }

func TestAStoreIsFetchedOnce(t *testing.T) {
	fetches := 0
	in := Open(nil, OpenOptions{Reread: true, Stores: []source.Source{store{
		source.Failed("k8s:gone", errors.New("no such pod")),
		{Name: "k8s:cart", Service: "cart", Instance: "cart-0", Size: -1, Open: func(context.Context) (io.ReadCloser, error) {
			fetches++
			return io.NopCloser(strings.NewReader(entry(1, "a"))), nil
		}},
	}}})
	for range 2 {
		records, stats := outcome(t, in, Options{}, "")
		if fmt.Sprint(records) != "[k8s:cart:1 cart cart-0 a]" || !strings.Contains(stats, "no such pod") || fetches != 1 {
			t.Errorf("got %s and %s after %d fetches", records, stats, fetches)
		}
	}
	must(t, in.Close())
}

func TestAFileOverwrittenInPlaceIsReported(t *testing.T) {
	log := numbered("a", 5000)
	path := writeFile(t, t.TempDir()+"/log", log)
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	disk, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	var done, changed atomic.Bool
	stats := Open([]string{path}, OpenOptions{}).Read(t.Context(), Options{Workers: 3, ChunkSize: 20_000}, func() func(*Record) bool {
		return func(r *Record) bool {
			if raw := string(r.Raw); r.Line > 100 && done.CompareAndSwap(false, true) {
				_, err = disk.WriteAt([]byte(strings.Repeat(`\"[`, len(log)/3-1000)), 1500)
				changed.Store(raw != string(r.Raw))
			}
			return true
		}
	})
	must(t, errors.Join(err, disk.Close()))
	if changed.Load() || !strings.Contains(fmt.Sprint(stats.Problems), "overwritten") {
		t.Errorf("a record changed under its visitor: %t; problems: %v", changed.Load(), stats.Problems)
	}
}
