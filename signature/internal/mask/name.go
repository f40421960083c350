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
			if !terms.has(part) && (prefixed || !isTermInCamelCase(part)) {
				return terms.has(token)
			}
		case prefixed && i == len(token) && isDrawnSuffix(part):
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
	// longName is a number of random letters that never read as words.
	longName = 14
	// maxConsonants is the longest run of consonants in an ordinary word: lengths.
	maxConsonants = 5
)

// isDrawnSuffix reports whether the letters after a prefix like ord_ are
// random. Names seldom change case there, so less proof is needed than in isDrawn.
func isDrawnSuffix(letters []byte) bool {
	switch {
	case len(letters) < minDrawn:
		return false
	case span(letters, 1, isLower) == len(letters):
		return !IsPronounceable(letters)
	}
	return len(letters) < longName || !isSpelt(letters)
}

// isSpelt reports whether letters are all words, in camel case.
func isSpelt(letters []byte) bool {
	for i := 0; i < len(letters); {
		end := span(letters, i+1, isLower)
		if !isWord(letters[i:end]) {
			return false
		}
		i = end
	}
	return true
}

// isWord reports whether one hump of a name in camel case reads as a word.
func isWord(hump []byte) bool {
	return len(hump) == 2 && isLower(hump[1]) && shortWords.has(hump) || len(hump) >= 3 && isLower(hump[1]) && IsPronounceable(hump)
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
		if isWord(letters[i:end]) {
			spelt += end - i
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
		vowels = 1 | 1<<('e'-'a') | 1<<('i'-'a') | 1<<('o'-'a') | 1<<('u'-'a') | 1<<('y'-'a')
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

// isTermInCamelCase reports whether part is a name in camel case whose one
// number belongs to a term, as in AmazonS3Exception.
func isTermInCamelCase(part []byte) bool {
	const minWords = 6 // letters beside the term; fewer are too often drawn by chance
	first := span(part, 0, isLetter)
	after := span(part, first, isDigit)
	if first == 0 || span(part, after, isLetter) < len(part) {
		return false
	}
	start := max(spanBack(part, first, isLower)-1, 0)
	if isUpper(part[first-1]) {
		start = spanBack(part, first, isUpper)
	}
	end := span(part, after, isLower)
	return start+len(part)-end >= minWords && terms.has(part[start:end]) && isSpelt(part[:start]) && isSpelt(part[end:])
}
