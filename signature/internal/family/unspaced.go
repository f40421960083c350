package family

import (
	"strings"
	"unicode/utf8"
)

// minUnspacedName is the length in characters of the shortest name that a log would give.
const minUnspacedName = 2

// honorific follows a name in Japanese.
const honorific = "さん"

// unspacedNames maps the templates that have a user's name inside a run of
// text without spaces to their new form. Nothing marks where such a name ends,
// so it ends where that makes the most templates alike.
func unspacedNames(templates []string) map[string]string {
	shared := map[string]int{}
	for _, t := range templates {
		for _, form := range formsWithoutName(t) {
			shared[form]++
		}
	}
	if len(shared) == 0 {
		return nil
	}
	changed := map[string]string{}
	for _, t := range templates {
		most := sure - 1
		for _, form := range formsWithoutName(t) {
			if shared[form] > most {
				changed[t], most = form, shared[form]
			}
		}
	}
	return changed
}

// formsWithoutName returns template with each possible name masked, the
// shortest first. A name follows the word for user, and starts with a surname,
// or it opens the message and has an honorific.
func formsWithoutName(template string) (forms []string) {
	if at := strings.Index(template, honorific); at > 0 && utf8.RuneCountInString(template[:at]) <= maxUnspacedName {
		return []string{name + template[at:]}
	}
	for _, user := range unspacedUsers {
		before, rest, found := strings.Cut(template, user.word)
		if first, _ := utf8.DecodeRuneInString(rest); !found || !strings.ContainsRune(user.surnames, first) {
			continue
		}
		for n := 1; n <= maxUnspacedName; n++ {
			r, size := utf8.DecodeRuneInString(rest)
			if !isUnspaced(r) {
				break
			}
			if rest = rest[size:]; n >= minUnspacedName {
				forms = append(forms, before+user.word+name+rest)
			}
		}
		break
	}
	return forms
}
