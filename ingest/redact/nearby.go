package redact

import "strings"

var (
	// A complaint about a field that quotes its value, after the field's name or before it.
	echoAfter = newPattern(`(?i)^(?:[^\n{};]{0,100}?\b(?:rejected value|invalid value|input_value|input|got|received|given)["']?[:= ]+|` +
		`["']?\s+value: ?|\)=|\] as \[\w+\] - )["'(\[]`)
	echoBefore = newPattern(`(` + quoted + `) (?:for|of|in) (?:the )?(?:(?:property|key|field|option|parameter|argument|column|header|flag|variable|setting) )?["']?$`)
)

// nearName looks further for the value of a name, if the scanner still has no more spans than it had before that name.
func (sc *scanner) nearName(s string, l label, spans int) {
	if len(sc.spans) == spans {
		sc.inComplaint(s, l)
	}
	if len(sc.spans) == spans {
		sc.nextOpaque(s, l)
	}
}

// inComplaint finds the value that a validator or a database quotes when it rejects a secret's field.
func (sc *scanner) inComplaint(s string, l label) {
	from := max(0, l.start-2*maxKey)
	if !strings.ContainsAny(s[from:min(len(s), l.end+2*maxKey)], `"'[(`) {
		return
	}
	start, end := echoAfter.after(s, l.end), 0
	switch {
	case start > 0 && is(s[start-1], quote):
		end = closing(s[:min(len(s), start+maxReach)], start-1)
	case start > 0:
		end = start + strings.IndexAny(s[start:min(len(s), start+maxReach)], ")]")
	case oneOf(at(s, l.start-1), ` "'`):
		if m := echoBefore().FindStringSubmatchIndex(s[from:l.start]); m != nil && (l.quoted || !is(at(s, l.end+1), letter)) {
			start, end = from+m[2]+1, from+m[3]-1
		}
	}
	if start > 0 && end > start && !isProse(s[start:end]) && !isReason(s[start:end]) && !strings.ContainsAny(s[start:end], `"'`) {
		sc.hideIf(s, start, end, l.kind)
	}
}

// fillers may stand between a name and its value.
var fillers = setOf("is was to now v val value text")

// nextOpaque hides what can only be a secret, if nothing but signs and words that
// name no other thing part it from the name. That covers ways to join the two that no rule lists.
func (sc *scanner) nextOpaque(s string, l label) {
	const mostWords = 4
	i := l.end
	for range mostWords {
		for limit := i + len(`": "" -> "`); i < min(len(s), limit) && !is(s[i], alnum|newline) && !oneOf(s[i], "/{};%&\\\x1b"); {
			i++
		}
		end := skip(s, i, alnum)
		switch word := s[i:end]; {
		case word == "":
			return
		case isOpaque(word) && classesIn(word)&letter == letter && !isCamelCase(word):
			if !oneOf(at(s, end), "-_/@(") && !isKey(strings.TrimLeft(s[end:min(len(s), end+maxKey)], `"'`)) && (at(s, end) != '.' || !is(at(s, end+1), alnum)) {
				sc.hide(s, i, end)
			}
			return
		case len(word) > 1 && !fillers.has(word) && !reasons.has(word):
			return
		}
		i = end
	}
}

// isCamelCase reports whether word is a name such as OAuth2Exception or Base64Decoder, whose last word is a common one.
func isCamelCase(word string) bool {
	_, last := lastWord(word)
	return isReason(last) || isProse(last) && len(last) > 2 || strings.HasSuffix(last, "er") && is(last[0], upper)
}
