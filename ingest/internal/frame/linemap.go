package frame

import "sort"

// An anchor says that a framed line, and those after it up to the next anchor,
// stand at consecutive lines of the original.
type anchor struct{ framed, original int64 }

// A LineMap leads from framed lines back to the original's. The nil map is the identity.
type LineMap []anchor

// Original returns the line of the original on which a framed line's record starts.
func (m LineMap) Original(framed int64) int64 {
	i := m.after(framed)
	if i == 0 {
		return framed
	}
	return m[i-1].original + framed - m[i-1].framed
}

// after returns the index of the first anchor past a framed line.
func (m LineMap) after(framed int64) int {
	return sort.Search(len(m), func(i int) bool { return m[i].framed > framed })
}
