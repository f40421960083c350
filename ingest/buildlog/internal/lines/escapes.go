package lines

import (
	"strings"

	"github.com/logtriage/logtriage/ingest/escape"
)

// stripEscapes removes ECMA-48 sequences. A move to the first column becomes a
// carriage return, as progress bars use the two alike. It also reports whether one
// of them chose red.
func stripEscapes(s string) (text string, red bool) {
	var out strings.Builder
	out.Grow(len(s))
	for {
		i := strings.IndexByte(s, escape.Byte)
		if i < 0 {
			out.WriteString(s)
			return out.String(), red
		}
		out.WriteString(s[:i])
		end := i + max(escape.Length(s[i:]), 1)
		if seq := s[i+1 : end]; seq == "[G" || seq == "[0G" || seq == "[1G" {
			out.WriteByte('\r')
		} else if !red {
			red = isRed(seq)
		}
		s = s[end:]
	}
}

// isRed reports whether a sequence selects red text or a red ground, from the basic colours.
func isRed(seq string) bool {
	if len(seq) < len("[31m") || seq[len(seq)-1] != 'm' || seq[len(seq)-2] > '1' {
		return false
	}
	for code := range strings.SplitSeq(seq[1:len(seq)-1], ";") {
		switch code {
		case "31", "41", "91":
			return true
		case "38", "48": // the rest is an index or a mix
			return false
		}
	}
	return false
}

// endsErased reports whether s ends by going back to its start and erasing itself.
func endsErased(s string) bool {
	s, ok := strings.CutSuffix(s, "K")
	return ok && strings.HasSuffix(strings.TrimRight(s, "02"), "\r\x1b[")
}
