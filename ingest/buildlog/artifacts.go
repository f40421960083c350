package buildlog

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/outfile"
)

// An Artifact is a file that holds a run's output or describes the run.
type Artifact struct {
	Path  string
	Size  int64 // before compression
	Whole bool  // false if output may be missing from it
}

// artifactNames are the merged log, the two streams and the description.
var artifactNames = [...]string{"build.log.zst", "stdout.log.zst", "stderr.log.zst", "run.json"}

const descriptionAt = len(artifactNames) - 1

// descriptionStart is how Capture begins run.json. The arguments may fill all that is looked at.
var descriptionStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{\n  "argv": \[(?:(?:\n    ".*)+\n  \],\n  "directory": ".*\n  "started": ".*\n  "durationMs": |(?:\n    .*)+$)`)
})

// An artifactFile is where an artifact goes, and what it may replace there.
type artifactFile struct {
	path string
	kind outfile.Kind
}

func (c Command) artifactFiles() (files [len(artifactNames)]artifactFile) {
	for i, name := range artifactNames {
		if c.Rerun > 0 {
			name = fmt.Sprintf("rerun%d-%s", c.Rerun, name)
		}
		files[i].path = filepath.Join(c.Artifacts, name)
	}
	files[descriptionAt].kind = outfile.Kind{Name: "the description of an earlier run", Is: descriptionStart().Match}
	// Any program may write a compressed log: ours have their description beside them.
	for i := range descriptionAt {
		files[i].kind = outfile.Kind{Name: "the log of an earlier run", Is: func(start []byte) bool {
			described, err := os.ReadFile(files[descriptionAt].path)
			return err == nil && descriptionStart().Match(described) && bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd"))
		}}
	}
	return files
}

// CheckArtifacts creates the directory for c's artifacts, and reports why those of
// its run, or of that many reruns, could not be written.
func (c Command) CheckArtifacts(reruns int) error {
	if err := os.MkdirAll(c.Artifacts, 0o700); err != nil {
		return err
	}
	for c.Rerun = 0; c.Rerun <= reruns; c.Rerun++ {
		for _, file := range c.artifactFiles() {
			if err := file.kind.Check(file.path); err != nil {
				return fmt.Errorf("%s: %w", file.path, err)
			}
		}
	}
	return nil
}

// writeTogether gives write a writer for each file, after those in open. If it fails, no file is replaced.
func writeTogether(files []artifactFile, open []io.Writer, write func([]io.Writer) error) error {
	if len(files) == 0 {
		return write(open)
	}
	var inner error
	err := files[0].kind.Write(files[0].path, func(w io.Writer) error {
		inner = writeTogether(files[1:], append(open, w), write)
		return inner
	})
	if inner != nil {
		return inner
	} else if err != nil {
		return fmt.Errorf("%s: %w", files[0].path, err)
	}
	return nil
}

// IsArtifact reports whether a file is named as [Capture] names its own.
func IsArtifact(file string) bool {
	name := filepath.Base(file)
	if rerun, rest, ok := strings.Cut(name, "-"); ok && strings.HasPrefix(rerun, "rerun") {
		name = rest
	}
	return slices.Contains(artifactNames[:], name)
}
