package text

import (
	"bufio"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/report/internal/story"
)

var levelInks = [...]ink{ingest.Fatal: boldRed, ingest.Error: red, ingest.Warn: yellow, ingest.Info: cyan, ingest.Debug: cyan}

// WriteRecord writes a record after its place, as grep would: a colon follows
// the place of a match, and a dash that of context. Further lines are indented,
// so none can pass for a record of its own.
func WriteRecord(out *bufio.Writer, r show.Record, color bool) {
	s := sheet{out, Style{Color: color}}
	start, body := s.paint(levelInks[r.Level], story.Place(r.Place)+":")+" ", ink("")
	if r.IsContext {
		start, body = s.paint(faint, story.Place(r.Place)+"-")+" ", faint
	}
	for line := range strings.SplitSeq(story.Lines(r.Raw), "\n") {
		s.line(start + s.paint(body, line))
		start = "    "
	}
}
