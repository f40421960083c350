package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
)

// atWord runs the finders of the formats and phrases that begin as
// text[start:end] does.
func (sc *scanner) atWord(start, end int) {
	s := sc.text
	for _, o := range sc.openers[trigram(s[start], s[start+1], s[start+2])] {
		switch {
		case sc.done > start:
			return
		case o.finder > findJWT:
			if end-start == len(o.text) && strings.EqualFold(s[start:end], o.text) {
				sc.atPhrase(o.finder, start, end)
			}
		case !strings.HasPrefix(s[start:], o.text):
		case o.finder == findJWT:
			sc.atJWT(start)
		default:
			sc.atFormat(start+len(o.text), o.format)
		}
	}
}

func (sc *scanner) atPhrase(find finder, start, end int) {
	switch find {
	case findBearer:
		sc.afterBearer(end)
	case findBasic:
		sc.afterBasic(end)
	case findBegin:
		sc.afterBegin(start, end)
	case findIdentified:
		sc.afterIdentified(end)
	case findCurl:
		sc.afterCurl(end)
	case findMySQL:
		sc.afterMySQL(end)
	case findLogin:
		sc.afterLogin(start, end)
	case findValue:
		sc.afterValue(start, end)
	case findName:
		sc.afterName(start, end)
	}
}

// nextWord returns the unquoted value that follows the blanks at i.
func (sc *scanner) nextWord(i int) (start, end int) {
	limit, inString := sc.limit(i)
	s := sc.text[:limit]
	if start = skip(s, i, blank); start == i {
		return i, i
	}
	return start, bareEnd(s, start, inString)
}

func (sc *scanner) afterBearer(i int) {
	start, end := sc.nextWord(i)
	if strings.HasPrefix(sc.text[i:], "%20") {
		start, end = i+3, skip(sc.text, i+3, name)
	}
	value := sc.text[start:end]
	isChallenge := strings.Contains(strings.TrimRight(value, "="), "=") || listed("error= realm= scope=", value)
	if len(value) > maxCount && !isWord(value) && !isChallenge && token.admits(value) {
		sc.drop(start, end)
	}
}

// afterBasic needs more proof than afterBearer, since "basic" is a common word.
func (sc *scanner) afterBasic(i int) {
	start, end := sc.nextWord(i)
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(sc.text[start:end], "="))
	if err == nil && bytes.IndexByte(decoded, ':') > 0 && !bytes.ContainsFunc(decoded, func(r rune) bool { return r < ' ' || r > '~' }) {
		sc.drop(start, end)
	}
}

// afterIdentified finds SQL's IDENTIFIED BY 'password'.
func (sc *scanner) afterIdentified(i int) {
	if hasPrefixFold(sc.text[i:], " by '") {
		sc.atValue(pair{kind: password, separator: ' '}, i+len(" by"))
	}
}

// afterName finds a secret that follows its name with no separator:
// "--password x", "password 'x'", "the token is x".
func (sc *scanner) afterName(wordStart, i int) {
	s := sc.text
	if at(s, i) != ' ' {
		return
	}
	start := sc.nameStart(i, name)
	p := pair{key: s[start:i], separator: ' '}
	if p.kind = sc.kind(p.key); p.kind == inQuery {
		p.kind = sc.contextKind(p, start, i)
	}
	if p.kind == notSecret {
		return
	}
	if strings.HasPrefix(p.key, "--") {
		if at(s, i+1) != '-' {
			sc.atValue(p, i)
		}
		return
	}
	for _, link := range [...]string{" is ", " was ", " provided: "} {
		if strings.HasPrefix(s[i:], link) {
			i += len(link) - 1
		}
	}
	isPassword := p.kind == password && !hasPrefixFold(s[wordStart:], "pass ")
	if limit, _ := sc.limit(i); openingQuote(s[:limit], i+1) > 0 {
		if p.kind == secret && start == wordStart { // Kubernetes quotes a secret's name
			return
		}
		if !isPassword {
			p.kind = ifRandom
		}
		sc.inQuotes(p, s[:limit], i+1)
		return
	}
	start, end := sc.nextWord(i)
	value := s[start:end]
	mixed := classesIn(value)&digit != 0 && is(at(value, 0), letter) && len(value) > maxCount
	if !startsPair(s, start) && (isPassword && mixed || isOpaque(value)) {
		sc.drop(start, end)
	}
}

// isOpaque is looksRandom without the paths and the names-with-a-number that
// follow the word "secret" in a sentence.
func isOpaque(value string) bool {
	if !looksRandom(value) || !only(value, name|plusSlash|padding) {
		return false
	}
	return isScrambled(value) || only(value, alnum)
}

// afterValue finds the second half of {"name": "DB_PASSWORD", "value": "x"}.
func (sc *scanner) afterValue(start, end int) {
	s := sc.text
	size := openingQuote(s, end)
	before := strings.TrimRight(s[max(sc.done, start-2*maxKey):start], "\\\"' \t\r\n")
	if size == 0 || at(s, end+size) != ':' || !strings.HasSuffix(before, ",") {
		return
	}
	before = strings.TrimRight(before, "\\\"',")
	key := before[skipBack(before, len(before), name, maxKey):]
	role := strings.TrimRight(before[:len(before)-len(key)], "\\\"': ")
	if !strings.HasSuffix(role, "ame") && !strings.HasSuffix(role, "ey") {
		return
	}
	if kind := sc.pathKind(key); kind != notSecret {
		sc.atValue(pair{kind: kind, key: key, quote: s[end : end+size], separator: ':'}, end+size+1)
	}
}

// maxCommand is how far along a command line its password flag is looked for.
const maxCommand = 300

// flagValue returns the value of the first of flags in the command at i.
func (sc *scanner) flagValue(i int, flags ...string) (start, end int) {
	limit, inString := sc.limit(i)
	s := sc.text[:limit]
	command, _, _ := strings.Cut(s[i:min(limit, i+maxCommand)], "\n")
	for _, flag := range flags {
		n := strings.Index(command, flag)
		if n < 0 {
			continue
		}
		start = i + n + len(flag)
		if size := openingQuote(s, start); size > 0 {
			return start + size, quotedEnd(s, start+size, size)
		}
		return start, bareEnd(s, start, inString)
	}
	return i, i
}

func (sc *scanner) afterCurl(i int) {
	start, end := sc.flagValue(i, " -u ", " --user ")
	if colon := strings.IndexByte(sc.text[start:end], ':'); colon >= 0 {
		sc.dropArgument(start+colon+1, end)
	}
}

func (sc *scanner) afterMySQL(i int) {
	if strings.HasPrefix(sc.text[i:], " -") {
		sc.dropArgument(sc.flagValue(i, " -p"))
	}
}

// afterLogin finds the -p of sshpass and of docker login.
func (sc *scanner) afterLogin(start, i int) {
	if sc.text[start] == 's' || strings.HasPrefix(sc.text[i:], " login ") {
		sc.dropArgument(sc.flagValue(i, " -p "))
	}
}

// dropArgument skips the command line before it, which the next pass reads.
func (sc *scanner) dropArgument(start, end int) {
	if !isReference(sc.text[start:end]) {
		sc.drop(start, end)
	}
}
