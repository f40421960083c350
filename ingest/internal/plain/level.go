package plain

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// levelWord is grade.Word with the spellings that only text has, which count in capitals or in brackets.
func levelWord(name []byte) grade.Level {
	if level := grade.Word(name); level != grade.None {
		return level
	}
	switch string(name) {
	case "DEBUG1", "DEBUG2", "DEBUG3", "DEBUG4", "DEBUG5", "DEBG", "VERB", "FEIN", "调试",
		"trace1", "trace2", "trace3", "trace4", "trace5", "trace6", "trace7", "trace8":
		return grade.Debug
	case "System", "NOTI", "NOTC", "NTC", "INFOS", "INFORMACIÓN", "INFORMAÇÕES", "信息", "情報":
		return grade.Info
	case "WAR", "WARNG", "WARNI", "WARNUNG", "AVERTISSEMENT", "ADVERTENCIA", "AVISO", "AVVERTENZA", "ПРЕДУПРЕЖДЕНИЕ", "警告":
		return grade.Warn
	case "ERRR", "FAIL", "FAILED", "SEVR", "FEHLER", "SCHWERWIEGEND", "ERREUR", "GRAVE", "ERRORE", "ОШИБКА", "错误", "严重", "重大", "エラー":
		return grade.Error
	case "ALRT", "ALER", "EMER", "EMRG", "CRI", "CRITI", "FAT", "FATL":
		return grade.Fatal
	}
	return grade.None
}

// wordLevel is levelWord without the words that are as likely to be prose.
func wordLevel(name []byte, marked bool) grade.Level {
	switch string(name) {
	case "fail":
		if marked {
			return grade.Error
		}
	case "error", "Error", "fatal", "Fatal", "warn", "Warn", "warning", "Warning", "info", "debug":
		return grade.Word(name)
	case "HTTP", "http", "Exception", "exception", "Success", "success", "config", "Config", "log", "System", "FAT", "WAR", "CRI", "FAIL", "FAILED":
		return grade.None
	case "LOG", "CONFIG", "NOTE", "SUCCESS":
		if !marked {
			return grade.None
		}
	}
	if marked || isUpper(name) {
		return levelWord(name)
	}
	return grade.None
}

// bracketedLevel reads "error", Apache's "core:error", Serilog's "12:00:00 ERR", "Server thread/ERROR" or a lone capital.
func bracketedLevel(inside []byte) grade.Level {
	if len(inside) == 1 {
		return grade.Letter(inside[0])
	}
	at := len(inside)
	for at > 0 && inside[at-1] != ':' && inside[at-1] != ' ' && inside[at-1] != '/' {
		at--
	}
	name := inside[at:]
	if at > 0 && inside[at-1] == '/' {
		if !isUpper(name) {
			return grade.None
		}
	} else if at > 0 && !isDigit(inside[0]) && bytes.IndexByte(inside, ' ') >= 0 {
		return grade.None
	}
	if string(name) == "http" || string(name) == "config" {
		return grade.None
	}
	return levelWord(name)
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

// letterLevel reads a level of one capital that text starts with: Telegraf's "E!", logcat's "E/Tag", or one that stands alone after a time.
func letterLevel(text []byte, timed bool) (level grade.Level, rest []byte) {
	if len(text) < len("E! ") {
		return grade.None, nil
	}
	next := TrimIndent(text[2:])
	switch text[1] {
	case '!':
		if text[2] == ' ' {
			return grade.Letter(text[0]), next
		}
	case '/':
		if text[2] != 'O' && (timed || bytes.Contains(text, []byte("): "))) {
			return grade.Letter(text[0]), next
		}
	case ' ', '\t', '|':
		if timed && (text[0] != 'I' || len(next) > 0 && (next[0]-'a' >= 26 || isColonTag(firstToken(next)))) {
			return grade.Letter(text[0]), text[1:]
		}
	}
	return grade.None, nil
}

// maxFencedBytes is room for the longest prefixes that PostgreSQL is given.
const maxFencedBytes = 200

// cutFenced finds a level among fields that punctuation separates, as in "host:user@db:[33]:ERROR:" or "a;b;ERROR;".
// It gives up where a sentence starts, unless what it finds has PostgreSQL's colon and two spaces.
func (h *Header) cutFenced(text []byte) (rest []byte, ok bool) {
	span := text[:min(len(text), maxFencedBytes)]
	if rest, ok := h.cutPostgresLevel(text); ok {
		return rest, true
	}
	if h.Time == stamp.None {
		return nil, false
	}
	for at, words := 0, 0; at < len(span) && words <= maxWordsBeforeTime; at++ {
		if !isLetter(span[at]) {
			continue
		}
		start := at
		for at < len(span) && (isLetter(span[at]) || isDigit(span[at]) || span[at] == '_') {
			at++
		}
		after := fenceAfter(span[at:])
		name := span[start:at]
		if at < len(span) && span[at] == '=' {
			value, rest := word(text[at+1:])
			if start > 0 && (string(name) == "level" || string(name) == "severity") {
				h.Level = grade.Word(value)
			}
			return rest, h.Level != grade.None
		}
		if isVerb(name) || string(name) == "the" || string(name) == "an" || string(name) == "I" {
			break
		}
		if isFencedField(span, start, at, after) {
			if h.Level = wordLevel(name, true); h.Level != grade.None {
				return bytes.TrimLeft(text[at:], ":;,|]})>* \t"), true
			}
		}
		if words++; after || at < len(span) && span[at] != ' ' {
			words = 0
		}
	}
	return nil, false
}

// cutPostgresLevel finds a level, or the label of a detail, by the colon and two spaces after it.
func (h *Header) cutPostgresLevel(text []byte) (rest []byte, ok bool) {
	span := text[:min(len(text), maxFencedBytes)]
	if end := bytes.Index(span, []byte(":  ")); end > 0 {
		start := end
		for start > 0 && (span[start-1]-'A' < 26 || start == end && isDigit(span[start-1])) {
			start--
		}
		switch name := span[start:end]; string(name) {
		case "DETAIL", "HINT", "STATEMENT", "CONTEXT", "QUERY", "LOCATION":
			h.Detail = true
			return text[start:], true
		default:
			if h.Level = levelWord(name); h.Level != grade.None {
				return text[end+1:], true
			}
		}
	}
	return nil, false
}

// isFencedField reports whether the word at span[start:end] stands as a level would. fenced says that a fence follows it.
func isFencedField(span []byte, start, end int, fenced bool) bool {
	name := span[start:end]
	if isUpper(name) && fenceBefore(span[:start]) &&
		(fenced || len(name) > len("LOG") && hasPrefix(span[end:], " ") && grade.Word(name) != grade.None && wordLevel(name, false) != grade.None) {
		return true
	}
	return isLowerLevel(name) && start > 0 && end < len(span) && isLevelFence(span[start-1], span[end])
}

func isLowerLevel(name []byte) bool { return name[0] >= 'a' && len(name) <= len("critical") }

// isLevelFence reports whether a word in small letters between the two marks is a field, as in ";error;".
func isLevelFence(before, after byte) bool {
	return before == after && (before == ';' || before == ',' || before == ':' || before == '|')
}

func fenceBefore(text []byte) bool {
	n := len(text)
	return n == 0 || bytes.IndexByte([]byte(" \t:;,|[{(<*-"), text[n-1]) >= 0
}

func fenceAfter(text []byte) bool {
	return len(text) > 0 && (bytes.IndexByte([]byte("\t:;,|]})>*"), text[0]) >= 0 || hasPrefix(text, "  ") || hasPrefix(text, " - ") || hasPrefix(text, " |") || hasPrefix(text, " ["))
}
