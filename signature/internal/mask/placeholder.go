package mask

// The placeholders that stand for variable parts of a message.
const (
	Num      = "<num>"
	Duration = "<duration>"
	Size     = "<size>"
	Time     = "<time>"
	ID       = "<id>"
	Addr     = "<addr>"
	Email    = "<email>"
	Path     = "<path>"
	URL      = "<url>"
	Str      = "<str>"
	List     = "<list>"
	Data     = "<data>"
)

const (
	// More follows a placeholder that stands for several values in a row.
	More = "…"
	// Cut ends a template whose message went on.
	Cut = " …"
)

func hasSuffix(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && string(b[len(b)-len(suffix):]) == suffix
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// put replaces the message up to end with a placeholder. A run of one
// placeholder is written once, so that a list's length does not show.
func (m *masker) put(placeholder string, end int) {
	m.skipTo(end)
	t := m.template()
	if n := len(t); n > len(placeholder) && (t[n-2] == '>' || t[n-2] == ',' || t[n-2] == More[2]) {
		if run, ok := trimRun(t, placeholder); ok {
			m.out = append(m.out[:m.start+run], More...)
			return
		}
	}
	m.out = append(m.out, placeholder...)
}

// trimRun reports whether t ends in the placeholder and a list's separator,
// and if so where that placeholder ends.
func trimRun(t []byte, placeholder string) (end int, ok bool) {
	end = len(t)
	if t[end-1] == ' ' {
		end--
	}
	if t[end-1] == ',' {
		end--
	}
	if end == len(t) {
		return 0, false
	}
	if hasSuffix(t[:end], More) {
		end -= len(More)
	}
	return end, hasSuffix(t[:end], placeholder)
}
