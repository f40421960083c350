package family

import "strings"

// A cue is what the words before a slot say of it. From cuePlace on, each
// makes a value more likely than the one before.
type cue uint8

const (
	cueStatus     cue = iota // the status of a request, or a code
	cueVerb                  // what could not be done
	cueRoute                 // a segment of a route
	cueReply                 // a status, or a count: returned 200
	cueReason                // what went wrong, or the outcome
	cueCollection            // a segment after a plural: /users/alice
	cueNone
	cuePlace  // after a preposition
	cueEntity // after "for" or a noun like host, or the value of a key
	cueThing  // after a noun that its name usually follows: tenant, region
	cueStore  // the same, where names are ordinary words: table orders
	cuePerson // surely a name, as after user=
	cueField  // the value of a field in the dump of an object
)

// cueAt returns the cue of items[i]. isDump says whether the template is the dump of an object.
func cueAt(template string, items []item, i int, isDump bool) cue {
	after := template[items[i].end:]
	if i == 0 {
		if strings.HasPrefix(after, " logged ") || strings.HasPrefix(after, " signed ") {
			return cueThing
		}
		return cueNone
	}
	gap, previous := gapBefore(template, items, i), wordAt(template, items, i-1)
	if strings.HasSuffix(gap, "/") {
		if gap == "/" && strings.HasSuffix(previous, "s") && strings.HasSuffix(gapBefore(template, items, i-1), "/") {
			return cueCollection
		}
		return cueRoute
	}
	if first := template[items[i].start]; first-'0' < 10 && strings.Contains(gapBefore(template, items, i-1)+gap, "/") {
		return cueStatus
	}
	role, known := vocabulary().cues[previous]
	switch strings.TrimFunc(gap, opensValue) {
	case "@":
		if gap == " @" {
			return cueThing
		}
	case "=", ")=":
		return cueOfValue(role, known, isDump)
	case ":", "：":
		if !known && kindOf(template[items[i].start:items[i].end], items[i].rank) == kindFlag {
			return cueEntity
		}
		if !known && i > 1 && isAboutPerson(wordAt(template, items, 0)) { // "user not found: ann"
			return cueThing
		}
		if !known || role == cuePlace || role == cueVerb {
			return cueReason
		}
		return role
	case "":
		if known && role >= cueThing && i == 1 && isAction(after) {
			return cueNone
		}
		if known {
			return cueInSentence(template, role, previous, wordAt(template, items, i-2))
		}
		if !items[i-1].isWord() && i == len(items)-1 && len(gap) <= 1 { // "job 7 paused", in any language
			return cueReason
		}
	}
	return cueNone
}

// cueInSentence returns the cue after the words earlier and previous. The second has this role.
func cueInSentence(template string, role cue, previous, earlier string) cue {
	switch {
	case role == cuePerson && earlier != "for" && vocabulary().cues[earlier] != cuePlace:
		return cueThing // "user profile saved"
	case previous == "to" && strings.Contains(beforeInfinitive, " "+earlier+" "):
		return cueVerb
	case previous == "with" && strings.Contains(beforeExitCode, " "+earlier+" "):
		return cueStatus
	case previous == "for" && containsAny(template, signInStems):
		return cueThing
	}
	return role
}

// isAction reports whether a word, given all that comes after it, may well say
// what was done to the thing before it: "index rollover failed", "container prune".
func isAction(after string) bool {
	next := strings.TrimPrefix(after, " ")
	end := wordEnd(next, 0)
	return after == "" || strings.Contains(outcomes, " "+next[:end]+" ") && !strings.HasPrefix(next[end:], " to ")
}

func isAboutPerson(subject string) bool {
	return vocabulary().cues[subject] == cuePerson || subject == "account"
}

func opensValue(r rune) bool { return r == ' ' || r == '"' || r == '\'' || r == '[' || r == '(' }

// cueOfValue returns the cue of the value in key=value, given the key's role.
func cueOfValue(role cue, known, isDump bool) cue {
	switch {
	case known && role != cueVerb && (role <= cueReason || role == cuePerson):
		return role
	case isDump:
		return cueField
	case role == cueThing || role == cueStore:
		return cuePerson
	}
	return cueEntity
}

// wordAt returns items[i] in lower case: all of it if it is a cue, or else the
// last part of a name like tenantName or exit_code.
func wordAt(template string, items []item, i int) string {
	if i < 0 || !items[i].isWord() {
		return ""
	}
	word := template[items[i].start:items[i].end]
	if isPlain(word) {
		return word
	}
	lower := strings.ToLower(word)
	if _, ok := vocabulary().cues[lower]; ok {
		return lower
	}
	for _, user := range unspacedUsers {
		if strings.HasSuffix(word, user.word) {
			return "user"
		}
	}
	start := strings.LastIndexAny(word, "_-.") + 1
	for j := start + 1; j < len(word); j++ {
		if word[j]-'A' < 26 && word[j-1]-'a' < 26 {
			start = j
		}
	}
	return strings.ToLower(word[start:])
}
