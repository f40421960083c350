package model

import "unicode/utf8"

// How many bytes of a run go into one token, in the byte-pair vocabularies of
// current models: most words are one token, and digits go in threes.
const (
	lettersPerToken     = 7
	digitsPerToken      = 3
	punctuationPerToken = 3
	spacesPerToken      = 16
)

// EstimateTokens guesses how many tokens a model would see in text. It counts
// words, numbers and punctuation apart, because a log has twice the tokens of
// prose of the same length.
func EstimateTokens(text string) int {
	tokens := 0
	for i := 0; i < len(text); {
		if text[i] == ' ' && i+1 < len(text) && text[i+1] != ' ' && runOf(text[i+1]) != digitsRun {
			i++ // a space joins the word after it
		}
		start, kind := i, runOf(text[i])
		for i++; i < len(text) && runOf(text[i]) == kind && !startsHump(text, i); {
			i++
		}
		tokens += (i - start + perToken[kind] - 1) / perToken[kind]
	}
	return tokens
}

const (
	lettersRun = iota
	digitsRun
	spacesRun
	punctuationRun
)

var perToken = [...]int{lettersPerToken, digitsPerToken, spacesPerToken, punctuationPerToken}

func runOf(c byte) int {
	switch {
	case c < utf8.RuneSelf && 'a' <= c|0x20 && c|0x20 <= 'z':
		return lettersRun
	case '0' <= c && c <= '9':
		return digitsRun
	case c == ' ':
		return spacesRun
	}
	return punctuationRun
}

// startsHump reports whether a new word of a CamelCase name starts at i.
func startsHump(text string, i int) bool {
	return 'A' <= text[i] && text[i] <= 'Z' && 'a' <= text[i-1] && text[i-1] <= 'z'
}
