// Package words spells the numbers and names that reasons quote.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
)

// mostBytes is enough of a name or value to recognise it, and too little to carry a message.
const mostBytes = 48

// Count spells a number of records: 1,234.
func Count(n float64) string { return humanize.Comma(int64(math.Round(n))) }

// Number spells x to two significant digits, or as a whole number if it has more.
func Number(x float64) string {
	if x >= 9.95 || x <= 0 {
		return Count(x)
	}
	s := strconv.FormatFloat(x, 'f', 1-int(math.Floor(math.Log10(x))), 64)
	return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
}

// Percent spells a share, and never rounds a part up to the whole.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "under 0.1%"
	case share < 1:
		share = min(share, 0.99)
	}
	return Number(math.Round(1000*share)/10) + "%"
}

// Rate spells a rate per second by the minute, or by the hour if it is slow.
func Rate(perSecond float64) string {
	if perSecond*60 < 0.1 {
		return Number(perSecond*3600) + "/h"
	}
	return Number(perSecond*60) + "/min"
}

// Seconds spells a length of time: 90s, 20m, 5h48m, 3d4h.
func Seconds(s int64) string {
	minutes := (s + 30) / 60
	hours := (minutes + 30) / 60
	switch {
	case s < 120:
		return fmt.Sprintf("%ds", s)
	case minutes <= 60:
		return fmt.Sprintf("%dm", minutes)
	case hours < 48:
		return strings.Replace(fmt.Sprintf("%dh%dm", minutes/60, minutes%60), "h0m", "h", 1)
	}
	return strings.Replace(fmt.Sprintf("%dd%dh", hours/24, hours%24), "d0h", "d", 1)
}

// Millis spells a duration given in milliseconds.
func Millis(ms float64) string {
	if ms < 1000 {
		return Number(ms) + "ms"
	}
	return Number(ms/1000) + "s"
}

// Text returns log text, clipped and printable.
func Text(s string) string { return redact.Clip(redact.Printable(s), mostBytes) }

// Service names a service.
func Service(name string) string {
	if name == "" {
		return "the unnamed service"
	}
	return Text(name)
}

// Signature names a signature by its class or, if it has none, by its quoted template.
func Signature(s *aggregate.Signature) string {
	if s.Class != "" {
		return Text(s.Class)
	}
	return `"` + strings.ReplaceAll(Text(s.Template), `"`, "'") + `"`
}

// Stream names a signature in a service.
func Stream(s *aggregate.Stream) string {
	if s.Service == "" {
		return Signature(s.Signature)
	}
	return Signature(s.Signature) + " in " + Service(s.Service)
}

// Value returns a field's value whole, so that a filter can match it, and printable.
func Value(s string) string { return redact.Printable(s) }
