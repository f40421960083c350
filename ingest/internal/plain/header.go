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
	Trace   []byte
	Capped  bool // the logger has no graver level than this one
	Detail  bool // the line adds to the record before it, as PostgreSQL's DETAIL does
}

// Found reports whether there was a header.
func (h *Header) Found() bool { return h.Time != stamp.None || h.Level != grade.None || h.Detail }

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
	message := h.cutFields(line, times)
	if h.Time == stamp.None {
		if rest, ok := h.cutLate(line, times); ok {
			return rest
		}
	}
	switch {
	case string(message) == "===": // ends Erlang's heading
		return nil
	case h.Level == grade.None:
		if hasPrefix(message, "[") {
			if tag, rest := token(message); isRequestTag(tag) {
				h.Trace = unbracketed(tag)
				return TrimIndent(rest)
			}
		}
		if rest, ok := h.cutFenced(message); ok {
			return trimSeparator(TrimIndent(rest), true)
		}
		return cutUptime(message)
	case hasPrefix(message, "[pool "):
		return h.cutRelayed(message, times)
	}
	return message
}

// maxWordsBeforeTime is as many names as a tool puts before a program's line: a namespace, a pod and a container.
const maxWordsBeforeTime = 3

// cutLate reads a whole header that follows a few names, or grep's "file:".
func (h *Header) cutLate(line []byte, times *stamp.Parser) (message []byte, ok bool) {
	for range maxWordsBeforeTime {
		n := nameEnd(line)
		if n == 0 || n == len(line) || line[n] != ' ' && line[n] != ':' && line[n] != '\t' {
			break
		}
		if line = TrimIndent(line[n+1:]); len(line) > 1 && (isDigit(line[0]) || line[0] == '[') && isDigit(line[1]) {
			late := Header{Time: stamp.None, Level: grade.None}
			if message = late.cutFields(line, times); late.Time != stamp.None && late.Level != grade.None {
				*h = late
				return message, true
			}
		}
	}
	return nil, false
}

// cutUptime passes over the kernel's "[ 5102.310442] ".
func cutUptime(message []byte) []byte {
	if !hasPrefix(message, "[") {
		return message
	}
	tok, rest := token(message)
	if bytes.IndexByte(tok, '.') == len(tok)-len(".000000]") && string(bytes.Trim(tok[1:], " 0123456789.")) == "]" {
		return TrimIndent(rest)
	}
	return message
}

// cutRelayed reads what a worker of PHP-FPM wrote. The master passes it all on as warnings.
func (h *Header) cutRelayed(message []byte, times *stamp.Parser) []byte {
	_, said, found := bytes.Cut(message, []byte(" said into std"))
	if _, said, quoted := bytes.Cut(said, []byte(`: "`)); found && quoted {
		inner := Header{Time: stamp.None, Level: grade.None}
		message = inner.cutFields(bytes.TrimPrefix(bytes.TrimSuffix(said, []byte(`"`)), []byte("NOTICE: PHP message: ")), times)
		if inner.Level != grade.None {
			h.Level = inner.Level
		}
	}
	return message
}

// cutFields reads a header whose fields are set apart by spaces or bars.
func (h *Header) cutFields(line []byte, times *stamp.Parser) []byte {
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
				if h.Logger == nil && len(name) < len("6f1c0a52-6f1c-6f1c-6f1c-6f1c0a52") { // Lambda's request id stands there too
					h.Logger = name
				}
				rest = TrimIndent(after)
				message = rest
				continue
			}
		}
		if level := h.afterMetadata(rest); hasPrefix(level, "[") {
			rest = level
			continue
		} else if level != nil { // Sidekiq's pairs stay in the message, as they name the job
			h.Level = grade.Word(level[:bytes.IndexByte(level, ':')])
			return trimSeparator(message, true)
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

// afterMetadata passes over the key=value pairs that stand before a level, as Elixir's [error] or Sidekiq's WARN: has them.
// It returns nil if text has none.
func (h *Header) afterMetadata(text []byte) []byte {
	if h.Level != grade.None {
		return nil
	}
	var trace []byte
	for n := 0; n < maxHeaderTokens && len(text) > 0; n++ {
		tok, after := word(text)
		key, value, paired := bytes.Cut(tok, []byte("="))
		if !paired {
			if n == 0 || !isMarkedLevel(tok) {
				return nil
			}
			h.Trace = trace
			return text
		}
		if string(key) == "level" || bytes.Count(value, []byte(`"`)) == 1 { // what follows is a value's words
			return nil
		}
		if text = TrimIndent(after); string(key) == "request_id" || string(key) == "trace_id" {
			trace = value
		}
	}
	return nil
}

func isMarkedLevel(tok []byte) bool {
	if name, marked := bytes.CutSuffix(tok, []byte(":")); marked && isUpper(name) {
		return grade.Word(name) != grade.None
	}
	return hasPrefix(tok, "[") && bracketedLevel(unbracketed(tok)) != grade.None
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
	bracketed, level := text[0] == '[', h.Level
	if bracketed {
		text = text[1:]
		if name, rest := word(text[:min(len(text), len("CRITICAL 2"))]); len(rest) > 0 && isDigit(rest[0]) && isUpper(name) { // Tornado's [E 260301 12:00:00]
			if first := bracketedLevel(name); first != grade.None {
				level, text = first, text[len(name)+1:]
			}
		}
	}
	t, n, guessed := times.Prefix(text)
	if n == 0 {
		if t, n = stamp.Epoch(text); n == 0 {
			return nil, false
		}
	}
	h.Time, h.Guessed, h.Level, rest = t, guessed, level, text[n:]
	switch {
	case bracketed:
		inside, after, closed := bytes.Cut(rest, []byte("]"))
		if !closed {
			return rest, true
		}
		rest = after
		for field := range bytes.FieldsSeq(inside) {
			// Celery writes ERROR/MainProcess.
			if field, _, _ = bytes.Cut(field, []byte("/")); h.Level == grade.None {
				h.Level = grade.Word(field)
			}
		}
	case len(rest) > 2 && rest[0] == ' ' && rest[2] == ' ' && h.Level == grade.None && isLetter(text[3]) && isDigit(text[0]):
		if h.Level = redisLevel(rest[1]); h.Level != grade.None {
			rest, h.Capped = rest[2:], h.Level == grade.Warn
		}
	case len(rest) > 1 && (rest[0] == ':' || rest[0] == ';' || rest[0] == ','):
		rest = rest[1:]
	}
	return rest, true
}

// cutLevel reads a level from tok, which text starts with. It leaves in the
// rest a word that may be the first of a sentence.
func (h *Header) cutLevel(text, tok []byte, afterName bool) (rest []byte, ok bool) {
	if tok[0] == '[' || tok[0] == '(' || tok[0] == '<' {
		h.Level = bracketedLevel(unbracketed(tok))
		return text[len(tok):], h.Level != grade.None
	}
	// Monolog writes channel.LEVEL:
	if dot := bytes.LastIndexByte(tok, '.'); dot > 0 && tok[len(tok)-1] == ':' && isUpper(tok[dot+1:len(tok)-1]) {
		if h.Level = grade.Word(tok[dot+1 : len(tok)-1]); h.Level != grade.None {
			h.Logger = tok[:dot]
		}
		return text[len(tok):], h.Level != grade.None
	}
	if level, rest := letterLevel(text, h.Time != stamp.None && !afterName); level != grade.None {
		h.Level = level
		return rest, true
	}
	if tok[0] == '=' && bytes.HasPrefix(text[len(tok):], []byte(" REPORT====")) { // Erlang
		if h.Level = levelWord(tok[1:]); string(tok) == "=CRASH" {
			h.Level = grade.Error
		}
		return text[len(tok)+len(" REPORT===="):], h.Level != grade.None
	}
	n := 0
	for n < len(tok) && (isLetter(tok[n]) || tok[n] >= 0x80) {
		n++
	}
	name, mark := tok[:n], byte(' ')
	if n < len(text) {
		mark = text[n]
	}
	marked := mark == ':' || mark == '\t' || mark == '|' || mark == '!' || mark == '[' || isSeparator(firstToken(text[n:]))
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

func unbracketed(tok []byte) []byte {
	for len(tok) > 0 && (tok[0] == '[' || tok[0] == '(' || tok[0] == '<' || tok[0] == ' ') {
		tok = tok[1:]
	}
	for n := len(tok); n > 0 && (tok[n-1] == ']' || tok[n-1] == ')' || tok[n-1] == '>' || tok[n-1] == ' ' || tok[n-1] == ':'); n-- {
		tok = tok[:n-1]
	}
	return tok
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

// cutRequestContext reads the request and the instance that oslo.log puts before a message.
func (h *Header) cutRequestContext(text []byte) []byte {
	tok, after := token(text)
	if at := bytes.Index(tok, []byte("req-")); at > 0 {
		h.Trace = tok[at : at+nameEnd(tok[at:])]
	}
	if message := TrimIndent(after); hasPrefix(message, "[instance: ") {
		_, after = token(message)
	}
	return TrimIndent(after)
}

// cutOrigin passes over the threads, process ids and logger names between a level and its message.
func (h *Header) cutOrigin(message []byte) []byte {
	var previous []byte
	named := false // a qualified name has passed, which was the logger's
	for rest, n := message, 0; n < maxHeaderTokens && len(rest) > 0; n++ {
		tok, after := token(rest)
		next := TrimIndent(after)
		if isRequestTag(tok) && len(rest) == len(message) {
			h.Trace, message = unbracketed(tok), next
		}
		if len(next) == 0 || stack.IsClass(bytes.TrimSuffix(tok, []byte(":"))) {
			break
		}
		if n == 0 && isLetter(tok[0]) && (hasPrefix(next, "[req-") || hasPrefix(next, "[None req-") || hasPrefix(next, "[-] ")) { // OpenStack
			return h.cutRequestContext(next)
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
