package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A kind says what a name, or the words around a value, tell of that value.
type kind uint8

const (
	notSecret kind = iota
	inQuery        // ifMixed in a URL or the environment, and else no secret
	ifLong         // secret if long and unlike a word
	ifMixed        // secret if unlike a word
	ifNoWord       // secret unless it is one common word
	inCall         // secret if quoted
	token
	cookie
	authorization
	secret
	password
)

const (
	// maxKey is how much of the end of a name is read.
	maxKey = 64
	// minMixed and minRandom are the lengths from which letters mixed with digits
	// are a secret on fair and on weak evidence. Shorter ones are mostly terms and ids.
	minMixed, minRandom = 8, 16
	// maxCount is the length of a number that is still a count (token=512).
	maxCount = 5
)

// pathKind is kind for a dotted path. All that lies under "secrets" is secret.
func (x *index) pathKind(path string) kind {
	switch k := x.kind(path); {
	case k == inQuery && isEnvironmentKey(path):
		return ifMixed
	case k > inQuery:
		return k
	}
	if end := strings.LastIndexByte(path, '.'); end > 0 && !describes(path[end+1:]) {
		if k := x.kind(path[:end]); k >= token {
			return k
		}
	}
	return notSecret
}

// describes reports whether a member of a secret's object only tells about it.
func describes(member string) bool {
	_, last := lastWord(member)
	return descriptions.has(last)
}

func isEnvironmentKey(key string) bool { return strings.HasSuffix(key, "_KEY") }

// kind classifies a name by its last words.
func (x *index) kind(key string) kind {
	if n := len(key) - len("b64"); n > 0 && key[n+2] == '4' && strings.EqualFold(key[n:], "b64") {
		key = key[:n]
	}
	key = key[:skipBack(key, len(key), digit|joiner|dot, maxKey)]
	if at(key, len(key)-2) >= utf8.RuneSelf && slices.ContainsFunc(foreignNames, func(name string) bool { return strings.HasSuffix(key, name) }) {
		return password
	}
	if n := len(key); n < 2 || !x.endings.has(at(key, n-3), key[n-2], key[n-1]) {
		return notSecret
	}
	key = key[max(0, len(key)-maxKey):]
	rest, last := lastWord(key)
	for {
		earlier, previous := lastWord(rest)
		k := x.wordsKind(previous, last)
		switch {
		case k == password && only(key, lower|joiner) && reasons.has(previous): // wrong_password is nearly the right one
			return ifNoWord
		case k != notSecret && isHarmless(rest):
			return notSecret
		case k != notSecret || previous == "" || !qualifiers.has(last):
			return k
		}
		rest, last = earlier, previous
	}
}

func (x *index) wordsKind(previous, last string) kind {
	var buffer [maxKey]byte
	joined := appendLower(appendLower(buffer[:0], previous), last)
	if k := x.names[string(joined)]; k != notSecret {
		return k
	}
	if k := x.names[string(joined[len(previous):])]; k != notSecret {
		return k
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
	words = words[skipBack(words, len(words), alnum|joiner, maxKey):]
	for {
		rest, word := lastWord(words)
		if classesIn(rest)&letter == 0 {
			return harmless.has(word)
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

// nameBefore returns the word before the value at i, past the punctuation between them.
func nameBefore(s string, i int) string {
	for floor := max(0, i-len(`": ["`)); i > floor && !is(s[i-1], alnum); {
		i--
	}
	return s[skipBack(s, i, name, maxKey):i]
}

// admits reports whether value, given under a name of this kind, is a secret.
func (k kind) admits(value string) bool {
	switch {
	case isHidden(value) || literals.has(value) || isReference(value):
		return false
	case k <= ifLong:
		return len(value) >= minRandom && isMixed(value)
	case k == ifMixed:
		user, word, isPair := strings.Cut(value, ":")
		return isMixed(value) || isPair && only(user, name) && len(word) >= minCopied && word[0] != '/' && classesIn(word)&space == 0 && !isProse(word)
	case k == ifNoWord:
		return len(value) > maxCount && !isProse(value) && !isReason(value) && !strings.Contains(strings.TrimRight(value, "="), "=") &&
			!strings.HasSuffix(value, "realm=") && value != "error=" && value != "scope="
	case isProse(value) && (classesIn(value)&blank != 0 || k != password && isReason(value)):
		return false
	case k == token:
		return len(value) > maxCount || len(value) > 2 && !only(value, digit)
	}
	return len(value) > 2 || !only(value, digit)
}

// isReference reports whether value names a variable that holds the secret.
func isReference(value string) bool {
	return strings.HasPrefix(value, "${") && only(strings.TrimSuffix(value[2:], "}"), name) ||
		strings.HasPrefix(value, "$") && only(value[1:], upper|joiner)
}

// isMixed reports whether value is one run of letters and digits, or of letters at random.
func isMixed(value string) bool {
	found := classesIn(value)
	return len(value) >= minMixed && found&space == 0 && (found&letter != 0 && found&digit != 0 || isRandom(value))
}

// isOpaque is isMixed without the names that hold a number, such as db-creds-7f9c8 and user1234.
func isOpaque(value string) bool {
	return isMixed(value) && (only(value, alnum|padding) || isRandom(value)) && (len(value) >= minRandom || classesIn(value)&letter == letter)
}

// isWord reports whether s is spelled as a word of a sentence is.
func isWord(s string) bool {
	const longest = 18 // beyond this it is words run together: a passphrase
	return s != "" && len(s) <= longest && is(s[0], letter) && only(s[1:], lower)
}

// isProse reports whether s is made of common words alone.
func isProse(s string) bool {
	if commonWords.has(s) {
		return true
	}
	if len(s) > maxKey || classesIn(s)&(letter|digit) != classesIn(s)&letter || classesIn(s)&letter == 0 {
		return false
	}
	for rest, word := lastWord(strings.ReplaceAll(s, "n't", " not")); word != ""; rest, word = lastWord(rest) {
		common := commonWords.has(word) || reasons.has(word) || literals.has(word)
		for _, ending := range wordEndings {
			common = common || strings.HasSuffix(word, ending) && isWord(word)
		}
		if !common {
			return false
		}
	}
	return true
}

// isReason reports whether s says what went wrong: AccessDenied, invalid_grant, ECONNREFUSED.
func isReason(s string) bool {
	if len(s) > maxKey || !only(s, letter|joiner|dot) {
		return false
	}
	for rest, word := lastWord(s); word != ""; rest, word = lastWord(rest) {
		if reasons.has(word) {
			return true
		}
	}
	return at(s, 0) == 'E' && only(s, upper|joiner)
}
