// Package words writes numbers for people, and fits text into columns.
package words

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Count writes n, which is not negative, with commas between thousands.
func Count[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Of writes a count and its noun: "1 class", "2,000 records".
func Of[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Rate writes x with as many decimals as its size calls for. Only zero is written as zero.
func Rate(x float64) string {
	switch {
	case x == 0:
		return "0"
	case x < 0.001:
		return "<0.001"
	case x < 0.0095:
		return strconv.FormatFloat(x, 'f', 3, 64)
	case x < 0.995:
		return strconv.FormatFloat(x, 'f', 2, 64)
	case x < 999.95:
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return Count(int64(math.Round(x)))
}

// Percent writes a share. Only none is 0%, and only all is 100%.
func Percent(share float64) string {
	switch p := 100 * share; {
	case p > 0 && p < 0.1:
		return "under 0.1%"
	case p > 0 && p < 1:
		return strconv.FormatFloat(p, 'f', 1, 64) + "%"
	case p > 99 && p < 100:
		return "99%"
	default:
		return strconv.FormatFloat(p, 'f', 0, 64) + "%"
	}
}

// Millis writes a duration given in milliseconds.
func Millis(ms float64) string {
	switch {
	case ms < 9.95:
		return Rate(ms) + "ms"
	case ms < 999.5:
		return strconv.FormatFloat(ms, 'f', 0, 64) + "ms"
	}
	return Rate(ms/1000) + "s"
}

// Span writes seconds in their two largest units: "45s", "5h48m", "7d".
func Span(seconds int64) string {
	sizes := [...]int64{24 * 3600, 3600, 60, 1}
	const units = "dhms"
	for i, size := range sizes[:len(sizes)-1] {
		if seconds < size {
			continue
		}
		s := Count(seconds/size) + units[i:i+1]
		if rest := seconds % size / sizes[i+1]; rest > 0 {
			s += Count(rest) + units[i+1:i+2]
		}
		return s
	}
	return Count(seconds) + "s"
}
