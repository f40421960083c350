package ingest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/logtriage/logtriage/ingest/internal/decode"
)

type folder map[string]string

func tarred(t testing.TB, files folder) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	must(t, w.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir}))
	must(t, w.WriteHeader(&tar.Header{Name: "./link", Typeflag: tar.TypeSymlink, Linkname: "/etc/passwd"}))
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
		must(t, w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(files[name]))}))
		_, err := io.WriteString(w, files[name])
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func zipped(t testing.TB, files folder) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := w.Create(name)
		must(t, err)
		_, err = io.WriteString(member, files[name])
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

// numbered returns a log of n different lines.
func numbered(word string, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(entry(i%60, fmt.Sprint(word, i)) + "\n")
	}
	return text.String()
}

// outcome returns all that a read gives, without the prefix in any name.
func outcome(t testing.TB, in *Input, opts Options, prefix string) (records []string, stats string) {
	var mu sync.Mutex
	s := in.Read(t.Context(), opts, func() func(*Record) bool {
		return func(r *Record) bool {
			mu.Lock()
			defer mu.Unlock()
			records = append(records, fmt.Sprintf("%s:%d %s %s %s", strings.TrimPrefix(r.File, prefix), r.Line, r.Service, r.Instance, r.Message))
			return true
		}
	})
	slices.Sort(records)
	s.FastPath = 0
	return records, strings.ReplaceAll(fmt.Sprintf("%+v", s), prefix, "")
}

func TestAnArchiveReadsAsItsFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	id := strings.Repeat("ab", 32)
	files := folder{
		"api-1.log": numbered("a", 700), "api-1.log.1.gz": gzipped(numbered("a", 600)), "api-2.log.zst": zstded(numbered("b", 20)),
		"nginx/error.log": numbered("n", 3), "empty.log": "", "core": "\x7fELF", "nginx/._error.log": "\x00\x05\x16\x07",
		"host2.tgz":                 gzipped(tarred(t, folder{"db.log": numbered("d", 2), "cache.zip": zipped(t, folder{"cache.log": numbered("c", 1)})})),
		id + "/" + id + "-json.log": numbered("w", 1), id + "/hosts": "127.0.0.1 localhost\n",
		id + "/config.v2.json": `{"Name":"/shop-web-1","Config":{"Labels":{"com.docker.compose.service":"web"}}}`,
	}
	for name, data := range files {
		writeFile(t, "logs/"+name, data)
	}
	want, wantStats := outcome(t, Open([]string{"logs"}, OpenOptions{}), Options{}, "logs/")
	for _, record := range []string{"api-2.log.zst:1 api api-2 b0", "host2.tgz/cache.zip/cache.log:1 cache host2 c0", id + "/" + id + "-json.log:1 web shop-web-1 w0"} {
		if !slices.Contains(want, record) || len(want) != 727 {
			t.Fatalf("the folder lacks %q, or has %d records: %q", record, len(want), want[700:])
		}
	}
	plain := tarred(t, files)
	for _, data := range []string{plain, gzipped(plain), zstded(plain), zipped(t, files)} {
		writeFile(t, "bundle", data)
		for _, path := range []string{"bundle", Stdin} {
			in := Open([]string{path}, OpenOptions{Stdin: strings.NewReader(data)})
			for _, opts := range []Options{{Workers: 4, ChunkSize: 900}, {Workers: 1}} {
				if got, stats := outcome(t, in, opts, path+"/"); !reflect.DeepEqual(got, want) || stats != wantStats {
					t.Errorf("%s starting %q gives %d records and\n%s, but its folder\n%s", path, data[:4], len(got), stats, wantStats)
				}
			}
			must(t, in.Close())
		}
	}
}

func TestAPathLeadsIntoAnArchive(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "plain.log", entry(1, "p"))
	writeFile(t, "b.tgz", gzipped(tarred(t, folder{"api/a.log": entry(1, "a"), "api/b.log": entry(1, "b"), "api2/c.log": entry(1, "c"),
		"in.zip": zipped(t, folder{"d.log": entry(1, "d"), "e.log": entry(1, "e")})})))
	for paths, want := range map[string]string{
		"b.tgz/api/a.log":                    "b.tgz/api/a.log:a []",
		"b.tgz/api/ b.tgz/api/a.log":         "b.tgz/api/b.log:b b.tgz/api/a.log:a []",
		"b.tgz/in.zip/e.log b.tgz/api2":      "b.tgz/in.zip/e.log:e b.tgz/api2/c.log:c []",
		"b.tgz/api/a.log b.tgz/api/nope.log": "b.tgz/api/a.log:a [{b.tgz it holds no api/nope.log}]",
		"plain.log/x":                        " [{plain.log/x plain.log is neither a directory nor an archive}]",
	} {
		in := Open(strings.Fields(paths), OpenOptions{})
		if records, problems := summary(t, in); records+" "+problems != want {
			t.Errorf("%s gives %s %s, want %s", paths, records, problems, want)
		}
		must(t, in.Close())
	}
	baseline := Open([]string{"b.tgz/api", "b.tgz/api2"}, OpenOptions{})
	dropped := baseline.Without(Open([]string{"b.tgz/api/a.log", "b.tgz/api2"}, OpenOptions{}))
	if records, problems := summary(t, baseline); records+problems != "b.tgz/api/b.log:b[]" || len(dropped) != 2 {
		t.Errorf("without %s, the rest is %s %s", dropped, records, problems)
	}
}

func TestADamagedArchiveGivesWhatItCan(t *testing.T) {
	t.Chdir(t.TempDir())
	files := folder{"z.log": entry(1, "z"), "a.log": numbered("a", 2000)}
	plain, packed := tarred(t, files), gzipped(tarred(t, files))
	for _, tc := range []struct{ data, record, problem string }{
		{plain[:len(plain)/2], "z.log:z", "tar archive is cut off"},
		{packed[:len(packed)/2], "z.log:z", "gzip data is cut off"},
		{packed[:len(packed)-8] + "checksum", "z.log:z", "gzip data is damaged"},
		{plain + plain, "z.log:z", "--ignore-zeros"},
		{zipped(t, files)[:500], "", "zip archive is cut off"},
		{zipped(t, folder{"a": zipped(t, folder{"b": zipped(t, folder{"c": zipped(t, files)})})}), "", "too many others"},
	} {
		in := Open([]string{writeFile(t, "b", tc.data)}, OpenOptions{})
		if records, problems := summary(t, in); !strings.Contains(records, tc.record) || !strings.Contains(problems, tc.problem) {
			t.Errorf("got %.40s and %s, want %s and %s", records, problems, tc.record, tc.problem)
		}
		must(t, in.Close())
	}
}

func TestMembersShareTheLimitOnDecompression(t *testing.T) {
	const members, lines = 40, 1 << 20 // each is far within the limit for one file, and together they pass it
	blank, files := zstded(strings.Repeat("\n", lines)), folder{}
	for i := range members {
		files[fmt.Sprint(i)] = zstded(fmt.Sprintln(i)) + blank
	}
	in := Open([]string{writeFile(t, t.TempDir()+"/b", zipped(t, files))}, OpenOptions{})
	if in.survey(t.Context()); len(in.logs) != members {
		t.Fatalf("found %d members", len(in.logs))
	}
	for _, l := range in.logs {
		var err error
		l.readText(t.Context(), func(text *decode.Reader) { _, err = io.Copy(io.Discard, text) })
		if !errors.Is(err, decode.ErrEndless) {
			t.Errorf("%s ended with %v", l.Name, err)
		}
	}
}

func FuzzArchive(f *testing.F) {
	files := folder{"a.log": entry(1, "a"), "b/c.gz": gzipped(entry(2, "c"))}
	f.Add(tarred(f, files))
	f.Add(zipped(f, files))
	path := f.TempDir() + "/b"
	f.Fuzz(func(t *testing.T, data string) {
		must(t, os.WriteFile(path, []byte(data), 0o600))
		in := Open([]string{path}, OpenOptions{})
		first, _ := outcome(t, in, Options{Workers: 1}, "")
		if second, _ := outcome(t, in, Options{Workers: 3}, ""); !slices.Equal(first, second) {
			t.Errorf("the first read gives %q, and the second %q", first, second)
		}
		must(t, in.Close())
	})
}
