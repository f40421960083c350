package grade

import (
	"bytes"
	"strings"
)

// spellings are words that are levels under a level's key, though in a line of text they could be prose.
var spellings = map[string]Level{
	"d": Debug, "v": Debug, "i": Info, "w": Warn, "e": Error, "f": Fatal,
	"default": Info, "normal": Info, "audit": Info, "deprecation": Warn, "deprecated": Warn,
	"fail": Error, "failure": Error, "fault": Error, "assert": Fatal, "wtf": Fatal,
	// java.util.logging translates its levels.
	"warnung": Warn, "avertissement": Warn, "advertencia": Warn, "avvertenza": Warn, "varning": Warn, "警告": Warn,
	"schwerwiegend": Error, "grave": Error, "allvarlig": Error, "严重": Error, "重大": Error, "错误": Error,
	"infos": Info, "信息": Info, "情報": Info,
}

// fullNames are what loggers shorten to fit a column.
var fullNames = [...]string{"debug", "trace", "verbose", "information", "notice", "warning", "error", "severe", "critical", "fatal", "alert", "emergency"}

// loosely reads the value of a key that surely holds a level: a constant's name
// such as LOG_ERR or LogLevel.Warning, another language's word, or any short form such as DEBG.
func loosely(text []byte) Level {
	const shortest = 3
	var buf [len("avertissement")]byte
	text = bytes.TrimSpace(text[bytes.LastIndexAny(text, "_.:")+1:])
	if len(text) > len(buf) {
		return None
	}
	word := append(buf[:0], text...)
	for i, c := range word {
		if c-'A' < 26 {
			word[i] |= 0x20
		}
	}
	if level, ok := spellings[string(word)]; ok {
		return level
	}
	if level := Word(bytes.TrimRight(word, "234")); level != None || len(word) < shortest {
		return level
	}
	for _, name := range &fullNames {
		if shortens(word, name) {
			return Word([]byte(name))
		}
	}
	return None
}

// shortens reports whether word is name with some letters left out, but not its first.
func shortens(word []byte, name string) bool {
	if word[0] != name[0] {
		return false
	}
	for _, c := range word {
		at := strings.IndexByte(name, c)
		if at < 0 {
			return false
		}
		name = name[at+1:]
	}
	return true
}
