package cue

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// plainMatch is Match by one search for each phrase.
func plainMatch(groups [][]string, line string) (found []int) {
	line = "^" + strings.ToLower(strings.TrimLeft(line, " \t")) + "$"
	for i, group := range groups {
		for _, phrase := range group {
			if strings.Contains(line, strings.ToLower(phrase)) {
				found = append(found, i)
				break
			}
		}
	}
	return found
}

func TestMatchAgreesWithASearchForEachPhrase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(alphabet string, length int) string {
		b := make([]byte, length)
		for i := range b {
			b[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(b)
	}
	for range 300 {
		groups := make([][]string, 1+random.IntN(150))
		for i := range groups {
			for range 1 + random.IntN(2) {
				groups[i] = append(groups[i], "^"[:random.IntN(2)]+text("abB ", 1+random.IntN(6))+"$"[:random.IntN(2)])
			}
		}
		m := New(groups)
		for range 50 {
			line := text("aAb c", random.IntN(20))
			if got, want := slices.Collect(m.Match(nil, line).All()), plainMatch(groups, line); !slices.Equal(got, want) {
				t.Fatalf("Match(%q) = %v, want %v, with %q", line, got, want, groups)
			}
		}
	}
}
