package mask

// isName reports whether a token is one that a person wrote, such as
// max_retries, AmazonS3Exception or utf8, and not one that a machine drew or counted.
func isName(token []byte) bool {
	prefixed := false
	for i := 0; i < len(token); i++ {
		start, seen := i, uint8(0)
		for ; i < len(token) && isAlnum(token[i]); i++ {
			seen |= classes[token[i]]
		}
		switch part := token[start:i]; {
		case seen&(1<<digit) != 0:
			if !isTerm(part) && !isTermInCamelCase(part) {
				return isTerm(token)
			}
		case prefixed && i == len(token) && isDrawnSuffix(part, seen):
			return false
		case seen&(1<<lower) != 0 && seen&(1<<upper) != 0 && isDrawn(part):
			return false
		}
		prefixed = start == 0 && i < len(token) && token[i] == '_' && i-start <= maxPrefix && seen&(1<<upper) == 0
	}
	return true
}

const (
	// maxPrefix is the length of the longest prefix of an id, as in acct_ or order_.
	maxPrefix = 7
	// minDrawn is the least number of letters from which chance can be told from spelling.
	minDrawn = 5
	// maxConsonants is the longest run of consonants in an ordinary word: lengths.
	maxConsonants = 5
)

// isDrawnSuffix reports whether the letters after a prefix like ord_ are
// random. Names seldom change case there, so less proof is needed than in isDrawn.
func isDrawnSuffix(letters []byte, seen uint8) bool {
	switch {
	case len(letters) < minDrawn:
		return false
	case seen&(1<<lower) == 0:
		return true
	case seen&(1<<upper) == 0:
		return !IsPronounceable(letters)
	}
	for i := 0; i < len(letters); {
		end := span(letters, i+1, isLower)
		if hump := letters[i:end]; !isShortWord(hump) && (len(hump) < 3 || !IsPronounceable(hump)) {
			return true
		}
		i = end
	}
	return false
}

// isDrawn reports whether letters of both cases are random, and not words in camel case.
func isDrawn(letters []byte) bool {
	if len(letters) <= minDrawn {
		return false
	}
	spelt, odd := 0, 0 // letters in humps that read as words; humps that do not
	for i := 0; i < len(letters); {
		end := span(letters, i+1, isLower)
		if end == i+1 && isUpper(letters[i]) { // an acronym, less the capital of the next word
			if end = span(letters, i, isUpper); end < len(letters) {
				end--
			}
		}
		hump := letters[i:end]
		if isShortWord(hump) || len(hump) >= 3 && isLower(hump[1]) && IsPronounceable(hump) {
			spelt += len(hump)
		} else {
			odd++
		}
		i = end
	}
	return odd >= 2 && spelt < 2*odd || odd >= 3 && spelt < len(letters)/2
}

// IsPronounceable reports whether letters could be a word, or words run together.
func IsPronounceable[Text string | []byte](letters Text) bool {
	const (
		vowels = 1<<('a'-'a') | 1<<('e'-'a') | 1<<('i'-'a') | 1<<('o'-'a') | 1<<('u'-'a') | 1<<('y'-'a')
		scarce = 1<<('j'-'a') | 1<<('q'-'a') | 1<<('x'-'a') | 1<<('z'-'a')
	)
	run, rare := 0, 0
	for i := range len(letters) {
		letter := uint32(1) << ((letters[i] | 0x20 - 'a') & 31)
		if run++; letter&vowels != 0 {
			run = 0
		}
		if letter&scarce != 0 {
			rare++
		}
		if run > maxConsonants {
			return false
		}
	}
	return run < len(letters) && rare < 2
}

// isTermInCamelCase reports whether part is a name in camel case with one
// number in it, which belongs to a term (AmazonS3Exception) or stands for a word (flush2Disk).
func isTermInCamelCase(part []byte) bool {
	const minLength = 8 // shorter ones are too often drawn by chance
	if len(part) < minLength {
		return false
	}
	first := span(part, 0, isLetter)
	after := span(part, first, isDigit)
	if first == 0 || span(part, after, isLetter) < len(part) {
		return false
	}
	hump := max(spanBack(part, first, isLower)-1, 0)
	next := span(part, after, isLower)
	isPun := after == first+1 && next == after && after < len(part) && (part[first] == '2' || part[first] == '4')
	isKnown := isTerm(part[hump:next]) || isTerm(part[spanBack(part, first, isUpper):next])
	return isKnown && !isDrawn(part[:hump]) && !isDrawn(part[next:]) && (hump >= 3 || len(part)-next >= 4) ||
		isPun && first-hump >= 4 && IsPronounceable(part[hump:first]) && !isDrawn(part[:first]) && !isDrawn(part[after:])
}
