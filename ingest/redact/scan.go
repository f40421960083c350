package redact

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/logtriage/logtriage/ingest/escape"
)

const (
	// maxDepth is more layers of quoting than logs have, and bounds the work on those that try.
	maxDepth = 8
	// maxFound bounds the values whose copies are looked for, at one pass each.
	maxFound = 256
	// minCopied is the shortest value that is unlikely to stand elsewhere by chance.
	// From twice that length it is hidden even inside a longer word.
	minCopied = 4
)

// A scanner finds the secrets in a text. It reads each quotation in it, with the
// quoting undone, as a text of its own, so that no finder knows of any escape.
type scanner struct {
	*index
	key   string  // of the field that the text is the value of
	known Secrets // hidden wherever they stand
	found Secrets
	spans []span
	depth int
	// read is how far the current text was read as a secret's value. Names within
	// that are passed over, which keeps a scan linear.
	read int
}

func (sc *scanner) scan(s string) {
	if sc.depth == 0 && strings.IndexByte(s, escape.Byte) >= 0 {
		sc.uncoloured(s)
	}
	if len(sc.known) > 0 && (sc.depth > 0 || !json.Valid([]byte(s))) {
		sc.copies(s)
	}
	// The text since the last quotation starts at plain.
	plain, escaped, isForeign := 0, false, false
	var unclosed [8]bool // by the low bits of the quote, in which the three differ
	for i := 0; i < len(s); {
		start := i
		switch class := classes[s[i]]; {
		case class&(alnum|joiner) != 0:
			i = wordEnd(s, i)
			sc.atWord(s, start, i)
		case class&quote != 0 && !unclosed[s[i]%8] && opens(s, i):
			end := closing(s, i)
			if end == len(s) {
				unclosed[s[i]%8] = true
				i++
				continue
			}
			if escaped {
				sc.unquoted(s, plain, i, 0)
			}
			sc.atQuotation(s, i+1, end)
			i, plain, escaped = end+1, end+1, false
		case class&trigger != 0:
			_, size := unescape(s[i:], 0)
			if i, escaped = i+max(size, escape.Length(s[i:]), 1), escaped || size > 0; s[start] == '@' {
				sc.atAddress(s, start)
			} else if strings.HasPrefix(s[start:], "://") {
				sc.atURL(s, start+len("://"))
			}
		default:
			isForeign = isForeign || s[i] >= utf8.RuneSelf
			i++
		}
	}
	if escaped {
		sc.unquoted(s, plain, len(s), 0)
	}
	if isForeign {
		sc.atForeignNames(s)
	}
}

func (sc *scanner) atForeignNames(s string) {
	outer := sc.read
	for _, name := range foreignNames {
		sc.read = 0
		for end := 0; ; end = max(end, sc.read) {
			n := strings.Index(s[end:], name)
			if n < 0 {
				break
			}
			start := end + n
			end = start + len(name)
			isQuoted := is(at(s, end), quote)
			if i := skip(s, end, quote|blank); separatorLength(s[i:]) > 0 {
				sc.afterSeparator(s, label{kind: password, start: start, end: end, quoted: isQuoted}, i, i+separatorLength(s[i:]))
			}
		}
		outer = max(outer, sc.read)
	}
	sc.read = outer
}

// wordEnd returns the end of the word at i, which may hold joiners and inner dots.
func wordEnd(s string, start int) int {
	i := skip(s, start, alnum|joiner)
	for at(s, i) == '.' && is(at(s, i+1), alnum|joiner) {
		i = skip(s, i+1, alnum|joiner)
	}
	if s[i-1] == '-' && at(s, i) == '>' && i-start > 1 { // an arrow
		i--
	}
	return i
}

func (sc *scanner) atWord(s string, start, end int) {
	for i := start; i+2 < len(s) && i < end; i = skip(s, i, alnum) + 1 {
		if sc.starts.has(s[i], s[i+1], s[i+2]) && i >= sc.read {
			sc.atFormat(s, i)
			sc.atPhrase(s, i, end, false)
		}
	}
	if end-start >= minRandomRun && start >= sc.read {
		sc.atLongWord(s, start, end)
	}
	if k := sc.kind(s[start:end]); k != notSecret && start >= sc.read {
		sc.atName(s, label{kind: k, start: start, end: end})
	}
}

func (sc *scanner) atQuotation(s string, start, end int) {
	outer := sc.key
	if end-start >= minRandomToken {
		sc.key = nameBefore(s, start)
	}
	sc.unquoted(s, start, end, s[start-1])
	if sc.key = outer; start < sc.read {
		return
	}
	if k := sc.kind(s[start:end]); k != notSecret {
		sc.atName(s, label{kind: k, start: start, end: end, quoted: true})
	}
	if i := skipBack(s, end, name, maxKey); i+2 < end && sc.starts.has(s[i], s[i+1], s[i+2]) {
		sc.atPhrase(s, i, end, true)
	}
}

// copies hides the known values wherever they stand in s.
func (sc *scanner) copies(s string) {
	for _, value := range sc.known {
		if len(value) < minCopied || !strings.Contains(s, value) || commonWords.has(value) || reasons.has(value) || isWord(value) && len(value) <= len("password") && sc.kind(value) != notSecret {
			continue
		}
		for end := 0; ; {
			n := strings.Index(s[end:], value)
			if n < 0 {
				break
			}
			start := end + n
			if end = start + len(value); len(value) >= 2*minCopied || !is(at(s, start-1), alnum) && !is(at(s, end), alnum) {
				sc.drop(s, start, end)
			}
		}
	}
}

// drop hides s[start:end] in this place alone.
func (sc *scanner) drop(s string, start, end int) bool {
	if start >= end || isHidden(s[start:end]) {
		return false
	}
	sc.spans = append(sc.spans, span{start: start, end: end})
	return true
}

// hide hides s[start:end] here, and wherever else it stands in the record.
func (sc *scanner) hide(s string, start, end int) {
	if sc.drop(s, start, end) {
		sc.read = max(sc.read, end)
		sc.remember(s[start:end])
	}
}

func (sc *scanner) remember(value string) {
	if len(sc.found) >= maxFound || slices.Contains(sc.found, value) || strings.Contains(Mark, value) {
		return
	}
	sc.found = append(sc.found, value)
	if n := strings.LastIndexByte(value, '/') + 1; n > 0 && len(value)-n >= minMixed { // a template keeps a path's words
		sc.remember(value[n:])
	}
	if strings.ContainsAny(value, `%\`) {
		sc.remember(unquote(value))
	}
}
