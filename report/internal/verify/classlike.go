package verify

import "bytes"

// classEndings are the endings that make a CamelCase word read as an error class.
var classEndings = [...][]byte{[]byte("Error"), []byte("Exception"), []byte("Timeout"), []byte("Failed")}

// eachClassLike visits the whole words of text that read as an error class. It
// gives a plural in the singular.
func eachClassLike(text []byte, visit func(word []byte)) {
	for _, ending := range classEndings {
		for from := 0; ; {
			n := bytes.Index(text[from:], ending)
			if n < 0 {
				break
			}
			stem := from + n
			from = stem + len(ending)
			if rest := bytes.TrimPrefix(text[from:], []byte("s")); len(rest) > 0 && isAlphanumeric(rest[0]) {
				continue
			}
			if start := wordStart(text, stem); start < stem && 'A' <= text[start] && text[start] <= 'Z' {
				visit(text[start:from])
			}
		}
	}
}

// wordStart returns where the word that holds text[i] starts. It leaves out the
// tail of a JSON escape, since raw records are searched too.
func wordStart(text []byte, i int) int {
	start := i
	for start > 0 && isAlphanumeric(text[start-1]) {
		start--
	}
	if start > 0 && text[start-1] == '\\' {
		switch text[start] {
		case 'n', 'r', 't':
			start++
		case 'u':
			start += len("u0000")
		}
	}
	return start
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}
