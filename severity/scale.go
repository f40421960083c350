package severity

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a signature matters. Greater is more severe.
type Severity uint8

// The severities, in order.
const (
	Info Severity = iota
	Low
	Medium
	High
	Critical
)

var severityNames = [...]string{"info", "low", "medium", "high", "critical"}

func (s Severity) String() string { return severityNames[min(s, Critical)] }

// ParseSeverity returns the severity of that name, in any case.
func ParseSeverity(name string) (Severity, error) {
	i := slices.Index(severityNames[:], strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return Info, fmt.Errorf("unknown severity %q: use critical, high, medium, low or info", name)
	}
	return Severity(i), nil
}

// Trend is the shape of a count over the window.
type Trend string

// The trends.
const (
	Steady   Trend = "steady"
	Rising   Trend = "rising"
	Falling  Trend = "falling"
	New      Trend = "new"
	Burst    Trend = "burst"
	Periodic Trend = "periodic"
	Stopped  Trend = "stopped"
)

// Confidence says how well the log supports a cause.
type Confidence string

// The confidences.
const (
	LowConfidence    Confidence = "low"
	MediumConfidence Confidence = "medium"
	HighConfidence   Confidence = "high"
)
