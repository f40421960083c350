package mask

import (
	"bytes"
	"unicode/utf8"
)

// slashed deals with a token that holds a slash, a backslash or an at sign.
func (m *masker) slashed(end int) {
	token := m.in[m.pos:end]
	switch {
	case token[0] == '/' && m.isRoute(token):
		m.route()
	case hasPrefix(token, "//") && m.last() == ':':
		m.url()
	case span(token, 0, func(c byte) bool { return !isAlnum(c) }) == len(token):
		m.copyTo(end)
	case hasPrefix(token, "HTTP/") && isDigit(m.at(m.pos+len("HTTP/"))):
		m.copyTo(m.pos + len("HTTP"))
		m.skipTo(m.trimLinks(end))
	case bytes.IndexByte(token, '/') < 0 && bytes.IndexByte(token, '\\') < 0:
		m.atSign(m.trimLinks(end))
	case !isAlnum(token[0]):
		m.path()
	default:
		m.relative(m.trimLinks(end))
	}
}

// trimLinks returns the end of the last letter or digit before end.
func (m *masker) trimLinks(end int) int {
	return spanBack(m.in, end, func(c byte) bool { return !isAlnum(c) })
}

// atSign deals with an email address, an object and its hash, or a handle.
func (m *masker) atSign(end int) {
	token := m.in[m.pos:end]
	sign := bytes.IndexByte(token, '@')
	switch {
	case sign > 0 && bytes.IndexByte(token[sign:], '.') > 0:
		m.put(Email, m.port(end))
	case sign <= 0 && isName(token):
		m.copyTo(end)
	default:
		m.put(ID, end)
	}
}

// relative deals with a token that has slashes inside: read/write, 3/5, src/main.go.
func (m *masker) relative(end int) {
	token := m.in[m.pos:end]
	slashes := bytes.Count(token, []byte("/"))
	switch {
	case isDate(token), slashes == 2 && isDigit(token[0]) && len(token)-spanBack(token, len(token), isDigit) == len("2006"):
		m.putTime(m.clock(end))
	case span(token, 0, func(c byte) bool { return !isLetter(c) }) == len(token):
		m.put(Num, end)
	case slashes <= 1 && !bytes.ContainsAny(token, `.\@`) && isName(token):
		m.copyTo(end)
	case isDigit(token[0]) && slashes == 1 && len(token) <= 2*maxCode && isUpper(token[len(token)-1]) && m.cueBefore() == cueCode:
		m.copyTo(end) // a code and its name: status=203/EXEC
	case isDigit(token[0]) && slashes == 1:
		m.put(Num, end)
	default:
		m.path()
	}
}

// path masks the file name at m.pos.
func (m *masker) path() {
	if m.last() == '<' && m.at(span(m.in, m.pos+1, isAlnum)) == '>' { // a closing tag
		m.copyTo(m.pos + 1)
		m.copyTo(span(m.in, m.pos, isLetter))
		return
	}
	if t := m.template(); len(t) >= 2 && t[len(t)-1] == ':' && isLetter(t[len(t)-2]) && (len(t) == 2 || !isToken(t[len(t)-3])) {
		m.drop(len("C:"))
	}
	end := m.pos
	for end < len(m.in) {
		if c := m.in[end]; isToken(c) || c == '$' || c == '*' || c == '=' && end > m.pos {
			end++
		} else if size := m.wideInPath(end); size > 0 {
			end += size
		} else {
			break
		}
	}
	end = max(spanBack(m.in, end, func(c byte) bool { return c == '.' }), m.pos+1)
	if isDigit(m.at(m.pos+1)) && m.port(end) > end { // Java writes an address as /10.0.0.1:80
		m.put(Addr, m.port(end))
		return
	}
	m.put(Path, end)
}

// wideInPath returns how many bytes above ASCII at i belong to a path. Text
// without spaces may follow a path directly, so it counts only after a slash.
func (m *masker) wideInPath(i int) int {
	if _, size := utf8.DecodeRune(m.in[i:]); size == 2 {
		return size
	}
	if c := m.at(i - 1); c == '/' || c == '\\' {
		return span(m.in, i, func(c byte) bool { return c >= utf8.RuneSelf }) - i
	}
	return 0
}

// inURL reports whether a URL in running text goes on at c.
func inURL(c byte) bool {
	return c > ' ' && c < 0x7f && c != '"' && c != '\'' && c != '`' && c != '<' && c != '>'
}

// trimSentence returns end, less the punctuation of the sentence around a URL or route.
func (m *masker) trimSentence(end int) int {
	for end > m.pos+1 && endsClause[m.in[end-1]] {
		end--
	}
	return end
}

var endsClause = [256]bool{'.': true, ',': true, ':': true, ';': true, ')': true, ']': true, '!': true}

// url masks the URL whose scheme has just been copied. In a request it keeps the route.
func (m *masker) url() {
	t := m.template()
	scheme := spanBack(t, len(t)-1, func(c byte) bool { return isAlnum(c) || c == '+' || c == '.' })
	m.drop(len(t) - scheme)
	end := m.trimSentence(span(m.in, m.pos, inURL))
	if host := m.pos + len("//"); m.cueBefore() == cueMethod && host < end {
		if route := bytes.IndexByte(m.in[host:end], '/'); route >= 0 && bytes.IndexByte(m.in[host+route:end], '@') < 0 {
			m.out = append(m.out, URL...)
			m.skipTo(host + route)
			m.route()
			return
		}
	}
	m.put(URL, end)
}
