package family

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/logtriage/logtriage/signature/internal/mask"
)

// A kind says how likely what stands in a slot is to be a value.
type kind uint8

const (
	kindFixed     kind = iota // a state, in a place where it is no value whatever stands beside it
	kindState                 // says what happened: started, refused
	kindConstant              // the same, or a name or an id, in capitals: ECONNRESET
	kindCode                  // a status or code that the masker kept
	kindFlag                  // true, false, null
	kindNoun                  // part of the program or its surroundings: cache, redis, getOrder
	kindQualified             // a class, package or host by its dotted name
	kindName                  // any other word
	kindKnown                 // a well-known given name, account, region or currency
	kindDrawn                 // an id that happens to have no digit
	kindPair                  // two words in a list
	kindList                  // three or more

	kindMeasure // a placeholder that no word is a value of: a time, duration or size
	kindValue   // any other of the masker's placeholders
	kindNamed   // the placeholder of a slot already found to hold names
	kindListed  // or lists
	kindCount
)

func kindOf(text string, rank int) kind {
	if rank == 0 {
		return kindOfWord(text)
	}
	switch text {
	case mask.Time, mask.Duration, mask.Size, wildcard:
		return kindMeasure
	case name:
		return kindNamed
	case mask.List:
		return kindListed
	}
	return kindValue
}

const (
	// maxAcronym is the length of the longest word in capitals that is taken for a name, not a constant.
	maxAcronym = 4
	// maxUnspacedName is the length in characters of the longest Chinese or Japanese
	// name. A longer run is a phrase.
	maxUnspacedName = 3
	// minHexID is the length of the shortest id in hex.
	minHexID = 4
	// minDrawn is the length of the shortest id that is told by its letters.
	minDrawn = 5
	// maxIDPrefix is the length of the longest prefix of an id that is no word, as in ord_.
	maxIDPrefix = 4
	// surelyDrawn is the number of random letters that make an id of any word that they are in.
	surelyDrawn = 10
	// minPackageDots tells com.shop.Cart from order.created.
	minPackageDots = 2
)

func kindOfWord(word string) kind {
	word = strings.TrimSuffix(word, "'s")
	lower := strings.ToLower(word)
	if k, ok := vocabulary().kinds[lower]; ok {
		return k
	}
	if isPlain(word) {
		return kindOfPlain(word)
	}
	if r, _ := utf8.DecodeRuneInString(word); isUnspaced(r) {
		if utf8.RuneCountInString(word) > maxUnspacedName || containsAny(word, unspacedStates) {
			return kindState
		}
		return kindName
	}
	_, first := utf8.DecodeRuneInString(word)
	capitals := word != lower && word == strings.ToUpper(word)
	switch {
	case strings.Count(word, ".") >= minPackageDots && !capitals && !namesError(word):
		return kindQualified
	case strings.ContainsAny(word, "0123456789"):
		if capitals || word[0] <= '9' {
			return kindCode
		}
		return kindNoun
	case isHexID(lower):
		return kindDrawn
	case capitals && len(word) > maxAcronym:
		if _, id, _ := strings.Cut(word, "-"); len(id) > maxAcronym && !strings.ContainsAny(id, "_-.") {
			word = id // TKT-XQWRT
		}
		if strings.ContainsAny(word, "_-.") || mask.IsPronounceable(word) {
			return kindConstant
		}
		return kindDrawn
	case strings.ContainsAny(word, "_-."):
		return kindOfCompound(word)
	case isInflected(lower):
		return kindState
	case !capitals && word[first:] != strings.ToLower(word[first:]):
		return kindOfCamelCase(word)
	case len(word) > maxAcronym && len(word) == utf8.RuneCountInString(word) && !mask.IsPronounceable(word):
		return kindDrawn
	}
	return kindName
}

// isPlain reports whether word is all lower-case ASCII letters, as most are.
func isPlain(word string) bool {
	for i := range len(word) {
		if word[i]-'a' >= 26 {
			return false
		}
	}
	return true
}

// kindOfPlain classifies a plain word that is not in the vocabulary.
func kindOfPlain(word string) kind {
	switch {
	case isHexID(word):
		return kindDrawn
	case isInflected(word):
		return kindState
	case hasEnding(word, nounEndings):
		return kindNoun
	case len(word) > maxAcronym && !mask.IsPronounceable(word):
		return kindDrawn
	}
	return kindName
}

func isHexID(lower string) bool {
	return len(lower) >= minHexID && !strings.ContainsFunc(lower, func(r rune) bool { return r < 'a' || r > 'f' })
}

// The endings of English verb forms and qualities, and of abstract nouns.
var (
	inflections = []string{"ed", "ing", "able", "ible", "fully"}
	nounEndings = []string{"tion", "sion", "ment", "ness", "ity", "ance", "ence", "ure", "ery", "ship"}
)

func isInflected(lower string) bool {
	return hasEnding(lower, inflections) || len(lower) == len("saved") && strings.HasSuffix(lower, "ed")
}

func hasEnding(word string, endings []string) bool {
	const shortest = len("pinned") // spares fred and ming
	return len(word) >= shortest && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// kindOfCompound classifies words like card_declined, eu-west and ord_KxamQb by their parts.
func kindOfCompound(word string) kind {
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '_' || r == '-' || r == '.' })
	var count [kindCount]int
	drawn := 0 // letters
	for _, p := range parts {
		k := kindOfWord(p)
		if count[k]++; k == kindDrawn {
			drawn += len(p)
		}
	}
	switch {
	case drawn >= surelyDrawn, count[kindKnown] == 0 && len(parts) == 2 && !strings.Contains(word, ".") && isIDSuffix(parts[0], parts[1]):
		return kindDrawn
	case count[kindState]+count[kindConstant] > 0:
		return kindState
	case count[kindKnown] > 0:
		return kindKnown
	case count[kindNoun] > 0:
		return kindNoun
	}
	return kindName
}

// isPackage reports whether a dotted name starts with a domain in reverse, as those of Java classes and of apps do.
func isPackage(word string) bool {
	root, _, _ := strings.Cut(word, ".")
	return root == "com" || root == "org" || root == "net" || root == "io"
}

// namesError reports whether a dotted name is an error's class, or an event such as shop.order.failed.
func namesError(word string) bool {
	last := word[strings.LastIndexByte(word, '.')+1:]
	return strings.HasSuffix(last, "Error") || strings.HasSuffix(last, "Exception") || last[0]-'A' >= 26 && kindOfWord(last) == kindState
}

func isIDSuffix(prefix, suffix string) bool {
	if isFamiliar(suffix) {
		return false
	}
	k := kindOfWord(suffix)
	return k == kindDrawn || len(prefix) <= maxIDPrefix && len(suffix) > maxAcronym && (k != kindState || !isFamiliar(prefix))
}

// isFamiliar reports whether the vocabulary has a word, or the verb that it is a form of.
func isFamiliar(word string) bool {
	word = strings.ToLower(word)
	for _, ending := range [...]string{"", "d", "ed", "ing"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && (ending == "" || len(stem) >= len("add")) {
			if _, known := vocabulary().kinds[stem]; known {
				return true
			}
		}
	}
	return false
}

// kindOfCamelCase tells names in code, whose humps are mostly words, from chance.
func kindOfCamelCase(word string) kind {
	result, start, odd, spelt := kindName, 0, 0, 0
	for i := 1; i <= len(word); i++ {
		if i < len(word) && word[i]-'A' >= 26 {
			continue
		}
		hump := strings.ToLower(word[start:i])
		start = i
		k, known := vocabulary().kinds[hump]
		switch {
		case len(hump) <= 2 || !known && !mask.IsPronounceable(hump):
			if !known || len(hump) == 1 {
				odd++
			}
			continue
		case known && k == kindState || isInflected(hump):
			result = kindState
		case known:
			result = min(result, kindNoun)
		}
		spelt++
	}
	switch {
	case odd > maxAcronym+spelt, odd > 0 && result == kindName, spelt == 0:
		return kindDrawn
	case odd > 0 && result == kindState:
		return kindConstant
	case result == kindName && word[0]-'a' < 26: // a function or a field: onTouch
		return kindNoun
	}
	return result
}

func containsAny(s string, parts []string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}
