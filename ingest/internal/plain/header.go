package plain

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// A Header is what a logger writes before its message.
type Header struct {
	Time    int64
	Guessed bool // the time's year was not given
	Level   grade.Level
	Logger  []byte
}

// Found reports whether there was a header.
func (h *Header) Found() bool { return h.Time != stamp.None || h.Level != grade.None }

// maxHeaderTokens is more than any logger's default pattern has on either side of the level.
const maxHeaderTokens = 10

// Cut fills h from the start of line, and returns the message. Rather than know
// each logger's pattern, it passes over whatever cannot be prose (threads,
// process ids, dotted names, separators) for as long as a time or level follows.
func (h *Header) Cut(line []byte, times *stamp.Parser) []byte {
	*h = Header{Time: stamp.None, Level: grade.None}
	if message, ok := h.klog(line, times); ok {
		return message
	}
	message, rest := line, TrimIndent(line)
	var name []byte
	for n := 0; n < maxHeaderTokens && len(rest) > 0 && (h.Time == stamp.None || h.Level == grade.None); n++ {
		if after, ok := h.cutTime(rest, times); ok {
			rest = TrimIndent(after)
			message = rest
			continue
		}
		tok, after := token(rest)
		if h.Level == grade.None {
			if after, ok := h.cutLevel(rest, tok, name != nil); ok {
				if len(after) == len(rest) { // the word is part of the message too
					return trimSeparator(message, h.Found())
				}
				if h.Logger == nil {
					h.Logger = name
				}
				rest = TrimIndent(after)
				message = rest
				continue
			}
		}
		if isProse(tok) {
			if name != nil || h.Level != grade.None || h.Time == stamp.None && !isSeparator(firstToken(after)) {
				break
			}
			name = tok
		}
		rest = TrimIndent(after)
	}
	if h.Level != grade.None {
		message = h.cutOrigin(message)
	}
	return trimSeparator(message, h.Found())
}

// klog reads "E0102 15:04:05.000000 1 file.go:10] ".
func (h *Header) klog(line []byte, times *stamp.Parser) (message []byte, ok bool) {
	if len(line) < 2 || !isDigit(line[1]) || grade.Letter(line[0]) == grade.None {
		return nil, false
	}
	t, n, guessed := times.Prefix(line[1:])
	if n == 0 {
		return nil, false
	}
	h.Time, h.Guessed, h.Level = t, guessed, grade.Letter(line[0])
	if _, message, ok = bytes.Cut(line, []byte("] ")); !ok {
		message = TrimIndent(line[1+n:])
	}
	return message, true
}

// cutTime reads a time that may open a bracket, which it may share with a level or a process id.
func (h *Header) cutTime(text []byte, times *stamp.Parser) (rest []byte, ok bool) {
	if h.Time != stamp.None {
		return nil, false
	}
	bracketed := text[0] == '['
	if bracketed {
		text = text[1:]
	}
	t, n, guessed := times.Prefix(text)
	if n == 0 {
		if t, n = stamp.Epoch(text); n == 0 {
			return nil, false
		}
	}
	h.Time, h.Guessed, rest = t, guessed, text[n:]
	if inside, after, closed := bytes.Cut(rest, []byte("]")); bracketed && closed {
		rest = after
		for field := range bytes.FieldsSeq(inside) {
			// Celery writes ERROR/MainProcess.
			if field, _, _ = bytes.Cut(field, []byte("/")); h.Level == grade.None {
				h.Level = grade.Word(field)
			}
		}
	} else if len(rest) > 2 && rest[0] == ' ' && rest[2] == ' ' && h.Level == grade.None && isLetter(text[3]) && isDigit(text[0]) {
		if h.Level = redisLevel(rest[1]); h.Level != grade.None {
			rest = rest[2:]
		}
	}
	return rest, true
}

func redisLevel(mark byte) grade.Level {
	switch mark {
	case '.':
		return grade.Debug
	case '-', '*':
		return grade.Info
	case '#':
		return grade.Warn
	}
	return grade.None
}

// cutLevel reads a level from tok, which text starts with. It leaves in the
// rest a word that may be the first of a sentence.
func (h *Header) cutLevel(text, tok []byte, afterName bool) (rest []byte, ok bool) {
	if tok[0] == '[' || tok[0] == '(' || tok[0] == '<' {
		h.Level = bracketedLevel(bytes.Trim(tok, "[]()<> :"))
		return text[len(tok):], h.Level != grade.None
	}
	// Monolog writes channel.LEVEL:
	if dot := bytes.LastIndexByte(tok, '.'); dot > 0 && tok[len(tok)-1] == ':' && isUpper(tok[dot+1:len(tok)-1]) {
		if h.Level = grade.Word(tok[dot+1 : len(tok)-1]); h.Level != grade.None {
			h.Logger = tok[:dot]
		}
		return text[len(tok):], h.Level != grade.None
	}
	n := 0
	for n < len(tok) && isLetter(tok[n]) {
		n++
	}
	name, mark := tok[:n], byte(' ')
	if n < len(text) {
		mark = text[n]
	}
	marked := mark == ':' || mark == '\t' || mark == '|' || mark == '!' || mark == '[' || isSeparator(firstToken(text[n:]))
	if len(tok) == 1 && h.Guessed && mark == ' ' && isColonTag(firstToken(text[n:])) { // Android's logcat
		h.Level = grade.Letter(tok[0])
		return text[n:], h.Level != grade.None
	}
	if mark == ':' && n > len("Warning") && bytes.HasSuffix(name, []byte("Warning")) { // a warning's class
		h.Level = grade.Warn
		return text, true
	}
	level := wordLevel(name, marked)
	if level == grade.None || mark != ' ' && !marked || afterName && !marked && !isUpper(name) {
		return nil, false
	}
	h.Level = level
	if !isUpper(name) && (!marked || string(name) == "panic" || string(name) == "Error") {
		return text, true
	}
	return h.afterLevel(text[n:]), true
}

// afterLevel passes over what touches a level's word: a mark, logrus's [0012], or Python's :logger:.
func (h *Header) afterLevel(text []byte) []byte {
	if len(text) == 0 || text[0] == ' ' || text[0] == '\t' || text[0] == '[' {
		return text
	}
	mark, text := text[0], text[1:]
	if n := nameEnd(text); n > 0 && n < len(text) && text[n] == mark {
		h.Logger = text[:n]
		return text[n+1:]
	}
	return text
}

// wordLevel is grade.Word without the words that are as likely to be prose.
func wordLevel(name []byte, marked bool) grade.Level {
	switch string(name) {
	case "fail":
		if marked {
			return grade.Error
		}
	case "error", "Error", "fatal", "Fatal", "warn", "Warn", "warning", "Warning", "info", "debug":
		return grade.Word(name)
	case "HTTP", "http", "Exception", "exception", "Success", "success", "config", "Config", "log":
		return grade.None
	case "LOG", "CONFIG", "NOTE", "SUCCESS":
		if !marked {
			return grade.None
		}
	}
	if marked || isUpper(name) {
		return grade.Word(name)
	}
	return grade.None
}

// bracketedLevel reads "error", Apache's "core:error", Envoy's "critical", Serilog's "12:00:00 ERR" or a lone capital.
func bracketedLevel(inside []byte) grade.Level {
	if len(inside) == 1 {
		return grade.Letter(inside[0])
	}
	if len(inside) > 0 && !isDigit(inside[0]) && bytes.IndexByte(inside, ' ') >= 0 {
		return grade.None
	}
	name := inside[bytes.LastIndexAny(inside, ": ")+1:]
	if string(name) == "http" || string(name) == "config" {
		return grade.None
	}
	return grade.Word(name)
}

// cutOrigin passes over the threads, process ids and logger names between a level and its message.
func (h *Header) cutOrigin(message []byte) []byte {
	var previous []byte
	named := false // a qualified name has passed, which was the logger's
	for rest, n := message, 0; n < maxHeaderTokens && len(rest) > 0; n++ {
		tok, after := token(rest)
		next := TrimIndent(after)
		if len(next) == 0 || stack.IsClass(bytes.TrimSuffix(tok, []byte(":"))) {
			break
		}
		if string(previous) == "---" && tok[0] == '[' && next[0] == '[' { // Spring Boot's application, then its thread
			h.Logger = bytes.Trim(tok, "[]")
		}
		switch {
		case isSeparator(tok), isLogger(tok):
			message = next
		case isOrigin(tok, after):
			if len(rest) == len(message) {
				message = next
			}
		case isProse(tok):
			// A plain word is a logger's name only if the pattern fences it in.
			if named || previous == nil || isProse(previous) || !isSeparator(firstToken(next)) {
				return message
			}
			h.Logger = tok
		default:
			named = named || isLetter(tok[0])
		}
		rest, previous = next, tok
	}
	return message
}
