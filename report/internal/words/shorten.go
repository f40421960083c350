package words

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// asides are the parts of a line that say least of what went wrong, the least first, with what is left of each.
var asides = sync.OnceValue(func() []aside {
	return []aside{
		// nginx's context: the client, then the request, then the upstream
		{regexp.MustCompile(`, client: [^ ,]+, server: [^,]*(, request: "\S+ [^" ]+)[^"]*"(, upstream: "[^"]*")?.*`), ellipsis + `$1"$2`},
		{regexp.MustCompile(ellipsis + `, request: .*(, upstream: "\w+://[^/" ]+).*`), ellipsis + `$1"`},
		{regexp.MustCompile(`(?:, client: [^ ,]+, server: |` + ellipsis + `, (?:request|upstream): ).*`), ellipsis},
		// the request that met an error, with the words that introduce it but not a class
		{regexp.MustCompile(`^([A-Z]\w+: )?[^:]{0,40}:? ?\b` + request + `: `), "${1}" + ellipsis + " "},
		// the path of a URL
		{regexp.MustCompile(`(\w+://[^/" ]+/)[^" ]{4,}`), "$1" + ellipsis},
		// a request's id, alone or as a field
		{regexp.MustCompile(` (?:\[` + hexID + `\]|\w*id=` + hexID + `\b)`), " " + ellipsis},
		// a last clause that is only a place: a URL, or a line of code
		{regexp.MustCompile(`(?: for url)?: (?:\w+://\S+|/\S+:\d+(?::in .*)?)$`), ellipsis},
	}
})

type aside struct {
	pattern *regexp.Regexp
	left    string
}

const hexID = `[0-9a-f][0-9a-f-]{11,}`

const request = `(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) /\S*(?: HTTP/\S+)?(?: \d{3})?`

var (
	anyRequest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(request) })
	accessLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[^:]{0,40}|.*\bstatus=.*):? ?\b` + request + `(?: <duration>| <num>| \d{3}| ->| in| ms)*$`)
	})
)

// Trim drops from a log line, or a template, what says least, until it fits in width columns or no such part is left.
func Trim(line string, width int) string {
	for _, a := range asides() {
		if Width(line) <= width {
			break
		}
		line = a.pattern.ReplaceAllString(line, a.left)
	}
	return line
}

// Shorten fits a log line in width columns. What Trim cannot drop goes from the
// middle: a line begins with what failed, and ends with the innermost cause.
func Shorten(line string, width int) string {
	if line = Trim(line, width); Width(line) <= width {
		return line
	}
	const joint = " " + ellipsis + " "
	head := line[:cut(line, width/3)]
	// The last clause is kept whole if it can be, and else from its start, which says most.
	last := strings.LastIndex(line, ": ")
	if last < len(head) {
		return Clip(line, width)
	}
	room := width - Width(head) - Width(joint)
	for from := len(head); from <= last; from++ {
		if strings.HasPrefix(line[from:], ": ") && (from == last || Width(line[from+2:]) <= room) {
			tail := Clip(line[from+2:], room)
			head = line[:min(from, cut(line, width-Width(tail)-Width(joint)))]
			if space := strings.LastIndexByte(head, ' '); space > 0 && len(head) < from {
				head = head[:space]
			}
			return strings.TrimRight(head, " :") + joint + tail
		}
	}
	return Clip(line, width)
}

// NamesRequest reports whether a line holds a request's method and path.
func NamesRequest(line string) bool { return anyRequest().MatchString(line) }

// Ending returns a line's innermost cause, without its numbers.
func Ending(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, line[strings.LastIndex(line, ": ")+1:])
}

// Gist returns what the templates of one failure have in common on every route.
// It is "" for a line that says no more than a request and its status.
func Gist(template string) string {
	if accessLine().MatchString(template) {
		return ""
	}
	return anyRequest().ReplaceAllString(Trim(template, 0), "")
}
