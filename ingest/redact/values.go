package redact

import (
	"strings"

	"github.com/logtriage/logtriage/ingest/escape"
)

// typeName is what a language prints before a value: b'x', Some("x"), []string{"x"}, string(1) "x", s:1:"x".
var typeName = newPattern(`^(?:[burNE]|<<|\w+ = |(?:[\w.:*&\[\]]+\()+|(?:\(?string\)? ?)?\((?:len=)?\d+\) |s:\d+:)["']|^[\w.*&\[\]]*\w ?\{["' ]?|^&\{`)

// valueStart passes over the name of the type of the value at i.
func valueStart(s string, i int) int {
	if is(at(s, i), quote) || !strings.ContainsAny(s[i:min(len(s), i+maxKey)], `"'{`) {
		return i
	}
	end := typeName.after(s, i)
	if end < 0 {
		return i
	}
	if n := strings.IndexByte(s[i:end], '{'); n >= 0 {
		if at(s, i+n-1) == ' ' && !is(s[i], upper) || end == i+n+1 && !startsPair(s, end) {
			return i
		}
		return i + n
	}
	return end - 1
}

// atValue hides the value at i, if its kind admits it and so does check, which
// may be nil. The value may be quoted, bare, or a list or object of such.
func (sc *scanner) atValue(s string, i int, k kind, check func(value, after string) bool) {
	i = valueStart(s, i)
	c := at(s, i)
	if oneOf(c, "[{(") && placeholderLength(s[i:]) == 0 {
		if check == nil || c != '(' && check("", "") {
			sc.inGroup(s, i, k)
		}
		return
	}
	start, end := i, bareEnd(s, i)
	after := end
	switch {
	case is(c, quote):
		if start, end = i+1, closing(s, i); end == len(s) {
			end = lineEnd(s, start)
		}
		after = min(end+1, len(s))
		start += schemeLength(s[start:end])
	case k == inCall:
		return
	case schemeLength(s[i:]) > 0 && (k == authorization || k == ifMixed || strings.EqualFold(s[i:end], "bearer")):
		start += schemeLength(s[i:])
		if k, check = secret, isNoProse; listSchemes.has(s[i:end]) {
			end = lineEnd(s, start)
		} else {
			end = bareEnd(s, start)
		}
	case k == cookie:
		for strings.HasPrefix(s[end:], "; ") && startsPair(s, end+2) || oneOf(at(s, end), ";&") && startsPair(s, end+1) {
			end = bareEnd(s, skip(s, end+1, blank))
		}
	}
	if start < end && (check == nil || check(s[start:end], s[after:])) {
		sc.hideIf(s, start, end, k)
	}
	if end-start > maxReach && start == i { // too long to read again for each name in it
		sc.read = max(sc.read, end)
	}
}

func isNoProse(value, _ string) bool { return !isProse(value) && !schemes.has(value) }

// hideIf hides s[start:end] if k admits it.
func (sc *scanner) hideIf(s string, start, end int, k kind) {
	value := s[start:end]
	if !k.admits(value) {
		return
	}
	sc.hide(s, start, end)
	if !is(at(s, start-1), quote) && strings.Trim(value, "0123456789.-+eE") == "" && isJSONValue(s, start) {
		sc.spans[len(sc.spans)-1].number = true
	}
	if k == cookie || k == ifMixed { // the parts of "a=x; b=y" and of "user:x"
		for part := range strings.SplitSeq(value, ";") {
			if n := strings.IndexAny(part, "=:"); n > 0 && len(part)-n > minMixed {
				sc.remember(part[n+1:])
			}
		}
	}
}

// isJSONValue reports whether the text before i is that before a value in JSON.
func isJSONValue(s string, i int) bool {
	i = skipBack(s, i, space, maxReach)
	return oneOf(at(s, i-1), "[,") || at(s, i-1) == ':' && at(s, skipBack(s, i-1, space, maxReach)-1) == '"'
}

// inGroup hides the values in the list or object at i, at any depth, but not their
// keys nor those that only describe it.
func (sc *scanner) inGroup(s string, i int, k kind) {
	member := ""
	for depth := 0; i < len(s); {
		start, end, next := i, i, i+1
		switch c := s[i]; {
		case placeholderLength(s[i:]) > 0:
			next = i + placeholderLength(s[i:])
		case oneOf(c, "[{("):
			depth++
		case oneOf(c, "]})"):
			depth--
		case is(c, quote):
			start, end = i+1, closing(s, i)
			next = end + 1
		case !is(c, space) && !oneOf(c, ",:=>"):
			for end++; end < len(s) && !is(s[end], space|quote) && !oneOf(s[end], ",:=[]{}()"); {
				end++
			}
			next = end
		}
		if i = min(next, len(s)); depth == 0 {
			break
		}
		switch value, isBare := s[start:end], next == end; {
		case start == end, isBare && (k == inCall || schemes.has(value) || is(at(s, end), quote) || oneOf(at(s, end), "[{(")):
		case isKey(s[i:]) && (!isBare || s[i] != '=' || is(at(s, i+1), alnum|quote|blank)): // = may be base64's
			member = value
		case k == ifLong && member == "id": // a session's
			sc.hideIf(s, start, end, ifMixed)
		case member == "key":
			sc.hideIf(s, start, end, max(k, ifNoWord))
		case !describes(member) && (!isBare || !isProse(value)):
			sc.hideIf(s, start+schemeLength(value), end, k)
		}
	}
	if k >= token {
		sc.read = max(sc.read, i)
	}
}

// schemeLength measures the "Bearer " that an authorization starts with.
func schemeLength(value string) int {
	end := skip(value[:min(len(value), maxKey)], 0, urlSafe)
	if at(value, end) == ' ' && (schemes.has(value[:end]) || listSchemes.has(value[:end])) {
		return skip(value, end, blank)
	}
	return 0
}

// bareEnd returns where the unquoted value at start ends. A password may hold
// any punctuation, so a comma or an ampersand ends it only before another pair.
func bareEnd(s string, start int) int {
	i := start
	for ; i < len(s) && !endsBare(s, i); i++ {
		if s[i] == '\\' && at(s, i+1) == '\\' {
			i++
		}
	}
	for i > start && oneOf(s[i-1], ".,;:)]}>'`") && !closesPlaceholder(s[start:i]) {
		i--
	}
	return i
}

func endsBare(s string, i int) bool {
	switch s[i] {
	case ' ', '\t', '\r', '\n', escape.Byte:
		return true
	case '"':
		return !is(at(s, i+1), alnum)
	case '&', ';', ',', '|':
		return startsPair(s, i+1) || is(at(s, i+1), quote) || strings.HasPrefix(s[i:], "&quot;") || strings.HasPrefix(s[i:], "&amp;")
	case '<':
		return at(s, i+1) == '/'
	case '\\':
		return is(at(s, i+1), quote) || strings.HasPrefix(s[i:], `\x22`)
	}
	return false
}

func closesPlaceholder(value string) bool {
	tail := value[max(0, len(value)-maxPlaceholder):]
	open := strings.LastIndexAny(tail, "<[")
	return open >= 0 && placeholderLength(tail[open:]) == len(tail)-open
}

// startsPair reports whether "name=" or "name:" stands at s[i].
func startsPair(s string, i int) bool {
	window := s[:min(len(s), i+maxKey)]
	end := skip(window, i, name)
	if end > i && at(s, end) == ' ' && at(s, i-1) == ';' {
		end = skip(window, end+1, letter) // a connection string's "User Id="
	}
	return end > i && (at(s, end) == ':' || at(s, end) == '=' && at(s, end+1) != '=')
}

// lineEnd returns where the line that holds s[i] ends.
func lineEnd(s string, i int) int {
	if n := strings.IndexAny(s[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(s)
}
