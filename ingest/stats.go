package ingest

import (
	"cmp"
	"slices"
)

// malformedShown is how many malformed lines are named: enough to look at, and few enough for one warning.
const malformedShown = 5

// Stats says what a read saw, apart from the records themselves.
type Stats struct {
	Files, Bytes, Lines int64
	Blank, Malformed    int64
	FastPath            int64        // lines that the fast path read
	MalformedAt         []Place      // the first few malformed lines
	Misread             []Place      // the first few records on which Options.Recheck found the two ways to differ
	Problems            []Problem    // the inputs not read in full, sorted
	Sources             []SourceRead // the logs read, sorted
	Copies              []Copy       // the logs left out, sorted
	Interrupted         bool
	Roles               []RoleUse // filled when Options.Explain is set
}

// A Problem says why an input was not read in full.
type Problem struct {
	File, Message string
	Hint          string // the likely fix, if one is known; a snapshot does not keep it
}

// A Copy is a log that was left out, because another starts with all of its text.
type Copy struct{ File, Of string }

// A RoleUse says how many records took a role, such as time or level, from a key.
type RoleUse struct {
	Role, Key string
	Records   int64
}

func (s *Stats) add(t Stats) {
	s.Files += t.Files
	s.Bytes += t.Bytes
	s.Lines += t.Lines
	s.Blank += t.Blank
	s.Malformed += t.Malformed
	s.FastPath += t.FastPath
	s.Problems = append(s.Problems, t.Problems...)
	s.Sources = append(s.Sources, t.Sources...)
	s.Copies = append(s.Copies, t.Copies...)
	s.Roles = append(s.Roles, t.Roles...)
	for _, at := range t.MalformedAt {
		s.noteMalformed(at)
	}
	for _, at := range t.Misread {
		s.Misread = firstFew(s.Misread, at)
	}
}

func (s *Stats) noteMalformed(at Place) { s.MalformedAt = firstFew(s.MalformedAt, at) }

// firstFew adds a place, and keeps the first few in whatever order they come.
func firstFew(places []Place, at Place) []Place {
	i, _ := slices.BinarySearchFunc(places, at, Place.Compare)
	places = slices.Insert(places, i, at)
	return places[:min(len(places), malformedShown)]
}

// settle puts what the workers found into an order that does not depend on who found it.
func (s *Stats) settle() {
	slices.SortFunc(s.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Message, b.Message))
	})
	s.Problems = slices.Compact(s.Problems)
	slices.SortFunc(s.Copies, func(a, b Copy) int { return cmp.Compare(a.File, b.File) })
	slices.SortFunc(s.Sources, SourceRead.compare)

	records := map[RoleUse]int64{}
	for _, use := range s.Roles {
		records[RoleUse{Role: use.Role, Key: use.Key}] += use.Records
	}
	s.Roles = s.Roles[:0]
	for use, n := range records {
		s.Roles = append(s.Roles, RoleUse{use.Role, use.Key, n})
	}
	slices.SortFunc(s.Roles, func(a, b RoleUse) int {
		return cmp.Or(
			slices.Index(fieldRoles, a.Role)-slices.Index(fieldRoles, b.Role), cmp.Compare(a.Role, b.Role),
			cmp.Compare(b.Records, a.Records), cmp.Compare(a.Key, b.Key))
	})
}
