package tools

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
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

func hasPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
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

// number reads digits that a pattern has matched; too many of them read as 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// cutNumber reads the digits that s starts with.
func cutNumber(s string) (n int, rest string, ok bool) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	if i == 0 {
		return 0, s, false
	}
	return number(s[:i]), s[i:], true
}

// cutLocation reads the place that s starts with, in any of the forms
// file:1:2, file:1, file(1,2), file:[1,2] and file: (1, 2). The rest starts at
// the text after it.
func cutLocation(s string) (where Frame, rest string, ok bool) {
	s = strings.TrimPrefix(s, "file://")
	for from := 0; ; {
		i := strings.IndexAny(s[from:], ":(")
		if i < 0 {
			return Frame{}, "", false
		}
		i += from
		if where, rest, ok = cutPosition(s[i:]); ok && isSourcePath(s[:i]) {
			where.File = s[:i]
			return where, strings.TrimLeft(rest, ": "), true
		}
		isDrive := i <= 2 && i+1 < len(s) && (s[i+1] == '\\' || s[i+1] == '/')
		if s[i] == ':' && !isDrive {
			return Frame{}, "", false
		}
		from = i + 1
	}
}

func cutPosition(s string) (where Frame, rest string, ok bool) {
	for _, form := range [...]struct{ open, comma, close string }{{":", ":", ""}, {"(", ",", ")"}, {":[", ",", "]"}, {": (", ", ", ")"}} {
		if rest, ok = strings.CutPrefix(s, form.open); !ok {
			continue
		}
		if where.Line, rest, ok = cutNumber(rest); !ok {
			continue
		}
		if after, found := strings.CutPrefix(rest, form.comma); found {
			if column, after, found := cutNumber(after); found {
				where.Column, rest = column, after
			}
		}
		if rest, ok = strings.CutPrefix(rest, form.close); ok {
			return where, rest, true
		}
	}
	return Frame{}, "", false
}

// isSourcePath reports whether s can be a file's path. Only an absolute one may
// hold spaces, or else any sentence would pass.
func isSourcePath(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	if dot < 0 || dot == len(s)-1 || !isLetter(s[dot+1]) || strings.ContainsAny(s[dot:], `/\ `) {
		return false
	}
	return isAbsolute(s) || !strings.ContainsAny(s, " \t\"'")
}

func isAbsolute(s string) bool {
	return strings.HasPrefix(s, "/") || len(s) > 2 && s[1] == ':' && (s[2] == '\\' || s[2] == '/')
}

// foreignDirs hold dependencies and toolchains, not the project's own code.
var foreignDirs = []string{
	"node_modules/", "site-packages/", "dist-packages/", "/lib/python", "/pkg/mod/", "/vendor/", "/.yarn/",
	"/.cargo/", "/rustc/", "/.rustup/", "/usr/include/", "/include/c++/", ".sdk/", "/usr/lib/", "/usr/local/go/", "/hostedtoolcache/",
}

func isForeign(file string) bool {
	return hasPrefix(file, "node:", "internal/modules/", "internal/process/", "<", "vendor/") ||
		contains(strings.ReplaceAll(file, `\`, "/"), foreignDirs...)
}

// codeFrame is the end of the quoted source and carets from offset k on.
func (s *scan) codeFrame(k int) int {
	return s.until(k, func(raw string) bool {
		text := strings.TrimLeft(raw, " \t>0123456789")
		return !hasPrefix(text, "|", "│", "╵") && !isCarets(raw)
	})
}

func isCarets(raw string) bool {
	return strings.ContainsAny(raw, "^~") && strings.Trim(raw, " \t^~") == ""
}
