package tools

import (
	"regexp"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/paths"
)

// A pattern is a regular expression that is compiled when first used.
type pattern func() *regexp.Regexp

func lazy(expr string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func (p pattern) find(s string) []string { return p().FindStringSubmatch(s) }
func (p pattern) matches(s string) bool  { return p().MatchString(s) }

// first is the first group that took part in the first match, or "".
func (p pattern) first(s string) string {
	if m := p.find(s); m != nil {
		return firstGroup(m)
	}
	return ""
}

// all is the same for each match.
func (p pattern) all(s string) []string {
	var groups []string
	for _, m := range p().FindAllStringSubmatch(s, maxSubjects) {
		groups = append(groups, firstGroup(m))
	}
	return groups
}

func firstGroup(match []string) string {
	for _, group := range match[1:] {
		if group != "" {
			return group
		}
	}
	return ""
}

// hasPrefix reports whether s starts with any of the prefixes, none of which is empty.
func hasPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if s != "" && s[0] == prefix[0] && strings.HasPrefix(s, prefix) { // the first byte mostly saves a call
			return true
		}
	}
	return false
}

func contains(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func indent(s string) int {
	n := 0
	for n < len(s) && (s[n] == ' ' || s[n] == '\t') {
		n++
	}
	return n
}

func trim(s string) string { return s[indent(s):] }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// maxDigits holds any line number, and the exit statuses of Windows.
const maxDigits = 10

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _, _ := cutNumber(digits)
	return n
}

// cutNumber reads the digits that s starts with; too many of them read as 0.
func cutNumber(s string) (n int, rest string, ok bool) {
	i := 0
	for ; i < len(s) && isDigit(s[i]); i++ {
		n = 10*n + int(s[i]-'0')
	}
	if i > maxDigits {
		n = 0
	}
	return n, s[i:], i > 0
}

// cutLocation reads the place that s starts with, in any of the forms
// file:1:2, file:1, file(1,2), file:[1,2] and file: (1, 2). The rest starts at
// the text after it.
func cutLocation(s string) (where Frame, rest string, ok bool) {
	s = strings.TrimPrefix(s, "file://")
	for i := range len(s) {
		if s[i] != ':' && s[i] != '(' {
			continue
		}
		if where.Line, where.Column, rest, ok = cutPosition(s[i:]); ok && (isSourcePath(s[:i]) || isSpacedPath(s[:i], rest)) {
			where.File = s[:i]
			return where, strings.TrimLeft(rest, ": "), true
		}
		isDrive := i <= 2 && i+1 < len(s) && (s[i+1] == '\\' || s[i+1] == '/')
		if s[i] == ':' && !isDrive {
			break
		}
	}
	return Frame{}, "", false
}

// cutPosition reads a line and a column from the colon or bracket before them.
func cutPosition(s string) (line, column int, rest string, ok bool) {
	opening, comma, closing := 1, ":", ""
	switch {
	case s[0] == '(':
		comma, closing = ",", ")"
	case strings.HasPrefix(s, ":["):
		opening, comma, closing = 2, ",", "]"
	case strings.HasPrefix(s, ": ("):
		opening, comma, closing = 3, ", ", ")"
	}
	if line, rest, ok = cutNumber(s[opening:]); !ok {
		return 0, 0, "", false
	}
	if len(rest) > len(comma) && rest[0] == comma[0] && isDigit(rest[len(comma)]) {
		column, rest, _ = cutNumber(rest[len(comma):])
	}
	rest, ok = strings.CutPrefix(rest, closing)
	return line, column, rest, ok
}

// afterPlace is how compilers, linters and pytest go on after a place.
var afterPlace = lazy(`^(?::| -) (?:(?:fatal )?error|warning|[A-Z]{1,4}\d{3,4}\b|in \S+$|\w+(?:Error|Exception)$)`)

// isSpacedPath reports whether s is a relative path with spaces, which only the
// words after its position can tell from a sentence.
func isSpacedPath(s, rest string) bool {
	last := strings.LastIndexByte(s, ' ')
	return last > 0 && isSourcePath(s[last+1:]) && !strings.ContainsAny(s, "[]<>|\"'\t") && !strings.Contains(s, "  ") &&
		(isLetter(s[0]) || isDigit(s[0]) || s[0] == '.') && afterPlace.matches(rest)
}

// isSourcePath reports whether s can be a file's path. Only an absolute one may
// hold spaces, or else any sentence would pass.
func isSourcePath(s string) bool {
	dot, prose := -1, false
	for i := range len(s) {
		switch s[i] {
		case '.':
			dot = i
		case '/', '\\':
			dot = -1
		case ' ', '\t', '"', '\'':
			dot, prose = -1, true
		}
	}
	return dot >= 0 && dot < len(s)-1 && isLetter(s[dot+1]) && (!prose || paths.IsAbsolute(s))
}

// foreignDirs hold dependencies and toolchains, not the project's own code.
var foreignDirs = []string{
	"node_modules/", "site-packages/", "dist-packages/", "/lib/python", "/pkg/mod/", "/vendor/", "/.yarn/", "/gems/", "/lib/ruby/",
	"/.cargo/", "/rustc/", "/.rustup/", "/usr/include/", "/include/c++/", ".sdk/", "/usr/lib/", "/usr/local/go/", "/hostedtoolcache/",
}

func isForeign(file string) bool {
	return hasPrefix(file, "node:", "internal/modules/", "internal/process/", "<", "vendor/") ||
		contains(strings.ReplaceAll(file, `\`, "/"), foreignDirs...)
}

// codeFrame is the end of the quoted source and carets from offset k on.
func (s *scan) codeFrame(k int) int {
	return s.until(k, func(raw string) bool {
		_, text, _ := cutNumber(trim(strings.TrimPrefix(trim(raw), ">")))
		return !hasPrefix(trim(text), "|", "│", "╵") && !isCarets(raw)
	})
}

func isCarets(raw string) bool {
	text := trim(raw)
	return text != "" && (text[0] == '^' || text[0] == '~') && strings.Trim(text, " \t^~") == ""
}
