package main

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/logtriage/logtriage/ingest"
)

// checkNotALog refuses to save over a log that was just read. A snapshot may be merged into itself.
func checkNotALog(path string, t *triage) error {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() || target.Size() == 0 || isSnapshot(path) {
		return nil //nolint:nilerr // there is nothing to lose
	}
	files := append(t.in.Files(), ingest.Open(t.baselines, t.open).Files()...)
	if slices.ContainsFunc(files, func(f ingest.FileInfo) bool { return os.SameFile(f.Info, target) }) {
		return withHint(errors.New("it is one of the logs"), "give the snapshot a name of its own")
	}
	return nil
}

func isSnapshot(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // only read from
	start := make([]byte, len(ingest.SnapshotMagic))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == ingest.SnapshotMagic
}

// writeAtomically leaves at path either all that write wrote or what was there before.
func writeAtomically(path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return writeInPlace(path, write)
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		mode = info.Mode().Perm()
	}
	dir, _ := filepath.Split(path)
	temp, err := os.OpenFile(dir+".logtriage-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return errors.Unwrap(err) // the temporary name would only puzzle
	}
	if err = write(temp); err == nil {
		err = temp.Sync()
	}
	if closeErr := temp.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
	}
	return err
}

// writeInPlace writes to a device or a pipe, which a rename would destroy.
func writeInPlace(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return errors.Unwrap(err)
	}
	return errors.Join(write(f), f.Close())
}
