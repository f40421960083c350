package ingest

// Stats says what a read saw, apart from the records themselves.
type Stats struct {
	Files, Bytes, Lines int64
	Blank, Malformed    int64
	FastPath            int64     // lines that the fast path read
	MalformedAt         []Place   // the first few malformed lines
	Problems            []Problem // the inputs not read in full, sorted
	Interrupted         bool
	Roles               []RoleUse // filled when Options.Explain is set
}

// A Problem says why an input was not read in full.
type Problem struct{ File, Message string }

// A RoleUse says how many records took a role, such as time or level, from a key.
type RoleUse struct {
	Role, Key string
	Records   int64
}
