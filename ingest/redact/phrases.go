package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
)

// A phrase is what stands between a word and a secret.
type phrase struct {
	inText pattern
	inList pattern // where the word is an item of an argv list; may be nil
	kind   kind
}

// commandPhrase finds an option among a command's arguments.
func commandPhrase(option string) phrase {
	const gap = `[\s,]*(?:a\d+=)?` // the audit log numbers arguments
	const items = `^(?:,\s*["']?\w*args["']?:\s*\[)?(?:` + gap + quoted + `)*?` + gap + `["']`
	return phrase{
		inText: newPattern(`^(?:,? [^\s|;&]+)*?,? ` + strings.ReplaceAll(option, "␣", `,? +`)),
		inList: newPattern(items + strings.ReplaceAll(option, "␣", `["']`+gap+`["']`)),
		kind:   password,
	}
}

// atPhrase finds the secret that the word s[start:end] announces.
func (sc *scanner) atPhrase(s string, start, end int, quoted bool) {
	if end-start > maxKey {
		return
	}
	var buffer [maxKey]byte
	word := appendLower(buffer[:0], s[start:end])
	for _, p := range sc.phrases[string(word)] {
		if !quoted && oneOf(at(s, end), " ,+(-=:/") {
			switch m := p.inText().FindStringSubmatchIndex(s[end:min(len(s), end+maxReach)]); {
			case len(m) > 2:
				sc.hideIf(s, end+m[2], end+m[3], p.kind)
			case m != nil && at(s, end+m[1]) != '-':
				sc.atValue(s, end+m[1], p.kind, func(value, _ string) bool { return p.kind == inCall || !commonWords.has(value) })
			}
		} else if quoted && p.inList != nil {
			if i := p.inList.after(s, end+1); i > 0 && at(s, i) != '-' {
				sc.hideIf(s, i, i+closing(s[end:end+1]+s[i:min(len(s), i+maxUserInfo)], 0)-1, p.kind)
			}
		}
	}
	sc.atSpokenFor(s, word, start, end, quoted)
}

// atSpokenFor finds the secret after s[start:end], which is word in lower case, where no pattern can.
func (sc *scanner) atSpokenFor(s string, word []byte, start, end int, quoted bool) {
	switch string(word) {
	case "auth": // Redis's command, with or without a user
		if quoted && authArguments.after(s, end+1) > 0 {
			sc.atValue(s, authArguments.after(s, end+1), inCall, nil)
		} else if i := bareAuthArguments.after(s, end); s[start:end] == "AUTH" && i > 0 {
			isNoMechanism := func(value, _ string) bool { return !only(value, upper|joiner) }
			sc.atValue(s, i, ifNoWord, isNoMechanism)
			if i = bareAuthArguments.after(s, bareEnd(s, i)); i > 0 {
				sc.atValue(s, i, ifNoWord, isNoMechanism)
			}
		}
	case "secret": // a Kubernetes object
		if quoted && s[start:end] == "Secret" && nameBefore(s, start) == "kind" && secretData.after(s, end) > 0 {
			sc.inGroup(s, secretData.after(s, end)-1, secret)
		}
	case "login": // IMAP's command, after its tag
		if s[start:end] == "LOGIN" && is(at(s, start-2), digit) && imapUser.after(s, end) > 0 {
			sc.atValue(s, imapUser.after(s, end), ifNoWord, nil)
		}
	case "basic":
		sc.afterBasic(s, end)
	case "begin":
		sc.afterBegin(s, start, end)
	case "hook", "hooks", "webhook", "webhooks", "webhookb2":
		if at(s, start-1) == '/' && at(s, end) == '/' {
			sc.inHookPath(s, end+1)
		}
	}
}

// spokenFor lists the words that atSpokenFor knows.
const spokenFor = "auth secret basic begin hook webhook"

var (
	authArguments     = newPattern(`^,\s*["']?args["']?:\s*|^ (?:` + quoted + ` )?`)
	imapUser          = newPattern(`^ (?:[a-z][\w.@-]*|` + quoted + `) `)
	bareAuthArguments = newPattern(`^(?: |\r\n\$\d+\r\n)`)
	secretData        = newPattern(`["']data["']: ?\{`)
)

// afterBasic needs more proof than "Bearer" does, since "basic" is a common word.
func (sc *scanner) afterBasic(s string, i int) {
	if at(s, i) != ' ' {
		return
	}
	end := skip(s, i+1, alnum|plusSlash|padding)
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s[i+1:end], "="))
	if err == nil && bytes.IndexByte(decoded, ':') > 0 && !bytes.ContainsFunc(decoded, func(r rune) bool { return r < ' ' || r > '~' }) {
		sc.hide(s, i+1, end)
	}
}

// afterBegin hides the body of a private key in PEM or PGP armour.
func (sc *scanner) afterBegin(s string, start, i int) {
	title := s[i:skip(s[:min(len(s), i+maxKey)], i, upper|digit|blank)]
	if at(s, start-1) != '-' && at(s, start-2) != '-' || !strings.Contains(title, "PRIVATE KEY") {
		return
	}
	start, end := skip(s, i+len(title), joiner), len(s)
	if n := strings.Index(s[start:], "-----END"); n >= 0 {
		end = start + n
	}
	// Line ends stay on both sides, so that the armour keeps its lines.
	sc.hide(s, skip(s[:end], start, space), skipBack(s, end, space, maxKey))
}

// inHookPath hides the parts of a webhook's path that are no words: to know them is to call it.
func (sc *scanner) inHookPath(s string, i int) {
	for first := i; i < len(s) && oneOf(s[i-1], "/@"); {
		end := skip(s, i, urlSafe)
		// The first part may name the sender, as in /webhooks/marketplace.
		if part := s[i:end]; isMixed(part) || len(part) > minMixed && only(part, letter) && !isProse(part) && (i > first || !isWord(part)) {
			sc.hide(s, i, end)
		}
		i = end + 1
	}
}
