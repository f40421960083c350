package redact

import "strings"

// A pair is a secret's name, and the way that a value is joined to it.
type pair struct {
	kind      keyKind
	key       string
	quote     string // that closes the key, with its backslashes; "" if it has none
	separator byte   // '=', ':', or ' ' for none
}

// atSeparator looks at the name before the '=', ':' or '>' that text[start:end] spells.
func (sc *scanner) atSeparator(separator byte, start, end int) {
	s := sc.text
	keyEnd := start
	for reach := max(sc.done, start-maxKey); keyEnd > reach && !is(s[keyEnd-1], alnum) && oneOf(s[keyEnd-1], "\"'\\] \t"); {
		keyEnd--
	}
	if n := skipBack(s, keyEnd, digit|joiner, maxKey); n < 3 || !sc.endings.has(s[n-3], s[n-2], s[n-1]) {
		return
	}
	keyStart := sc.nameStart(keyEnd, name)
	p := pair{key: s[keyStart:keyEnd], quote: s[keyEnd : keyEnd+openingQuote(s[:start], keyEnd)], separator: separator}
	if p.kind = sc.kind(p.key); p.kind <= inQuery {
		p.kind = sc.contextKind(p, keyStart, keyEnd)
	}
	switch next := at(s, end); {
	case p.kind == notSecret:
	case p.separator == '>':
		sc.inElement(p, keyStart, end)
	case next == p.separator: // a comparison, or a path such as token::parse
	case next == '>' && p.separator == '=', next == '=' && p.separator == ':':
		p.separator = '='
		sc.atValue(p, end+1)
	default:
		sc.atValue(p, end)
	}
}

// nameStart returns where the name that ends at end starts, leaving out the
// tail of an escape before it.
func (sc *scanner) nameStart(end int, class charClass) int {
	s := sc.text
	start := skipBack(s, end, class, min(maxKey, end-sc.done))
	if oneOf(at(s, start-1), `\%`) {
		_, size := unescape(s[start-1:])
		start = min(end, start-1+size)
	}
	return start
}

// contextKind settles a name that is a secret's only in some places.
func (sc *scanner) contextKind(p pair, start, end int) keyKind {
	s := sc.text
	switch {
	case p.kind == notSecret:
		if p.key == "PWD" && at(s, start-1) == ';' { // ODBC
			return password
		}
		return notSecret
	case oneOf(at(s, start-1), "?&") || strings.HasSuffix(s[:start], `\u0026`) || isEnvironmentKey(p.key):
		return ifRandom
	case at(s, start-1) == ' ' && sc.kind(s[skipBack(s, start-1, letter, maxKey):end]) == secret: // "API key"
		return token
	}
	return notSecret
}

// inElement drops the text of <password>...</password>.
func (sc *scanner) inElement(p pair, keyStart, start int) {
	open := "<"
	if sc.text[start-1] != '>' {
		open = `\u003c` // as Go's JSON writes it
	}
	if !strings.HasSuffix(sc.text[:keyStart], open) {
		return
	}
	limit, _ := sc.limit(start)
	rest := sc.text[start:min(limit, start+maxUserInfo)]
	if n := strings.Index(rest, open); n > 0 && at(rest, n+len(open)) == '/' && !strings.ContainsAny(rest[:n], "\"\n") && p.kind.admits(rest[:n]) {
		sc.drop(start, start+n)
	}
}

// atValue drops the value that follows a secret's name at i.
func (sc *scanner) atValue(p pair, i int) {
	limit, inString := sc.limit(i)
	s := sc.text[:limit]
	start := skip(s, i, blank)
	if p.quote != "" {
		start = skip(s, i, space)
	} else if p.separator == '=' && start > i && (at(s, i-2) != ' ' && at(s, i-1) != '>' || startsPair(s, start)) {
		return // logfmt's empty value
	}
	if oneOf(at(s, start), "bu") && at(s, start+1) == '\'' { // Python's b'...'
		start++
	}
	switch c := at(s, start); {
	case start >= limit:
	case openingQuote(s, start) > 0:
		sc.inQuotes(p, s, start)
	case c == '[' && openingQuote(s, skip(s, start+1, space)) > 0:
		sc.inList(p, s, start+1)
	case c == '{' && p.quote != "":
		sc.inObject(p, s, start+1)
	case p.separator == ':' && strings.HasSuffix(p.quote, `"`) && (c == '-' || is(c, digit)):
		sc.atNumber(p, s, start)
	case p.quote != "" && (c == '[' || listed(literals, s[start:skip(s, start, letter)])):
	case c == '[' && placeholderLength(s[start:]) == 0: // Go's map[Authorization:[Bearer x]]
		sc.atBare(p, s, start+1, inString)
	default:
		sc.atBare(p, s, start, inString)
	}
}

// inQuotes drops the quoted value whose quote is at i, and returns its end.
func (sc *scanner) inQuotes(p pair, s string, i int) int {
	size := openingQuote(s, i)
	start := i + size
	end := quotedEnd(s, start, size)
	if p.kind == authorization {
		start += schemeLength(s[start:end])
	}
	value := s[start:end]
	// A parser's `unexpected token: "while"` is no secret.
	spoken := p.kind == token && p.quote == "" && p.separator != '=' && isWord(value)
	if !spoken && p.kind.admits(value) {
		sc.drop(start, end)
	}
	return min(end+size, len(s))
}

func (sc *scanner) inList(p pair, s string, i int) {
	for i = skip(s, i, space); openingQuote(s, i) > 0; i = skip(s, i+1, space) {
		if i = skip(s, sc.inQuotes(p, s, i), space); at(s, i) != ',' {
			return
		}
	}
}

// inObject drops the leading string members of "secrets": {...}.
func (sc *scanner) inObject(p pair, s string, i int) {
	for p.kind >= secret {
		i = skip(s, i, space)
		size := openingQuote(s, i)
		if size == 0 {
			return
		}
		end := quotedEnd(s, i+size, size)
		member := s[i+size : end]
		if i = skip(s, end+size, space); at(s, i) != ':' {
			return
		}
		i = skip(s, i+1, space)
		switch size = openingQuote(s, i); {
		case size == 0:
			i = skip(s, i, name)
		case describes(member):
			i = quotedEnd(s, i+size, size) + size
		default:
			i = sc.inQuotes(p, s, i)
		}
		if i = skip(s, i, space); at(s, i) != ',' {
			return
		}
		i++
	}
}

// atNumber turns a secret JSON number into a string.
func (sc *scanner) atNumber(p pair, s string, start int) {
	end := skip(s, start, name|plusSlash)
	if p.kind.admits(s[start:end]) {
		sc.replace(start, end, p.quote+Mark+p.quote)
	}
}

func (sc *scanner) atBare(p pair, s string, start int, inString bool) {
	if n := schemeLength(s[start:]); n > 0 && (p.kind == authorization || hasPrefixFold(s[start:], "bearer ")) {
		end := bareEnd(s, start+n, inString)
		if listed(parameterSchemes, strings.TrimSpace(s[start:start+n])) {
			end = lineEnd(s, start+n)
		}
		if value := s[start+n : end]; !listed(verdicts, value) && !listed(schemes, value) && secret.admits(value) {
			sc.drop(start+n, end)
		}
		return
	}
	end := bareEnd(s, start, inString)
	if p.kind == cookie && strings.Contains(s[start:end], "=") {
		for strings.HasPrefix(s[end:], "; ") && startsPair(s, end+2) {
			end = bareEnd(s, end+2, inString)
		}
	}
	value := s[start:end]
	isSentence := len(value) <= maxHarmless && p.separator != '=' && p.quote == "" && readsAsProse(p, value, s[end:])
	if !isSentence && p.kind.admits(value) {
		sc.drop(start, end)
	}
}

// readsAsProse tells "refresh token: connection refused" from "token: a8Kx2mQ".
func readsAsProse(p pair, value, after string) bool {
	goesOn := at(after, 0) == ':' || at(after, 0) == ' ' && !startsPair(after, 1) && !oneOf(at(after, 1), "([-|")
	bareName := isWord(p.key)
	switch {
	case listed(verdicts, value) || isErrorName(value) || strings.Contains(value, "://") || at(value, 0) == '/':
		return true
	case isWord(strings.ReplaceAll(value, "'", "")):
		return goesOn || bareName && p.kind != password
	case at(after, 0) == ':': // a link in a chain of errors: "oauth2: cannot fetch"
		return len(value) < minRandom
	case bareName && p.kind != password: // the name of a secret, or an error code
		return only(value, lower|joiner|dot|plusSlash) && p.kind != token || only(value, upper|joiner) ||
			goesOn && only(value, lower|joiner)
	}
	return false
}
