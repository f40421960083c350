package mask

import (
	"bytes"
	"slices"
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
			before := m.template()
			m.copyTo(end)
			if closer := closingQuoteOf(r); closer != "" && opensWideValue(before, r) {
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
	case '《':
		return "》"
	case '【':
		return "】"
	}
	return ""
}

// opensWideValue reports whether a quote after the template t holds a value, and not a tag, a code or a reason.
func opensWideValue(t []byte, quote rune) bool {
	if before, _ := utf8.DecodeLastRune(t); quote == '【' && !unicode.IsLetter(before) {
		return false
	}
	words := bytes.TrimRight(t, "：: ")
	return wideCue(words) != cueCode && !slices.ContainsFunc(wideReasons[:], func(word string) bool { return hasSuffix(words, word) })
}

// wideQuote masks what is quoted, unless it is a state: done, or not yet.
func (m *masker) wideQuote(closer string) {
	rest := m.in[m.pos:]
	if size := bytes.Index(rest, []byte(closer)); size >= 0 && !hasPrefix(rest, "已") && !hasPrefix(rest, "未") {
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
