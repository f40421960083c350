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
	Writer                       []byte // what else tells one stream from another: a process id, or Loki's labels
}

// Reset empties the prefix.
func (p *Prefix) Reset() { *p = Prefix{Time: stamp.None, Level: grade.None} }

// SameSource reports whether two lines could have come from one stream.
func (p *Prefix) SameSource(q *Prefix) bool {
	return bytes.Equal(p.Stream, q.Stream) && bytes.Equal(p.Service, q.Service) &&
		bytes.Equal(p.Pod, q.Pod) && bytes.Equal(p.Container, q.Container) && bytes.Equal(p.Host, q.Host) && bytes.Equal(p.Writer, q.Writer)
}

// HasSource reports whether the prefix says who wrote the line.
func (p *Prefix) HasSource() bool {
	return p.Found && len(p.Stream)+len(p.Service)+len(p.Pod)+len(p.Container)+len(p.Host)+len(p.Writer) > 0
}

// Cut fills p, which must be reset, from the start of line, and returns the rest.
func (p *Prefix) Cut(line []byte, times *stamp.Parser) []byte {
	if len(line) == 0 {
		return line
	}
	whole := len(line)
	switch line = cutFrameLength(line); line[0] {
	case '<':
		line = p.priority(line, times)
	case '[':
		line = p.kubectl(line)
	default:
		if line = p.compose(line); len(line) == whole && line[0]-'a' < 26 {
			line = p.stern(line)
		}
	}
	if p.Time == stamp.None {
		line = p.dated(line, times)
	}
	if p.Found = len(line) < whole; len(p.Host) > 0 {
		return repeated(line)
	}
	return line
}

// cutFrameLength passes over the count of bytes that syslog over TCP, and so Heroku's drains, put before a message.
func cutFrameLength(line []byte) []byte {
	n := 0
	for n < len(line) && isDigit(line[n]) {
		n++
	}
	if n > 0 && hasPrefix(line[n:], " <") && bytes.Contains(line[n:min(len(line), n+len(" <191>1 "))], []byte(">1 ")) {
		return line[n+1:]
	}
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

// kubectl reads "[pod/name/container] ", and kubetail's "[pod container] ".
func (p *Prefix) kubectl(line []byte) []byte {
	if len(line) < 2 || line[1]-'a' >= 26 {
		return line
	}
	tag, rest := token(line)
	inside := unbracketed(tag)
	pod, container := word(inside)
	if path, ok := bytes.CutPrefix(inside, []byte("pod/")); ok {
		pod, container, _ = bytes.Cut(path, []byte("/"))
	} else if !isPod(pod) || nameEnd(container) < len(container) {
		return line
	}
	p.setPod(pod, container)
	return bytes.TrimPrefix(rest, []byte(" "))
}

func (p *Prefix) setPod(pod, container []byte) {
	p.Pod, p.Container = pod, container
	if p.Service = role.OriginName(container, role.Container); len(p.Service) == 0 {
		p.Service = role.OriginName(pod, role.Pod)
	}
}

// isPod reports whether name ends in the random letters that Kubernetes gives a pod.
func isPod(name []byte) bool {
	n := len(name) - len("-x2k4q")
	return n > 0 && name[n] == '-' && nameEnd(name) == len(name) && len(role.OriginName(name, role.Pod)) < len(name) &&
		len(bytes.Trim(name[n+1:], "0123456789")) > 0 && bytes.ContainsAny(name[len(role.OriginName(name, role.Pod)):], "0123456789")
}

// stern reads "pod container ", which a namespace may precede.
func (p *Prefix) stern(line []byte) []byte {
	pod, rest := word(line)
	for range 2 {
		container, text := word(rest)
		if len(container) == 0 || container[0]-'a' >= 26 || nameEnd(pod) < len(pod) {
			break
		}
		if bytes.IndexByte(pod, '-') > 0 && nameEnd(container) == len(container) {
			// A StatefulSet's pod has only a number, so its container must bear it out.
			owner := role.OriginName(pod, role.Pod)
			if bytes.Contains(owner, container) && len(owner) < len(pod) && (len(container) > len("is") || len(container) == len(owner)) || isPod(pod) && !isVerb(container) {
				p.setPod(pod, container)
				return text
			}
		}
		pod, rest = container, text
	}
	return line
}

// isVerb reports whether a word after a pod's name goes on with a sentence about the pod.
func isVerb(w []byte) bool {
	switch string(w) {
	case "is", "was", "has", "had", "in", "on", "to", "from", "with", "and", "not", "will", "did":
		return true
	}
	return bytes.HasSuffix(w, []byte("ed"))
}

// labels reads the {name="value"} that logcli puts after a time.
func (p *Prefix) labels(text []byte) (rest []byte, ok bool) {
	end := bytes.Index(text, []byte(`"} `)) + len(`"}`)
	if hasPrefix(text, "{} ") {
		end = len("{}")
	} else if n := 1 + nameEnd(text[1:]); end < len(`"}`) || !hasPrefix(text[n:], `="`) {
		return nil, false
	}
	p.Writer = text[:end]
	for pair := range bytes.SplitSeq(text[1:end-1], []byte(", ")) {
		name, value, _ := bytes.Cut(pair, []byte("="))
		switch value = bytes.Trim(value, `"`); string(name) {
		case "app", "service", "service_name", "compose_service":
			p.Service = value
		case "job", "unit":
			if p.Service == nil {
				p.Service = role.OriginName(role.OriginName(value, role.Group), role.Unit)
			}
		case "level", "detected_level", "severity":
			p.Level = grade.Word(value)
		case "pod":
			p.Pod = value
		case "container", "container_name":
			p.Container = value
		case "stream":
			p.Stream = value
		}
	}
	if p.Service == nil {
		p.setPod(p.Pod, p.Container)
	}
	return bytes.TrimLeft(text[end:], " "), true
}

// compose reads Docker Compose's "name-1  | ", Swarm's "name.1.id@node | " and PM2's "0|name  | ".
func (p *Prefix) compose(line []byte) []byte {
	text := line
	if i := bytes.IndexByte(text[:min(len(text), len("99|"))], '|'); i > 0 && isDigit(text[0]) {
		text = text[i+1:]
	}
	if len(text) == 0 || text[0]-'a' >= 26 {
		return line
	}
	name := text[:nameEnd(text)]
	rest := text[len(name):]
	node, swarm := rest[:0], hasPrefix(rest, "@")
	if swarm {
		node = rest[1 : 1+nameEnd(rest[1:])]
		rest = rest[1+len(node):]
	}
	padded := hasPrefix(rest, " ")
	if rest = bytes.TrimLeft(rest, " "); !padded || !hasPrefix(rest, "| ") && string(rest) != "|" || grade.Word(name) != grade.None {
		return line
	}
	if p.Container, p.Service, p.Writer = name, role.OriginName(name, role.Replica), node; swarm {
		p.Service, _, _ = bytes.Cut(name, []byte("."))
	}
	if len(rest) == 1 {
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
	if iso && hasPrefix(rest, "{") {
		if text, ok := p.labels(rest); ok {
			p.Time = t
			return text
		}
	}
	if !iso && !isLetter(date[0]) {
		return line
	}
	if tag, text := word(rest); iso && (hasPrefix(tag, "app[") || hasPrefix(tag, "heroku[")) && bytes.HasSuffix(tag, []byte("]:")) {
		_, dyno, _ := bytes.Cut(tag[:len(tag)-len("]:")], []byte("["))
		p.Time, p.Container = t, dyno
		p.Service, _, _ = bytes.Cut(dyno, []byte("."))
		return text
	}
	if isLetter(date[0]) || iso {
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
	if len(host) == 0 || nameEnd(host) < len(host) {
		return nil, false
	}
	tag, rest := word(rest)
	// BusyBox writes a priority such as daemon.err after the host, and OpenWrt in its place.
	level := facilityLevel(host)
	if next := facilityLevel(tag); next != grade.None {
		level = next
		tag, rest = word(rest)
	}
	if len(tag) < 2 || tag[len(tag)-1] != ':' || grade.Word(host) != grade.None {
		return nil, false
	}
	program := bytes.TrimPrefix(tag, []byte("(")) // systemd's children, before they run
	program = program[:nameEnd(program)]
	if len(program) == 0 || grade.Word(program) != grade.None || !sure && tag[len(tag)-2] != ']' {
		return nil, false
	}
	if p.Host, p.Service, p.Writer = host, program, tag; level != grade.None {
		p.Level = level
	}
	return rest, true
}

func facilityLevel(priority []byte) grade.Level {
	if len(priority) == 0 || priority[0]-'a' >= 26 {
		return grade.None
	}
	facility, name, _ := bytes.Cut(priority, []byte("."))
	switch string(bytes.TrimRight(facility, "01234567")) {
	case "kern", "user", "daemon", "auth", "authpriv", "syslog", "cron", "mail", "local":
		return grade.Word(name)
	}
	return grade.None
}

// structuredEnd returns the length of RFC 5424's elements in brackets, in whose values a bracket or a quote may be escaped.
func structuredEnd(text []byte) int {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted && !hasPrefix(text[i+1:], "["):
			return i + 1
		}
	}
	return 0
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
	p.Writer, rest = word(rest)
	about := rest // the message's id and its structured data
	_, rest = word(rest)
	if hasPrefix(rest, "[") {
		rest = rest[structuredEnd(rest):]
	} else if hasPrefix(rest, "- ") || string(rest) == "-" {
		rest = rest[len("-"):]
	}
	if rest = bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte(" ")), []byte("\ufeff")); len(rest) == 0 && !hasPrefix(about, "- -") {
		return bytes.TrimPrefix(about, []byte("- "))
	}
	return rest
}
