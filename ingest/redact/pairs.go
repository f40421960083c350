package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A label is a secret's name, at its place in a text.
type label struct {
	kind       kind
	start, end int
	quoted     bool
}

// A pattern is compiled on first use, as most runs need few.
type pattern func() *regexp.Regexp

func newPattern(expr string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// maxReach is how far from a name or a program its secret is looked for.
const maxReach = 300

// after returns the end of the match of p in the text from i, or -1.
func (p pattern) after(s string, i int) int {
	if m := p().FindStringIndex(s[i:min(len(s), i+maxReach)]); m != nil {
		return i + m[1]
	}
	return -1
}

const valueKey = `["'<:]?(?:parameter|string|attribute)?_?val(?:ue)?s?["']?\s*(?:=>|[:=>])\s*`

var (
	// The other half of {"name": "DB_PASSWORD", "value": "x"}, up to two members away.
	valueAfter  = newPattern(`(?i)^(?:</\w+>)?(?:[\s,;]+["']?\w+["']? ?[:=] ?(?:` + quoted + `|\w+)){0,2}?[\s,;]*` + valueKey)
	valueBefore = newPattern(`(?i)[{(< ,]` + valueKey + `(` + quoted + `)[\s,]+["']?(?:name|key)["']? ?[:=] ?["']?$`)
	// The rest of a start tag, before the element's text.
	restOfTag = newPattern(`^(?:\s+[\w:.-]+=` + quoted + `)*\s*>\s*(?:<!\[CDATA\[)?`)
	// The rest of the columns of an INSERT, or of the header of a form's part.
	restOfColumns = newPattern("(?i)^[\\w\\s,\"`]*\\)\\s*values\\s*")
	restOfPart    = newPattern(`^\r?\n\r?\n`)
	// The rest of a list of names, up to the list of their values.
	restOfNames = newPattern(`(?i)^(?:\s*,\s*` + quoted + `)*\s*[\])][\s,;]*["']?\w*(?:values?|vals|rows?|params|parameters|args|data)["']?\s*(?:=>|[:=])\s*[\[(]`)
	// A value, and what joins it to a name that comes after it: "'x' is not a valid password".
	valueFirst = newPattern(`(?:^|[\s:(])(` + quoted + `|[^\s"']+) (?:(?:is|was)(?: not|n't)?|as)(?: an?| the| your)?` +
		`(?: valid| invalid| correct| incorrect| right| wrong| expired| new| old)?(?: \w+)?? $`)
	// The number of one of several secrets, as in "Unseal Key 1: x".
	ordinal = newPattern(`^ \d:`)
	// What joins a name to its value in a sentence.
	verb = newPattern(`(?i)^(?:(?: value)?(?: is| was| has been)?(?: now| set| reset| changed| generated| provided| used| given| incorrect| invalid| wrong)?(?: (?:for|of)(?: [^\s:]+){0,2}? \S+?)??` +
		`(?::| =| is:?| was| to)) +`)
)

// atName finds the value that goes with a secret's name.
func (sc *scanner) atName(s string, l label) {
	key, from, i := s[l.start:l.end], l.start, l.end
	if l.quoted {
		from, i = from-1, i+1
	}
	before, word := at(s, from-1), nameBefore(s, from)
	if l.kind = sc.inContext(l.kind, key, before, word); l.kind == notSecret {
		return
	}
	if l.kind >= token {
		sc.beforeName(s, l)
		defer sc.nearName(s, l, len(sc.spans))
	}
	if at(s, i) == ']' { // user[password]=x
		i++
	} else if is(at(s, i+1), digit) && ordinal.after(s, i) > 0 {
		i += len(" 1")
	}
	next := skip(s, i, blank)
	if n := separatorLength(s[next:]); n > 0 {
		sc.afterSeparator(s, l, next, next+n)
		return
	}
	if _, role := lastWord(word); nameRoles.has(role) && !is(before, alnum) && sc.inPair(s, l, i) {
		return
	}
	switch c := at(s, i); {
	case key[0] == '-' && (c == ' ' || c == ','): // --password x, on a command line or in argv
		if i = skip(s, i+1, space); at(s, i) != '-' && at(s, i+1) != '-' {
			sc.atValue(s, i, l.kind, func(value, after string) bool { return !isKey(after) && !commonWords.has(value) })
		}
	case !l.quoted && (before == '<' || before == ':' && at(s, from-len(word)-2) == '<'):
		sc.inElement(s, i, l.kind)
	case before == '/' && c == '/': // /token/x
		if end := skip(s, i+1, urlSafe); isOpaque(s[i+1 : end]) {
			sc.hide(s, i+1, end)
		}
	case l.kind >= token && oneOf(c, ",)") && restOfColumns.after(s, i) > 0:
		sc.atValue(s, restOfColumns.after(s, i), inCall, nil)
	case l.kind >= token && l.quoted && oneOf(at(s, l.end+1), ",])") && restOfNames.after(s, l.end+1) > 0:
		sc.inGroup(s, restOfNames.after(s, l.end+1)-1, inCall)
	case l.quoted && oneOf(c, ",; "), c == ',' && (oneOf(before, "{[(") || at(s, from-2) == ','), c == '(': // neighbours in a list, or setPassword("x")
		sc.atNeighbour(s, l, from, i)
	case c == ' ' || c == '\t':
		sc.inSentence(s, l, word)
	}
}

// atNeighbour finds the value that comes next in a list. The name, with any quotes, is s[from:i].
func (sc *scanner) atNeighbour(s string, l label, from, i int) {
	key, c := s[l.start:l.end], at(s, i)
	isValue := c != ';' && oneOf(at(s, skipBack(s, from, blank, maxKey)-1), ":=") // as in {"grant": "password", "x"...
	isHeader := !l.quoted && c == ',' && strings.Contains(key, "-")
	if next := skip(s, i, blank); at(s, next) == ',' {
		i = next
	}
	if i = valueStart(s, skip(s, i+1, space)); !isValue && only(key, name) && (isHeader || is(at(s, i), quote)) {
		sc.atValue(s, i, l.kind, func(value, after string) bool {
			return !isKey(after) && !isProse(value) && (isMixed(value) || sc.kind(value) == notSecret)
		})
	}
}

// nameRoles are the keys under which a name is itself a value.
var nameRoles = setOf("name key k label header field param parameter attribute property variable id type path")

// inContext settles a name that is a secret's only in some places.
func (sc *scanner) inContext(k kind, key string, before byte, word string) kind {
	isParameter := before == '?' || before == '&'
	switch {
	case key == "PASS" && word != "Command", key == "PWD" && before != ';':
		return notSecret // a test's verdict unless FTP's, the working directory unless ODBC's
	case k == ifLong && isParameter:
		return token
	case k != inQuery:
		return k
	case isParameter && key == "key":
		return ifNoWord
	case isParameter || isEnvironmentKey(key) || before == '/' && key == "key":
		return ifMixed
	case before == ' ' && sc.wordsKind(word[max(0, len(word)-maxKey/2):], key[max(0, len(key)-maxKey/2):]) == secret: // "API key"
		return token
	}
	return notSecret
}

// separatorLength measures the sign of assignment that s starts with.
func separatorLength(s string) int {
	for _, sign := range [...]string{"==", "::", "://"} {
		if strings.HasPrefix(s, sign) {
			return 0
		}
	}
	for _, sign := range [...]string{"=>", ":=", "-> ", "=", ":", "："} {
		if strings.HasPrefix(s, sign) {
			return len(sign)
		}
	}
	return 0
}

// isKey reports whether the text after a value makes it the key of another.
func isKey(after string) bool { return separatorLength(after[skip(after, 0, blank):]) > 0 }

// afterSeparator finds the value after the sign of assignment s[sign:i].
func (sc *scanner) afterSeparator(s string, l label, sign, i int) {
	key, start := s[l.start:l.end], skip(s, i, blank)
	if l.quoted || l.kind == password && s[sign] == ':' && !startsPair(s, skip(s, i, space)) && is(at(s, skip(s, i, newline)), blank) {
		start = skip(s, i, space)
	}
	switch isQuoted := is(at(s, start), quote); {
	case s[sign:i] == "=" && start > i && !l.quoted && (sign == l.end || startsPair(s, start)): // logfmt's empty value
	case l.kind == password && !isQuoted && settingEnd(s, l.start, sign, start) > 0:
		sc.hideIf(s, start, settingEnd(s, l.start, sign, start), l.kind)
	case s[sign] == ':' && l.quoted && !isQuoted && is(at(s, start), letter) && isProse(s[start:bareEnd(s, start)]): // field 'password': rejected
	case s[sign] != ':' || l.quoted || start == i:
		sc.atValue(s, start, l.kind, nil)
	case isQuoted: // a parser's `unexpected token: "while"` is no secret
		sc.atValue(s, start, l.kind, func(value, _ string) bool {
			return !strings.EqualFold(nameBefore(s, l.start), "unexpected") || !isWord(value)
		})
	default:
		sc.atValue(s, start, l.kind, func(value, after string) bool { return !readsAsProse(l.kind, key, value, after) })
	}
}

// settingEnd returns the end of a value that may hold blanks, or 0: one in a
// connection string, or on a line of its own as in YAML or the environment.
func settingEnd(s string, key, sign, start int) int {
	value := s[start:min(len(s), start+maxKey)]
	if n := strings.IndexAny(value, ";=\"\r\n"); n >= 0 {
		value = value[:n]
	}
	end, indent := start+len(value), skipBack(s, key, blank, maxKey)
	switch {
	case s[sign] == '=' && at(s, end) == ';' && (at(s, key-1) == ';' || startsPair(s, end+1)) && s[start] != '{':
		return end
	case (indent == 0 || s[indent-1] == '\n') && (end == len(s) || is(s[end], newline)) && only(value, alnum|blank) &&
		!slices.ContainsFunc(strings.Fields(value), isProse):
		return end
	}
	return 0
}

// readsAsProse tells "refresh token: connection refused" from "token: a8Kx2mQ".
func readsAsProse(k kind, key, value, after string) bool {
	goesOn := at(after, 0) == ' ' && is(at(after, 1), letter) && !startsPair(after, 1)
	switch {
	case isProse(value) || isReason(value) && (k != password || goesOn) || strings.Contains(value, "://") || at(value, 0) == '/' && !isRandom(value):
		return true
	case at(after, 0) == ':': // a link in a chain of errors: "oauth2: cannot fetch"
		return len(value) < minRandom
	case !isWord(key):
		return false
	case isWord(value):
		return goesOn && (k != password || len(value) < minMixed) && len(value) <= minMixed+1
	case k == password:
		return strings.HasSuffix(value, "Error") || strings.HasSuffix(value, "Exception")
	}
	// The name of a secret, or an error code.
	return k == secret && only(value, lower|joiner|dot|plusSlash) || only(value, upper|joiner) && classesIn(value)&joiner != 0
}

// inPair finds the value of a name-and-value pair, whose name ends at i.
func (sc *scanner) inPair(s string, l label, i int) bool {
	from := max(0, l.start-maxReach)
	if start := valueAfter.after(s, i); start > 0 && s[start-1] == '>' && s[start-2] != '=' {
		sc.inElement(s, start-1, l.kind)
	} else if start > 0 {
		sc.atValue(s, start, l.kind, nil)
	} else if m := valueBefore().FindStringSubmatchIndex(s[from:l.start]); m != nil {
		sc.atValue(s, from+m[2], l.kind, nil)
	} else if start := restOfPart.after(s, i); start > 0 {
		sc.atValue(s, start, l.kind, nil)
	} else {
		return l.quoted && sc.inElement(s, i, l.kind)
	}
	return true
}

// inElement hides the text of the XML element whose start tag goes on at i.
func (sc *scanner) inElement(s string, i int, k kind) bool {
	start := restOfTag.after(s, i)
	if start < 0 {
		return false
	}
	s = s[:min(len(s), start+maxUserInfo)]
	for depth, tag := 1, ""; depth > 0; {
		text, rest, found := strings.Cut(s[start:], "<")
		if !found {
			break
		}
		if from := skip(s, start, space); !describes(tag) && (depth == 1 || k >= secret) {
			sc.hideIf(s, from, from+len(strings.TrimSuffix(strings.TrimSpace(text), "]]>")), k)
		}
		if tag, _, found = strings.Cut(rest, ">"); !found || !strings.Contains(s[start:], "</") {
			break
		}
		if start += len(text) + len(tag) + len("<>"); at(tag, 0) == '/' || at(tag, 0) == '<' { // a template may hold <<path>:a> for </x:a>
			depth--
		} else if !strings.HasSuffix(tag, "/") {
			depth++
		}
	}
	return true
}

// inSentence finds a secret that follows its name as a word does: "with password
// x", "the token is x". The less the words around it say, the less like a word it must be.
func (sc *scanner) inSentence(s string, l label, previous string) {
	key, start := s[l.start:l.end], verb.after(s, l.end)
	isStated := start > 0 && (!strings.HasSuffix(s[:start], key+" to ") || !isWord(key))
	if !isStated {
		start = skip(s, l.end, blank)
	}
	isQuoted, isVerb := is(at(s, valueStart(s, start)), quote), strings.EqualFold(key, "pass")
	isStated = isStated || leadIns.has(previous) && !isVerb || strings.EqualFold(key, "key") && l.kind == token
	if end := skip(s, start+1, alnum); l.kind == password && oneOf(at(s, start), "([") && oneOf(at(s, end), ")]") && placeholderLength(s[start:]) == 0 {
		start++
	}
	sc.atValue(s, start, l.kind, func(value, after string) bool {
		switch {
		case !isQuoted && (isProse(value) || isReason(value) || isKey(after) || startsPair(value, 0) || oneOf(s[start], "([{/<") || strings.Contains(value, "://")):
			return false
		case !isQuoted && at(s, start-2) == ':' && readsAsProse(l.kind, key, value, after):
			return false
		case !isWord(key) && l.kind >= token && strings.TrimSpace(after[:min(len(after), maxKey)]) == "": // a setting: API_TOKEN x
			return !isVerb || !isQuoted && only(value, alnum)
		case l.kind == password && (!isVerb || isStated):
			return isQuoted || isStated || len(value) >= minMixed || classesIn(value)&letter != 0 && classesIn(value)&digit != 0
		case isStated && l.kind >= token && only(value, alnum):
			return len(value) >= minMixed || len(value) > maxCount && only(value, digit)
		}
		return isOpaque(value)
	})
}

// beforeName finds a secret that a sentence gives before it says what that is.
func (sc *scanner) beforeName(s string, l label) {
	if at(s, l.start-1) != ' ' || l.quoted {
		return
	}
	from := max(0, l.start-2*maxKey)
	lead, next := s[from:l.start], s[min(len(s), l.end+1):]
	if next = next[:skip(next, 0, letter)]; at(s, l.end) == ' ' && next != "" && !endsNoun.has(next) || // "a valid password policy"
		!strings.Contains(lead, " is") && !strings.Contains(lead, "as ") && !strings.Contains(lead, " was") {
		return
	}
	m := valueFirst().FindStringSubmatchIndex(lead)
	if m == nil {
		return
	}
	start, end := from+m[2], from+m[3]
	isQuoted := is(s[start], quote)
	if isQuoted {
		start, end = start+1, end-1
	}
	isUsed := leadIns.has(nameBefore(s, start)) && strings.HasPrefix(s[end:], " as ")
	if value := s[start:end]; isOpaque(value) || l.kind == password && !isProse(value) && (isQuoted || isUsed || isMixed(value)) {
		sc.hideIf(s, start, end, l.kind)
	}
}

// endsNoun holds words that show the name before them to be whole.
var endsNoun = setOf("for of in on at to and or but because")

// leadIns come before a name whose value is the next word.
var leadIns = setOf("with using and")
