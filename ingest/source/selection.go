package source

import (
	"slices"
	"strings"
)

// A Selection picks files and folders inside an archive, by paths with slashes. The zero Selection picks all.
type Selection struct{ Only, Except []string }

// Within reports whether s picks member, and what it picks of that if it is an archive too.
func (s Selection) Within(member string) (inner Selection, picked bool) {
	holds := func(path string) bool { return strings.HasPrefix(member+"/", path+"/") }
	inner = Selection{below(member, s.Only), below(member, s.Except)}
	if len(s.Only) == 0 || slices.ContainsFunc(s.Only, holds) {
		inner.Only, picked = nil, true
	}
	return inner, (picked || len(inner.Only) > 0) && !slices.ContainsFunc(s.Except, holds)
}

func below(member string, paths []string) (rests []string) {
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(path, member+"/"); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}
