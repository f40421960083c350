package redact

import "strings"

// A keyKind says what the name of a field tells of its value.
type keyKind uint8

const (
	notSecret keyKind = iota
	inQuery           // secret if random, and in a URL or the environment
	ifRandom          // secret if it looks random
	token
	cookie
	authorization
	secret
	password
)

const (
	// maxKey is how much of the end of a name is read.
	maxKey = 64
	// minRandom is the length from which letters mixed with digits are taken
	// for a secret on weak evidence. Shorter ones are mostly ids.
	minRandom = 16
	// maxHarmless is the longest word that gets the benefit of the doubt where a
	// secret may stand. It also keeps a scan from reading one word over and over.
	maxHarmless = 256
	// maxCount is the length of a number that is still a count (token=512).
	maxCount = 5
)

// pathKind is kind for a dotted path. All that lies under "secrets" is secret.
func (x *index) pathKind(path string) keyKind {
	if kind := x.kind(path); kind > inQuery || kind == inQuery && isEnvironmentKey(path) {
		return kind
	}
	if end := strings.LastIndexByte(path, '.'); end > 0 && x.kind(path[:end]) >= secret && !describes(path[end+1:]) {
		return secret
	}
	return notSecret
}

// describes reports whether a member of a secret's object only tells about it.
func describes(member string) bool {
	return listed("name namespace id type kind path version provider source length status error", member)
}

func isEnvironmentKey(key string) bool { return strings.HasSuffix(key, "_KEY") }

// kind classifies a name by its last words.
func (x *index) kind(key string) keyKind {
	key = key[:skipBack(key, len(key), digit|joiner|dot, maxKey)]
	if n := len(key); n < 3 || !x.endings.has(key[n-3], key[n-2], key[n-1]) {
		return notSecret
	}
	rest, last := lastWord(key[max(0, len(key)-maxKey):])
	for {
		earlier, previous := lastWord(rest)
		kind := x.wordsKind(previous, last)
		switch {
		case kind != notSecret && isHarmless(rest):
			return notSecret
		case kind == password && previous == "" && (last == "PASS" || last == "PWD"):
			return notSecret // a test's verdict, the working directory
		case kind != notSecret || previous == "" || !listed(qualifiers, last):
			return kind
		}
		rest, last = earlier, previous
	}
}

func (x *index) wordsKind(previous, last string) keyKind {
	var buffer [maxKey]byte
	joined := append(append(buffer[:0], previous...), last...)
	for i := range joined {
		joined[i] |= 'a' - 'A'
	}
	if kind := x.names[string(joined)]; kind != notSecret {
		return kind
	}
	if kind := x.names[string(joined[len(previous):])]; kind != notSecret {
		return kind
	}
	for _, ending := range joinedNames {
		if n := len(last) - len(ending); n > 0 && strings.EqualFold(last[n:], ending) {
			return x.names[ending]
		}
	}
	return notSecret
}

// isHarmless reports whether the words before a secret's name disarm it.
func isHarmless(words string) bool {
	words = words[strings.LastIndexByte(words, '.')+1:]
	for {
		rest, word := lastWord(words)
		if !strings.ContainsFunc(rest, func(r rune) bool { return r < 0x80 && is(byte(r), letter) }) {
			return listed(harmless, word)
		}
		words = rest
	}
}

// lastWord splits the last word off a name in snake, kebab or camel case.
func lastWord(key string) (rest, word string) {
	end := len(key)
	for end > 0 && !is(key[end-1], letter) {
		end--
	}
	start := skipBack(key, end, lower, maxKey)
	if start == end {
		start = skipBack(key, end, upper, maxKey)
	} else if is(at(key, start-1), upper) {
		start--
	}
	return key[:start], key[start:end]
}

// admits reports whether value, given under a name of this kind, is a secret.
func (kind keyKind) admits(value string) bool {
	switch {
	case len(value) > maxHarmless && classesIn(value)&space == 0:
		return true
	case isHidden(value) || listed(literals, value) || isReference(value):
		return false
	case kind <= ifRandom:
		return looksRandom(value)
	case kind == token:
		return len(value) > maxCount || len(value) > 2 && !only(value, digit)
	}
	return len(value) > 2 || !only(value, digit)
}

// isReference reports whether value names a variable that holds the secret.
func isReference(value string) bool {
	return strings.HasPrefix(value, "${") && only(strings.TrimSuffix(value[2:], "}"), name) ||
		strings.HasPrefix(value, "$") && only(value[1:], upper|joiner)
}

// looksRandom reports whether value is one long word of letters and digits.
func looksRandom(value string) bool {
	found := classesIn(value)
	return len(value) >= minRandom && found&space == 0 &&
		(found&letter != 0 && found&digit != 0 || isScrambled(value))
}

// isScrambled reports whether s changes between upper case, lower case and
// digits as often as random base64 does (0.6 a byte), and not as rarely as
// CamelCase words do (0.3).
func isScrambled(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		if a, b := classes[s[i-1]]&alnum, classes[s[i]]&alnum; a != b && a != 0 && b != 0 {
			changes++
		}
	}
	return changes*100 >= len(s)*42
}

// isWord reports whether s could be a word of a sentence.
func isWord(s string) bool {
	const longest = 18 // beyond this it is words run together: a passphrase
	return s != "" && len(s) <= longest && is(s[0], letter) && only(s[1:], lower)
}

// isErrorName reports whether s is the name of an exception or an error code.
func isErrorName(s string) bool {
	return only(s, letter|dot) && (strings.HasSuffix(s, "Error") || strings.HasSuffix(s, "Exception"))
}

// schemeLength measures the "Bearer " that an authorization starts with.
func schemeLength(value string) int {
	end := skip(value, 0, urlSafe)
	if at(value, end) == ' ' && (listed(schemes, value[:end]) || listed(parameterSchemes, value[:end])) {
		return skip(value, end, blank)
	}
	return 0
}
