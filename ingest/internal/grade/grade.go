// Package grade maps every logger's levels, words and numbers alike, onto five.
package grade

import (
	"bytes"
	"encoding/binary"
	"math"
)

// A Level has the values of ingest.Level, and None.
type Level int8

// The levels, least grave first.
const (
	None Level = iota - 1
	Debug
	Info
	Warn
	Error
	Fatal
)

// Word returns the level that a word names, in any case.
func Word(text []byte) Level {
	var lower [len("informational")]byte
	if len(text) > len(lower) {
		return None
	}
	for i, c := range text {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(text)]) {
	case "trace", "debug", "verbose", "silly", "fine", "finer", "finest", "trc", "dbg", "vrb", "trce", "dbug", "debu", "trac":
		return Debug
	case "info", "information", "informational", "notice", "note", "log", "config", "success", "http", "inf":
		return Info
	case "warn", "warning", "wrn":
		return Warn
	case "error", "err", "severe", "exception", "dpanic", "erro", "eror":
		return Error
	case "fatal", "critical", "crit", "panic", "alert", "emerg", "emergency", "ftl", "crt", "pnc", "fata", "pani":
		return Fatal
	}
	return None
}

// Letter returns the level that klog, MongoDB or Ruby's Logger writes as one capital.
func Letter(c byte) Level {
	switch c {
	case 'D', 'V', 'T':
		return Debug
	case 'I':
		return Info
	case 'W':
		return Warn
	case 'E':
		return Error
	case 'F':
		return Fatal
	}
	return None
}

// A Scale says what numbers mean under one key.
type Scale uint8

// The scales.
const (
	Words     Scale = iota // a number is not a level
	Usual                  // told apart by size: slog, syslog, pino, Monolog, Logback
	Logr                   // as Usual, but a small number is a verbosity
	Verbosity              // 0 is info, and more is less
	Syslog
	Python
	OTel
	Severity // syslog, OpenTelemetry or Google Cloud, by size
	DotNet
	AppInsights
	Nextcloud // counts up from 0 for debug
	Consola   // counts down from 0 for error
	Windows
	Android
	Coralogix
)

// A step gives the level of numbers from the step before up to below.
type step struct {
	below int
	level Level
}

const top = math.MaxInt

var scales = [...][]step{
	Words: nil,
	Usual: {
		// Loggers differ on 1 and 2, and few records are syslog's emergencies.
		{0, Debug}, {2, Info}, {3, Warn}, {4, Error}, {5, Warn}, {7, Info}, {8, Debug}, {10, Error},
		{30, Debug}, {40, Info}, {50, Warn}, {60, Error}, {100, Fatal},
		{200, Debug}, {300, Info}, {400, Warn}, {500, Error}, {1000, Fatal},
		{20000, Debug}, {30000, Info}, {40000, Warn}, {50000, Error}, {top, Fatal},
	},
	Logr:      {{0, Debug}, {1, Info}, {30, Debug}, {40, Info}, {50, Warn}, {60, Error}, {100, Fatal}, {200, Debug}, {300, Info}, {400, Warn}, {500, Error}, {1000, Fatal}},
	Verbosity: {{1, Info}, {top, Debug}},
	Syslog:    {{0, None}, {3, Fatal}, {4, Error}, {5, Warn}, {7, Info}, {8, Debug}},
	Python:    {{20, Debug}, {30, Info}, {40, Warn}, {50, Error}, {top, Fatal}},
	OTel:      {{1, None}, {9, Debug}, {13, Info}, {17, Warn}, {21, Error}, {25, Fatal}},
	Severity: {
		{1, None}, {3, Fatal}, {4, Error}, {5, Warn}, {7, Info}, {9, Debug}, {13, Info}, {17, Warn}, {21, Error}, {25, Fatal},
		{100, None}, {200, Debug}, {400, Info}, {500, Warn}, {600, Error}, {900, Fatal},
	},
	DotNet:      {{2, Debug}, {3, Info}, {4, Warn}, {5, Error}, {6, Fatal}},
	AppInsights: {{1, Debug}, {2, Info}, {3, Warn}, {4, Error}, {5, Fatal}},
	Nextcloud:   {{1, Debug}, {2, Info}, {3, Warn}, {4, Error}, {5, Fatal}},
	Consola:     {{1, Error}, {2, Warn}, {4, Info}, {top, Debug}},
	Windows:     {{1, Info}, {2, Fatal}, {3, Error}, {4, Warn}, {5, Info}, {6, Debug}},
	Android:     {{4, Debug}, {5, Info}, {6, Warn}, {7, Error}, {8, Fatal}},
	Coralogix:   {{3, Debug}, {4, Info}, {5, Warn}, {6, Error}, {7, Fatal}},
}

// Number returns the level of n on the scale.
func (s Scale) Number(n int) Level {
	for _, step := range scales[s] {
		if n < step.below {
			return step.level
		}
	}
	return None
}

// Value returns the level that a field's value stands for.
func (s Scale) Value(text []byte) Level {
	if len(text) == 0 {
		return None
	}
	if n, ok := integer(text); ok {
		if level := s.Number(n); level != None || s == Words || n < leastOfTens {
			return level
		}
		return Usual.Number(n) // the key that chose the scale was one of the program's own
	}
	if level := decorated(text); level != None || s == Words {
		return level
	}
	return loosely(text)
}

// leastOfTens is the least number of the scales that count in tens or more.
const leastOfTens = 10

// decorated returns the level of a word with marks around it.
func decorated(text []byte) Level {
	// Sublevels and colours decorate the word: ERROR+2, WARN3, D1, \x1b[31merror\x1b[39m.
	start := 0
	if text[0] == 0x1b {
		for start < len(text) && text[start] != 'm' {
			start++
		}
		start = min(start+1, len(text))
	}
	for start < len(text) && (text[start] == ' ' || text[start] == '[') {
		start++
	}
	end := start
	for end < len(text) && text[end]|0x20-'a' < 26 {
		end++
	}
	if end < len(text) && text[end] == '_' {
		return None
	}
	if end == 1 && len(text) <= 2 {
		return Letter(text[0])
	}
	return Word(text[start:end])
}

func integer(text []byte) (n int, ok bool) {
	const maxDigits = 6
	text = bytes.TrimSuffix(text, []byte(".0")) // as a tool that knows only floats writes it
	sign := 1
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) == 0 || len(text) > maxDigits {
		return 0, false
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return sign * n, true
}

// A Memo remembers short values' levels, so that the usual ones are read without a branch on their text.
type Memo struct {
	keys   [256]uint64
	levels [256]Level
}

// Value is Scale.Value.
func (m *Memo) Value(s Scale, text []byte) Level {
	if uint(len(text)-1) >= 7 || cap(text) < 8 {
		return s.Value(text)
	}
	key := binary.LittleEndian.Uint64(text[:8])<<(uint(64-8*len(text))&63) | uint64(s)<<3 | uint64(len(text))
	i := uint8(key * 0x9e3779b97f4a7c15 >> 56)
	if m.keys[i] != key {
		m.keys[i], m.levels[i] = key, s.Value(text)
	}
	return m.levels[i]
}
