package lines

import "strings"

// restoreEscapes undoes the caret notation in which gh, cat -v and less write ESC.
// It leaves alone a "^[" that starts no sequence, as in a regular expression.
func restoreEscapes(text string) string {
	const caret = "^["
	if !strings.Contains(text, caret) {
		return text
	}
	var out strings.Builder
	inLink := false
	for {
		before, after, found := strings.Cut(text, caret)
		if inLink && strings.Contains(before, "^G") {
			before, inLink = strings.Replace(before, "^G", "\a", 1), false
		}
		if out.WriteString(before); !found {
			return out.String()
		}
		isLink := strings.HasPrefix(after, "]8;")
		if isLink || inLink && strings.HasPrefix(after, `\`) || strings.HasPrefix(after, "(B") || isControlSequence(after) {
			out.WriteByte('\x1b')
		} else {
			out.WriteString(caret)
		}
		text, inLink = after, isLink
	}
}

// isControlSequence reports whether s is a colour, an erasure or a move of the cursor, less its ESC.
func isControlSequence(s string) bool {
	s, ok := strings.CutPrefix(s, "[")
	rest := strings.TrimLeft(s, "0123456789;?")
	finals := "mKGJ"
	if len(rest) < len(s) {
		finals = "mKGJABCDEFHhl"
	}
	return ok && rest != "" && strings.IndexByte(finals, rest[0]) >= 0
}
