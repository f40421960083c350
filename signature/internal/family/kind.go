package family

import (
	"strings"
	"unicode/utf8"

	"github.com/logtriage/logtriage/signature/internal/mask"
)

// A kind says how likely what stands in a slot is to be a value.
type kind uint8

const (
	kindState kind = iota // says what happened: started, refused, ECONNRESET
	kindCode              // a status or code that the masker kept
	kindFlag              // true, false, null
	kindNoun              // part of the program or its surroundings: cache, redis, getOrder
	kindName              // any other word
	kindKnown             // a well-known given name, account, region or currency
	kindDrawn             // an id that happens to have no digit
	kindPair              // two words in a list
	kindList              // three or more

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
	// maxIDPrefix is the length of the longest prefix of an id that is no word, as in ord_.
	maxIDPrefix = 4
)

func kindOfWord(word string) kind {
	lower := strings.ToLower(word)
	if k, ok := vocabulary().kinds[lower]; ok {
		return k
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
	case strings.ContainsAny(word, "0123456789"):
		if capitals || word[0] <= '9' {
			return kindCode
		}
		return kindNoun
	case len(word) >= minHexID && strings.Trim(lower, "abcdef") == "":
		return kindDrawn
	case capitals && len(word) > maxAcronym || isInflected(lower):
		return kindState
	case strings.ContainsAny(word, "_-."):
		return kindOfCompound(word)
	case !capitals && word[first:] != strings.ToLower(word[first:]):
		return kindOfCamelCase(word)
	case len(word) > maxAcronym && len(word) == utf8.RuneCountInString(word) && !mask.IsPronounceable(word):
		return kindDrawn
	}
	return kindName
}

// isInflected reports whether a word has the ending of an English verb form or of a quality.
func isInflected(lower string) bool {
	const shortest = len("pinned") // spares fred and ming
	if len(lower) < shortest {
		return false
	}
	for _, ending := range [...]string{"ed", "ing", "able", "ible", "fully"} {
		if strings.HasSuffix(lower, ending) {
			return true
		}
	}
	return false
}

// kindOfCompound classifies words like card_declined, eu-west and ord_KxamQb by their parts.
func kindOfCompound(word string) kind {
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '_' || r == '-' || r == '.' })
	var count [kindCount]int
	for _, p := range parts {
		count[kindOfWord(p)]++
	}
	switch {
	case count[kindState] > 0:
		return kindState
	case count[kindKnown] > 0:
		return kindKnown
	case len(parts) == 2 && !strings.Contains(word, ".") && isIDSuffix(parts[0], parts[1]):
		return kindDrawn
	case count[kindNoun] > 0 || len(parts) > 2 && strings.Contains(word, "."):
		return kindNoun
	}
	return kindName
}

func isIDSuffix(prefix, suffix string) bool {
	_, known := vocabulary().kinds[strings.ToLower(suffix)]
	return !known && (kindOfWord(suffix) == kindDrawn || len(prefix) <= maxIDPrefix && len(suffix) > maxAcronym)
}

// kindOfCamelCase tells names in code, which have a familiar word in them, from chance.
func kindOfCamelCase(word string) kind {
	result, start, short := kindName, 0, 0
	for i := 1; i <= len(word); i++ {
		if i < len(word) && word[i]-'A' >= 26 {
			continue
		}
		hump := strings.ToLower(word[start:i])
		start = i
		k, known := vocabulary().kinds[hump]
		switch {
		case len(hump) <= 2 || !known && !mask.IsPronounceable(hump):
			short++
		case known && k == kindState || isInflected(hump):
			return kindState
		case known:
			result = kindNoun
		}
	}
	if result == kindName && short > 0 {
		return kindDrawn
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
