package buildlog

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// maxPatch is far beyond any change that one build is meant to check.
const maxPatch = 32 << 20

// A Patch is the change that a build was run on. Its text is not redacted.
type Patch struct{ Files []ChangedFile }

// A ChangedFile is a file that a patch adds, edits, moves or deletes. A moved
// file appears under both its paths.
type ChangedFile struct {
	Path  string
	Hunks []Hunk // none if it is binary, untracked or only moved
}

// A Hunk is one run of changes with its context.
type Hunk struct {
	Section string // the enclosing declaration, as the diff's heading gives it
	Lines   []PatchLine
}

// A PatchLine is a line of a hunk.
type PatchLine struct {
	Op     byte // '+', '-' or ' '
	Number int  // in the new file; for a removed line, that of the line after it
	Text   string
}

// ReadPatch reads a unified diff. An empty one is a patch that changes nothing.
func ReadPatch(r io.Reader) (*Patch, error) {
	data, err := readText(r, maxPatch)
	if err != nil {
		return nil, err
	}
	files, err := diff.ParseMultiFileDiff(diffLines(data))
	var parseErr *diff.ParseError
	switch {
	case errors.As(err, &parseErr): // its own text quotes the line, which may hold a secret
		return nil, errors.New("not a well-formed unified diff")
	case err != nil || len(files) == 0 && len(bytes.TrimSpace(data)) > 0:
		return nil, errors.New("not a unified diff")
	}
	patch := &Patch{}
	for _, file := range files {
		patch.add(file)
	}
	return patch, nil
}

// diffLines drops what mailers and editors put around and between the diffs:
// commit messages, signatures and carriage returns.
func diffLines(data []byte) []byte {
	var kept bytes.Buffer
	inDiff := false
	for line := range strings.Lines(strings.TrimRight(string(data), "\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		inDiff = inDiff && !strings.HasPrefix(line, "From ") && line != "-- " || strings.HasPrefix(line, "diff -") || strings.HasPrefix(line, "--- ")
		if inDiff {
			kept.WriteString(line + "\n")
		}
	}
	return kept.Bytes()
}

func (p *Patch) add(file *diff.FileDiff) {
	before, after := file.OrigName, file.NewName
	// git marks the two sides with directories of one letter.
	marked := func(name string) bool { return name == "/dev/null" || len(name) > 2 && name[1] == '/' }
	if marked(before) && marked(after) && before[0] != after[0] {
		before, after = before[2:], after[2:]
	} else if _, rest, ok := strings.Cut(before, "/"); ok && before != after && after[strings.IndexByte(after, '/')+1:] == rest {
		before, after = rest, rest // diff -r old new
	}
	changed := ChangedFile{Path: strings.TrimPrefix(after, "./")}
	switch {
	case file.NewName == "/dev/null" || after == "":
		changed.Path = before
	case file.OrigName != "/dev/null" && before != after && len(file.Extended) > 1:
		p.Files = append(p.Files, ChangedFile{Path: before})
	}
	for _, h := range file.Hunks {
		hunk, number := Hunk{Section: h.Section}, int(h.NewStartLine)
		for line := range strings.Lines(string(h.Body)) {
			if line = strings.TrimSuffix(line, "\n"); line == "" {
				line = " "
			}
			if strings.IndexByte("+- ", line[0]) < 0 { // a remark on the last newline
				continue
			}
			if hunk.Lines = append(hunk.Lines, PatchLine{line[0], number, line[1:]}); line[0] != '-' {
				number++
			}
		}
		changed.Hunks = append(changed.Hunks, hunk)
	}
	p.Files = append(p.Files, changed)
}
