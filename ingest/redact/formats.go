package redact

import "strings"

// atFormat drops the body of a key, which follows a known prefix at start.
func (sc *scanner) atFormat(start int, f *format) {
	s := sc.text
	end, masked := bodyEnd(s, start, f.body)
	body := s[start:end]
	// Words joined by dashes, as in sk-learn-model-registry-loader, are no key.
	isName := len(body) <= maxHarmless && only(body, lower|joiner|dot) && classesIn(body)&(joiner|dot) != 0
	if (masked || len(body) >= f.minimum) && !isName {
		sc.drop(start, end)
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

// atJWT drops a token whose first part is a JSON object in base64.
func (sc *scanner) atJWT(start int) {
	const shortest = len(`eyJhbGciOiJub25lIn0`) // {"alg":"none"}
	if end, masked := bodyEnd(sc.text, start, name|plusSlash|padding); masked || end-start >= shortest {
		sc.drop(start, end)
	}
}

// afterBegin drops the body of a private key in PEM or PGP armour.
func (sc *scanner) afterBegin(start, i int) {
	s := sc.text
	label := s[i:skip(s[:min(len(s), i+maxKey)], i, upper|digit|blank)]
	if at(s, start-1) != '-' && at(s, start-2) != '-' || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	start = skip(s, i+len(label), joiner)
	if limit, inString := sc.limit(start); inString && at(s, limit) == '"' {
		s = s[:limit]
	}
	end := len(s)
	if n := strings.Index(s[start:], "-----END"); n >= 0 {
		end = start + n
	}
	// Line ends stay on both sides, so that the armour keeps its lines.
	start, end = skip(s[:end], start, space), skipBack(s, end, space, maxKey)
	sc.drop(start, end)
}

const (
	// minRandomRun is a run of letters and digits that random base64 of the
	// lengths below is all but sure to hold.
	minRandomRun = 14
	awsSecret    = 40
	pemLine      = 64
	openSSHLine  = 70
)

// atLongWord drops base64 that has no label but a telling length: an AWS secret
// key, or one line of a private key that was logged a line at a time.
func (sc *scanner) atLongWord(start, end int) {
	s := sc.text
	if len(s) < awsSecret {
		return
	}
	start = skipBack(s, start, alnum|plusSlash, openSSHLine+1)
	if at(s, start-1) == '\\' {
		_, size := unescape(s[start-1:])
		start += size - 1
	}
	end = skip(s[:min(len(s), end+openSSHLine+1)], end, alnum|plusSlash)
	if n := end - start; n != awsSecret && n != pemLine && n != openSSHLine || is(at(s, start-1), joiner|dot) {
		return
	}
	if run := s[start:end]; classesIn(run)&alnum == alnum && isScrambled(run) {
		sc.drop(start, end)
	}
}
