package redact

import "strings"

// maxUserInfo bounds the search for the @ of a URL; RDS tokens are the longest
// passwords in use.
const maxUserInfo = 2048

// atURL drops the password of the URL whose authority is at start, or a user
// name that is itself a token.
func (sc *scanner) atURL(s string, start int) {
	colon, sign := userInfo(s[start:min(len(s), start+maxUserInfo)])
	if sign < 0 {
		return
	}
	user := s[start : start+sign]
	if colon >= 0 {
		user = user[:colon]
	}
	switch {
	case isOpaque(user) && (colon < 0 || len(user) >= minRandom):
		sc.hide(s, start, start+sign)
	case colon >= 0 && s[start+colon+1:start+sign] == user: // to hide its copies would give it away
		sc.drop(s, start+colon+1, start+sign)
	case colon >= 0 && !isReference(s[start+colon+1:start+sign]):
		sc.hide(s, start+colon+1, start+sign)
	}
}

// userInfo finds the colon and the last @ before a URL's host, or -1. People
// leave @, / and # in passwords unescaped, so only a port rules one out.
func userInfo(s string) (colon, sign int) {
	colon, sign = -1, -1
	for i := range len(s) {
		switch c := s[i]; {
		case is(c, space) || c == '"' || c == '[' && i == 0:
			return colon, sign
		case sign >= 0 && (oneOf(c, "=,'") || c == '/' && at(s, i+1) == '@'): // a query, a list, a scoped package
			return colon, sign
		case c == '@':
			sign = i
		case c == ':' && colon < 0 && sign < 0:
			colon = i
		case oneOf(c, "/?#,'"):
			if colon < 0 || isPort(s[colon+1:i]) || at(s, i-1) == ':' && at(s, i+1) == '/' {
				return colon, sign
			}
		}
	}
	return colon, sign
}

func isPort(s string) bool {
	return s != "" && (len(s) <= len("65535") && only(s, digit) || placeholderLength(s) == len(s))
}

// atAddress looks at both sides of the @ at s[sign], for an email
// address or for the user:password@host of a connection string.
func (sc *scanner) atAddress(s string, sign int) {
	host := strings.TrimRight(s[sign+1:skip(s[:min(len(s), sign+maxDomain)], sign+1, name)], ".-_")
	end := sign + 1 + len(host)
	if at(s, end) == '(' && (host == "tcp" || host == "unix") || host != "" && at(s, end) == ':' && is(at(s, end+1), digit) {
		if start := passwordStart(s, sign); start >= 0 {
			sc.hide(s, start, sign)
			return
		}
	}
	start := localStart(s, sign)
	local := s[start:sign]
	if local != "" && local != "git" && isMailDomain(host) && !strings.HasSuffix(s[:start], "://") {
		sc.drop(s, start, end)
	}
}

// maxDomain is the longest name that DNS allows.
const maxDomain = 253

// localStart returns where the part of an email address before its @ starts.
func localStart(s string, sign int) int {
	start := sign
	for floor := max(0, sign-maxKey); start > floor; start-- {
		c := s[start-1]
		if !is(c, name) && c != '+' && c < 0x80 && (c != '\'' || !is(at(s, start-2), letter)) {
			break
		}
	}
	if oneOf(at(s, start-1), `\%`) {
		_, size := unescape(s[start-1:], 0)
		start += max(size-1, 0)
	}
	for start < sign && s[start]&0xc0 == 0x80 { // the middle of a rune
		start++
	}
	return min(start, sign)
}

// passwordStart returns where the password of user:password@ starts, or -1.
func passwordStart(s string, sign int) int {
	start := -1
	for i := sign - 1; i >= max(0, sign-maxKey) && !is(s[i], space) && !oneOf(s[i], `"'=\`); i-- {
		if s[i] == ':' && is(at(s, i-1), alnum) && at(s, i+1) != '/' {
			start = i + 1
		}
	}
	if start < 0 || isReference(s[start:sign]) || strings.Contains(s[start:sign], ":/") {
		return -1
	}
	return start
}

// isMailDomain tells example.com from 1.2.3-beta.rc and 2x.png.
func isMailDomain(host string) bool {
	first, rest, found := strings.Cut(host, ".")
	last := host[strings.LastIndexByte(host, '.')+1:]
	isVersion := only(strings.TrimPrefix(first, "v"), digit) && is(at(rest, 0), digit)
	return found && first != "" && len(last) >= 2 && only(last, letter) && !isVersion && !notDomains.has(last)
}
