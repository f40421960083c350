package redact

// Safe returns s without its secrets, as one printable line.
func Safe(s string) string {
	s, _ = Text(s)
	return Printable(s)
}
