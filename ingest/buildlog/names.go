package buildlog

import (
	"fmt"
	"io"
	"strings"

	"github.com/logtriage/logtriage/ingest"
)

// maxNames holds ten thousand long names.
const maxNames = 1 << 20

// ReadTestNames reads a list of tests, one a line. Blank lines are skipped, and so
// is a comment: a # that starts a line or stands between spaces, and what follows.
func ReadTestNames(r io.Reader) ([]string, error) {
	data, err := readText(r, maxNames)
	var names []string
	for line := range strings.Lines(string(data)) {
		name, _, _ := strings.Cut(line, " # ")
		if name = strings.TrimSpace(name); name != "" && name[0] != '#' {
			names = append(names, name)
		}
	}
	return names, err
}

// readText reads a whole text file of up to limit bytes.
func readText(r io.Reader, limit int) ([]byte, error) {
	text, err := ingest.OpenText(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	data, err := io.ReadAll(io.LimitReader(text, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return data, err
}
