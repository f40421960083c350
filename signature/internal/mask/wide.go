package mask

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// wide deals with a run of characters above ASCII. They end a token, so ids
// and numbers are found in text that has no spaces.
func (m *masker) wide() {
	for limit := m.pos + MaxTemplate; m.at(m.pos) >= utf8.RuneSelf && m.pos < limit; {
		r, size := utf8.DecodeRune(m.in[m.pos:])
		end := m.pos + size
		switch {
		case r == utf8.RuneError:
			if !hasSuffix(m.template(), replacement) {
				m.out = append(m.out, replacement...)
			}
			m.skipTo(end)
		case isBlank(r):
			m.blank(end)
		case isWideDigit(r):
			if !hasSuffix(m.template(), Num) {
				m.put(Num, end)
			}
			m.skipTo(end)
		default:
			m.copyTo(end)
			if closer := closingQuoteOf(r); closer != "" {
				m.wideQuote(closer)
			}
		}
	}
}

const replacement = string(utf8.RuneError)

// isBlank reports whether r is a space, a control or a change of writing direction.
func isBlank(r rune) bool {
	return r <= 0xa0 || r == 0x3000 || r == 0xfeff || r>>8 == 0x20 && (unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r))
}

// isWideDigit reports whether r is a full-width or Arabic digit.
func isWideDigit(r rune) bool {
	return r >= '０' && r <= '９' || r >= '٠' && r <= '٩'
}

func closingQuoteOf(r rune) string {
	switch r {
	case '“':
		return "”"
	case '‘':
		return "’"
	case '«':
		return "»"
	case '「':
		return "」"
	case '『':
		return "』"
	}
	return ""
}

func (m *masker) wideQuote(closer string) {
	if size := bytes.Index(m.in[m.pos:], []byte(closer)); size >= 0 {
		m.put(Str, m.pos+size)
	}
}

// wideCue is cueOf for the words that t ends with.
func wideCue(t []byte) cue {
	t = bytes.TrimRight(t, "：为是が")
	for _, word := range wideCues {
		if hasSuffix(t, word) {
			return cueCode
		}
	}
	if hasSuffix(t, "→") || hasSuffix(t, "返回") {
		return cueReply
	}
	return cueNone
}

// wideUnit is unitOf for what starts at message[at], and also returns the unit's end.
func wideUnit(message []byte, at int) (placeholder string, end int) {
	for _, unit := range wideUnits {
		if hasPrefix(message[at:], unit) {
			return Duration, at + len(unit)
		}
	}
	return "", 0
}
