package redact

import "strings"

// atFormat hides the key at start, if it begins in a known way.
func (sc *scanner) atFormat(s string, start int) {
	for _, f := range sc.formats[trigram(s[start], s[start+1], s[start+2])] {
		if !strings.HasPrefix(s[start:], f.prefixes) {
			continue
		}
		from := start + len(f.prefixes)
		end, masked := bodyEnd(s, from, f.body)
		// Words joined by dashes, as in sk-learn-model-registry-loader, are no key.
		isName := end-from <= maxReach && only(s[from:end], lower|joiner|dot) && classesIn(s[from:end])&(joiner|dot) != 0
		if (masked || end-from >= f.minimum) && !isName {
			sc.hide(s, from, end)
		}
	}
	switch rest := s[start:]; {
	case strings.HasPrefix(rest, "eyJ"): // {" in base64, as a JWT starts
		const shortest = len(`eyJhbGciOiJub25lIn0`) // {"alg":"none"}
		if end, masked := bodyEnd(s, start, name|plusSlash|padding); masked || end-start >= shortest {
			sc.hide(s, start, end)
		}
	case strings.HasPrefix(rest, "bot") && is(at(rest, 3), digit): // Telegram's bot123:token
		if i := skip(s, start+len("bot"), digit); at(s, i) == ':' {
			sc.hideIf(s, i+1, skip(s, i+1, urlSafe), ifNoWord)
		}
	}
}

// bodyEnd returns the end of the run of class at i. The run goes on through
// placeholders, since the masker may have replaced only a part of a key.
func bodyEnd(s string, i int, class charClass) (end int, masked bool) {
	for end = skip(s, i, class); at(s, end) == '<'; end = skip(s, end, class) {
		n := placeholderLength(s[end:])
		if n == 0 {
			break
		}
		end, masked = end+n, true
	}
	return i + len(strings.TrimRight(s[i:end], ".")), masked
}

const (
	// minRandomRun is a word that a token in base64 is all but sure to hold.
	minRandomRun = 12
	// minRandomToken is the length from which a token needs no name: 128 bits in base64.
	minRandomToken = 22
	// minRandomID is that length for what ids also look like: one case, or a
	// prefix as in ch_3MmlLr. ULIDs and Stripe's ids are shorter.
	minRandomID = 32
)

// atLongWord hides a long random token, unless the name before it says that it is an id.
func (sc *scanner) atLongWord(s string, start, end int) {
	if len(s) < minRandomToken {
		return
	}
	from := skipBack(s, start, alnum|plusSlash, maxKey)
	if oneOf(at(s, from-1), `\%`) {
		from = start
	}
	to := skip(s[:min(len(s), end+maxUserInfo)], end, urlSafe|plusSlash)
	if to-from < minRandomToken {
		return
	}
	key := nameBefore(s, from)
	if from == 0 {
		key = sc.key
	}
	if _, last := lastWord(key); idNames.has(last) || strings.HasPrefix(s[start:], "sha") && is(at(s, start+3), digit) || strings.HasPrefix(s[start:], "_Z") {
		sc.read = max(sc.read, to)
		return
	}
	if run := s[from:to]; classesIn(run)&plusSlash != 0 && at(s, from-1) != '.' && len(run) >= minRandomID && isRandom(run) && !hasWordPart(run) {
		sc.hide(s, from, skip(s, to, padding))
		return
	}
	for part := range strings.SplitSeq(s[start:end], ".") {
		prefix := skip(part, 0, lower)
		isPrefixed := prefix > 1 && is(at(part, prefix), joiner)
		if len(part) >= minRandomToken && isRandom(part) && (!isPrefixed || len(part)-prefix > minRandomID) || isRandomInOneCase(part) {
			sc.hide(s, start, skip(s, start+len(part), padding))
		}
		start += len(part) + 1
	}
}

// hasWordPart tells a path from base64 by a part that is a word.
func hasWordPart(run string) bool {
	for part := range strings.SplitSeq(run, "/") {
		if len(part) >= minCopied && only(part, lower|joiner) {
			return true
		}
	}
	return false
}

// isRandom reports whether s mixes its cases as base64 does: it has both in
// plenty, changes between them often, and has few letters in runs as words have.
func isRandom(s string) bool {
	uppers, lowers, changes, inWords := 0, 0, 0, 0
	for i := 0; i < len(s); changes++ {
		class := classes[s[i]] & alnum
		end := max(skip(s, i, class), i+1)
		switch n := end - i; class {
		case upper:
			uppers += n
		case lower:
			if lowers += n; n >= 3 {
				inWords += n
			}
		case 0:
			changes--
		}
		i = end
	}
	// Percentages. Base64 has 41, 41, 64 and 15; CamelCase words have 17, 83, 33 and 75.
	return uppers*100 >= len(s)*15 && lowers*100 >= len(s)*15 && changes*100 >= len(s)*40 && inWords*100 <= len(s)*48
}

// isRandomInOneCase reports whether s is a long mix of digits and letters. Hex is
// left, as traces, commits and containers are named in it.
func isRandomInOneCase(s string) bool {
	if len(s) < minRandomID || !only(s, lower|digit) && !only(s, upper|digit) || strings.Trim(s[1:], "0123456789abcdefABCDEF") == "" {
		return false
	}
	numbers := 0
	for i := 1; i < len(s); i++ {
		if is(s[i], digit) && !is(s[i-1], digit) {
			numbers++
		}
	}
	return numbers*10 >= len(s) // base 36 has twice that
}
