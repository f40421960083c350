package triage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/outfile"
)

var snapshotFile = outfile.Kind{Name: "a snapshot", Is: func(start []byte) bool {
	return bytes.HasPrefix(start, []byte(ingest.SnapshotMagic))
}}

// CheckSnapshotPath reports why SaveSnapshot would refuse path, whatever the scan finds.
func CheckSnapshotPath(path string) error {
	return cannotSave("snapshot", path, snapshotFile.Check(path))
}

// WriteSnapshot writes the scan as a snapshot.
func (s *Session) WriteSnapshot(w io.Writer) error {
	return cannotSave("snapshot", "standard output", s.tally.Save(w))
}

// SaveSnapshot writes the scan to a file, unless that would put an empty or partial snapshot in place of a better one.
func (s *Session) SaveSnapshot(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if lack := s.lacksBeside(context.WithoutCancel(ctx), path); lack != "" {
			return WithHint(fmt.Errorf("kept the earlier snapshot %s, as this scan %s", path, lack), "to save it all the same, give another name")
		}
	}
	s.saved = path
	return cannotSave("snapshot", path, snapshotFile.Write(path, s.tally.Save))
}

// wrote reports whether file is the snapshot that the session saved, perhaps into the folder that it read.
func (s *Session) wrote(file string) bool {
	saved, err := os.Stat(s.saved)
	info, otherErr := os.Stat(file)
	return err == nil && otherErr == nil && os.SameFile(saved, info)
}

// lacksBeside says why the scan is no fit successor to the snapshot at path, or
// returns "". An input that the earlier scan could not read either is no reason.
func (s *Session) lacksBeside(ctx context.Context, path string) string {
	stats := s.Stats()
	switch {
	case stats.Interrupted:
		return "was interrupted"
	case !s.examined():
		return "found no record"
	case len(stats.Problems) == 0:
		return ""
	}
	earlier, err := aggregate.Scan(ctx, ingest.Open([]string{path}, ingest.OpenOptions{}), aggregate.Options{})
	for _, p := range stats.Problems {
		if err != nil || !slices.Contains(earlier.Stats().Problems, p) {
			return "could not read all of " + p.File
		}
	}
	return ""
}

func cannotSave(what, path string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("cannot save the %s to %s: %w", what, path, err)
	if errors.Is(err, outfile.ErrOtherKind) {
		return WithHint(err, "give the %s a name of its own, before the names of the logs", what)
	}
	return err
}
