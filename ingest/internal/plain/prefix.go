// Package plain reads lines of text: the prefixes that runtimes put before a
// program's output, the headers that loggers write, and access logs.
package plain

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// A Prefix is what a runtime or a collector says of the line it passes on.
type Prefix struct {
	Found   bool
	Partial bool // the line goes on in the next
	Level   grade.Level
	Time    int64

	Service                      []byte
	Stream, Pod, Container, Host []byte
}

// Reset empties the prefix.
func (p *Prefix) Reset() { *p = Prefix{Time: stamp.None, Level: grade.None} }

// SameSource reports whether two lines could have come from one stream.
func (p *Prefix) SameSource(q *Prefix) bool {
	return bytes.Equal(p.Stream, q.Stream) && bytes.Equal(p.Service, q.Service) &&
		bytes.Equal(p.Pod, q.Pod) && bytes.Equal(p.Container, q.Container) && bytes.Equal(p.Host, q.Host)
}

// Cut fills p, which must be reset, from the start of line, and returns the rest.
func (p *Prefix) Cut(line []byte, times *stamp.Parser) []byte {
	if len(line) == 0 {
		return line
	}
	whole := len(line)
	switch line[0] {
	case '<':
		line = p.priority(line, times)
	case '[':
		line = p.kubectl(line)
	default:
		line = p.compose(line)
	}
	if p.Time == stamp.None {
		line = p.dated(line, times)
	}
	p.Found = len(line) < whole
	return line
}

// word returns the text up to the first space, and what follows that.
func word(text []byte) (first, rest []byte) {
	if i := bytes.IndexByte(text, ' '); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// nameEnd returns the length of the host, container or program name that text starts with.
func nameEnd(text []byte) int {
	i := 0
	for i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || text[i] == '-' || text[i] == '_' || text[i] == '.' || text[i] == '/') {
		i++
	}
	return i
}

// kubectl reads "[pod/name/container] ".
func (p *Prefix) kubectl(line []byte) []byte {
	if !hasPrefix(line, "[pod/") {
		return line
	}
	tag, rest := word(line)
	p.Pod, p.Container, _ = bytes.Cut(bytes.TrimSuffix(tag[len("[pod/"):], []byte("]")), []byte("/"))
	if p.Service = role.OriginName(p.Container, role.Container); len(p.Service) == 0 {
		p.Service = role.OriginName(p.Pod, role.Pod)
	}
	return rest
}

// compose reads Docker Compose's "name-1  | " and PM2's "0|name  | ".
func (p *Prefix) compose(line []byte) []byte {
	text := line
	if i := bytes.IndexByte(text[:min(len(text), len("99|"))], '|'); i > 0 && isDigit(text[0]) {
		text = text[i+1:]
	}
	if len(text) == 0 || text[0]-'a' >= 26 {
		return line
	}
	name := text[:nameEnd(text)]
	rest := bytes.TrimLeft(text[len(name):], " ")
	if len(rest)+len(name) == len(text) || !hasPrefix(rest, "| ") && string(rest) != "|" || grade.Word(name) != grade.None {
		return line
	}
	if p.Container, p.Service = name, role.OriginName(name, role.Replica); len(rest) == 1 {
		return nil
	}
	return rest[len("| "):]
}

// dated reads the prefixes that start with a time: CRI's, Heroku's, that of --timestamps, and syslog's.
func (p *Prefix) dated(line []byte, times *stamp.Parser) []byte {
	t, n, guessed := times.Prefix(line)
	if n == 0 || n < len(line) && line[n] != ' ' {
		return line
	}
	date, rest := line[:n], line[min(n+1, len(line)):]
	if hasPrefix(rest, "stdout ") || hasPrefix(rest, "stderr ") {
		if tag, text := word(rest[len("stdout "):]); len(tag) == 1 && (tag[0] == 'F' || tag[0] == 'P') {
			p.Time, p.Stream, p.Partial = t, rest[:len("stdout")], tag[0] == 'P'
			return text
		}
	}
	iso := date[4] == '-' && date[10] == 'T'
	if tag, text := word(rest); iso && (hasPrefix(tag, "app[") || hasPrefix(tag, "heroku[")) && bytes.HasSuffix(tag, []byte("]:")) {
		_, dyno, _ := bytes.Cut(tag[:len(tag)-len("]:")], []byte("["))
		p.Time, p.Container = t, dyno
		p.Service, _, _ = bytes.Cut(dyno, []byte("."))
		return text
	}
	if guessed && isLetter(date[0]) || iso {
		// After an ISO time, "some words: text" is a program's own line unless the form is rsyslog's or journalctl's.
		sure := guessed || p.Level != grade.None || date[n-1] != 'Z' && (n == len("2006-01-02T15:04:05.000000+07:00") || n <= len("2006-01-02T15:04:05+07:00"))
		if text, ok := p.hostAndTag(rest, sure); ok {
			p.Time = t
			return text
		}
	}
	if iso && (n == len("2006-01-02T15:04:05.000000000Z") && date[n-1] == 'Z' || n == len("2006-01-02T15:04:05.000000000+07:00")) {
		p.Time = t
		return rest
	}
	return line
}

// hostAndTag reads syslog's "host program[pid]: ". Unless sure, it needs the pid.
func (p *Prefix) hostAndTag(text []byte, sure bool) (rest []byte, ok bool) {
	host, rest := word(text)
	tag, rest := word(rest)
	if len(host) == 0 || len(tag) < 2 || tag[len(tag)-1] != ':' || nameEnd(host) < len(host) || grade.Word(host) != grade.None {
		return nil, false
	}
	program := tag[:nameEnd(tag)]
	if len(program) == 0 || grade.Word(program) != grade.None || !sure && tag[len(tag)-2] != ']' {
		return nil, false
	}
	p.Host, p.Service = host, program
	return rest, true
}

// priority reads syslog's <N>, and the rest of an RFC 5424 header.
func (p *Prefix) priority(line []byte, times *stamp.Parser) []byte {
	n, i := 0, 1
	for ; i < min(len(line), len("<191")) && isDigit(line[i]); i++ {
		n = n*10 + int(line[i]-'0')
	}
	if i == 1 || !hasPrefix(line[i:], ">") {
		return line
	}
	p.Level, line = grade.Syslog.Number(n%8), line[i+1:]
	if !hasPrefix(line, "1 ") {
		return line
	}
	date, rest := word(line[len("1 "):])
	p.Time = times.Value(date)
	p.Host, rest = word(rest)
	if p.Service, rest = word(rest); string(p.Service) == "-" {
		p.Service = nil
	}
	_, rest = word(rest) // process id
	_, rest = word(rest) // message id
	if hasPrefix(rest, "[") {
		_, rest, _ = bytes.Cut(rest, []byte("] "))
	} else if hasPrefix(rest, "- ") {
		rest = rest[len("- "):]
	}
	return bytes.TrimPrefix(rest, []byte("\ufeff"))
}
