package ingest

import (
	"fmt"
	"strings"
)

// A Level is how grave a record says it is. Every logger's scale maps onto these five.
type Level uint8

// The levels, least grave first.
const (
	Debug Level = iota
	Info
	Warn
	Error
	Fatal
)

var levelNames = [...]string{"debug", "info", "warn", "error", "fatal"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel returns the level that String names, in any case.
func ParseLevel(name string) (Level, error) {
	for l, known := range levelNames {
		if strings.EqualFold(name, known) {
			return Level(l), nil
		}
	}
	return 0, fmt.Errorf("unknown level %q: use %s", name, strings.Join(levelNames[:], ", "))
}
