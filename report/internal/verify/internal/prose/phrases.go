package prose

import "strings"

// Phrases is a set of names to look for, each with the caller's number for it.
// The zero value is empty.
type Phrases struct {
	next   map[edge]int    // a trie over tokens; the root is 0
	values map[int][]int   // by node
	markup strings.Builder // the phrases that hold a tag
}

type edge struct {
	from  int
	token string
}

// A Match is a phrase found in tokens[Start:End]. It has several values if
// several phrases read the same.
type Match struct {
	Start, End int
	Values     []int
}

// Add adds a phrase. It returns false if the phrase is nothing but space and
// markup, so that no text could match it.
func (p *Phrases) Add(phrase string, value int) bool {
	tokens := tokenize(phrase)
	if len(tokens) == 0 {
		return false
	}
	if p.next == nil {
		p.next, p.values = map[edge]int{}, map[int][]int{}
	}
	if strings.Contains(phrase, "<") {
		p.markup.WriteString(phrase + "\n")
	}
	node := 0
	for _, t := range tokens {
		step := edge{node, t.Text}
		if p.next[step] == 0 {
			p.next[step] = len(p.next) + 1
		}
		node = p.next[step]
	}
	p.values[node] = append(p.values[node], value)
	return true
}

// Find returns the longest matches, in order and not overlapping, so that a
// name inside another does not count as named.
func (p *Phrases) Find(tokens []Token) []Match {
	var matches []Match
	for start := 0; start < len(tokens); start++ {
		var longest Match
		for node, i := 0, start; i < len(tokens); i++ {
			if node = p.next[edge{node, tokens[i].Text}]; node == 0 {
				break
			}
			if values := p.values[node]; values != nil {
				longest = Match{start, i + 1, values}
			}
		}
		if longest.Values != nil {
			matches = append(matches, longest)
			start = longest.End - 1
		}
	}
	return matches
}
