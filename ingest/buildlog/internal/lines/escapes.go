package lines

import "strings"

const (
	escape = 0x1b
	bell   = 0x07
)

// stripEscapes removes ECMA-48 sequences. A move to the first column becomes a
// carriage return, as progress bars use the two alike.
func stripEscapes(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for {
		i := strings.IndexByte(s, escape)
		if i < 0 {
			out.WriteString(s)
			return out.String()
		}
		out.WriteString(s[:i])
		end := i + sequenceLength(s[i:])
		if seq := s[i+1 : end]; seq == "[G" || seq == "[0G" || seq == "[1G" {
			out.WriteByte('\r')
		}
		s = s[end:]
	}
}

// endsErased reports whether s ends by going back to its start and erasing itself.
func endsErased(s string) bool {
	s, ok := strings.CutSuffix(s, "K")
	return ok && strings.HasSuffix(strings.TrimRight(s, "02"), "\r\x1b[")
}

// sequenceLength measures the sequence that s starts with.
func sequenceLength(s string) int {
	if len(s) < 2 {
		return len(s)
	}
	i := 2
	switch s[1] {
	case '[':
		for i < len(s) && s[i] >= 0x20 && s[i] < 0x40 {
			i++
		}
	case ']', '_', 'P', '^', 'X': // a string, up to a bell or the next sequence
		for i < len(s) && s[i] != bell {
			if s[i] == escape {
				return i
			}
			i++
		}
	case '(', ')': // a character set
	case escape:
		return 1
	default:
		return 2
	}
	return min(i+1, len(s))
}
