package redact

import "strings"

// withoutColours removes colour sequences, also as JSON spells them. Loggers
// put them between a name and its value, where they would hide the pair.
func withoutColours(s string) string {
	if strings.IndexByte(s, escape) < 0 && !strings.Contains(s, `\u001`) {
		return s
	}
	var out []byte
	done := 0
	for i := 0; i < len(s); i++ {
		start, end := i, i
		if s[i] == '\\' && at(s, i+1) == '\\' { // an escaped backslash, or an escape in JSON within JSON
			i, end = i+1, end+1
		}
		if hasPrefixFold(s[end:], `\u001b`) {
			end += len(`\u001b`) - 1
		} else if s[end] != escape {
			continue
		}
		if n := colourLength(s[end:]); n > 1 {
			out, done = append(out, s[done:start]...), end+n
			i = done - 1
		}
	}
	if done == 0 {
		return s
	}
	return string(append(out, s[done:]...))
}
