package layout

import "bytes"

// Mend returns a copy of text without two slips that programs really make: a
// comma after the object, and the NaN and Infinity that Python writes, which
// become empty strings. It returns nil if text has neither.
func (a *Arena) Mend(text []byte) []byte {
	object := bytes.TrimSuffix(text, []byte(","))
	if len(object) == len(text) && !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return nil
	}
	mended := a.Line(object)
	for i := 0; i < len(mended); i++ {
		if mended[i] == '"' {
			i, _ = stringEnd(mended, i+1)
			continue
		}
		for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
			if mended[i] == word[0] && bytes.HasPrefix(mended[i:], []byte(word)) {
				i += copy(mended[i:], `""       `[:len(word)]) - 1
			}
		}
	}
	return mended
}
