package outfile_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/logtriage/logtriage/ingest/outfile"
)

func TestWriteReplacesOnlyItsOwnKind(t *testing.T) {
	note := outfile.Kind{Name: "a note", Is: func(start []byte) bool { return bytes.HasPrefix(start, []byte("note")) }}
	errFull := errors.New("the disk is full")
	for _, tc := range []struct {
		before, after string
		failure, want error
	}{
		{"", "note 2", nil, nil},
		{"note 1", "note 2", nil, nil},
		{"note 1", "note 1", errFull, errFull},
		{"a log", "a log", nil, outfile.ErrOtherKind},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		if err := errors.Join(os.WriteFile(path, []byte(tc.before), 0o600), os.Chmod(path, 0o644)); err != nil {
			t.Fatal(err)
		}
		if err := note.Check(path); (err != nil) != errors.Is(tc.want, outfile.ErrOtherKind) {
			t.Errorf("%+v: Check says %v", tc, err)
		}
		err := note.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, "note 2")
			return errors.Join(err, tc.failure)
		})
		after, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if !errors.Is(err, tc.want) || string(after) != tc.after || len(entries) != 1 {
			t.Errorf("%+v: error %v, content %q, files %v", tc, err, after, entries)
		}
		if info, _ := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%+v: mode %v", tc, info.Mode())
		}
		for _, path := range []string{dir, filepath.Join(dir, "absent", "out")} {
			if note.Check(path) == nil {
				t.Errorf("%s passes", path)
			}
		}
	}
}
