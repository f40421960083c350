package role

import (
	"bytes"
	"math"
	"strconv"
)

// A bare duration this large is taken for nanoseconds, which Go's loggers write: in milliseconds it would be 17 minutes.
const minNanosecondDuration = 1e6

// maxExactDigits is as many digits as a float64 holds exactly.
const maxExactDigits = 15

// Whole reads the commonest duration, a small whole number. It returns -1 for anything else.
func Whole(value []byte) int {
	if uint(len(value)-1) >= uint(len("100000")) {
		return -1
	}
	n := 0
	for _, c := range value {
		if c -= '0'; c > 9 {
			return -1
		}
		n = n*10 + int(c)
	}
	return n
}

// Milliseconds reads a duration. It returns -1 if value is not one.
func Milliseconds(value []byte, form Form) float64 {
	n, end := Decimal(value)
	if end == 0 {
		return -1
	}
	if end < len(value) {
		if ms, end := WithUnit(value); end == len(value) {
			return ms
		}
		var err error
		if n, err = strconv.ParseFloat(string(value), 64); err != nil || n > math.MaxInt64 { // as in 1e-05
			return -1
		}
	}
	switch {
	case form == Millis:
		return n
	case form == Seconds, form == SecondsIfFraction && bytes.ContainsAny(value, ".e"):
		return math.Round(n*1e9) / 1e6 // so that 0.014 is 14, and not a hair more
	case form == Micros:
		return n / 1e3
	case form == Nanoseconds, n >= minNanosecondDuration:
		return n / 1e6
	}
	return n
}

// Decimal reads the digits and the fraction that text starts with, and returns where they end.
func Decimal(text []byte) (n float64, end int) {
	var digits int64
	for ; end < len(text) && text[end]-'0' < 10; end++ {
		digits = digits*10 + int64(text[end]-'0')
	}
	if end > maxExactDigits {
		return 0, 0
	}
	if end == 0 || end+1 >= len(text) || text[end] != '.' || text[end+1]-'0' >= 10 {
		return float64(digits), end
	}
	scale := 1.0
	for end++; end < len(text) && text[end]-'0' < 10; end++ {
		if end <= maxExactDigits {
			digits, scale = digits*10+int64(text[end]-'0'), scale*10
		}
	}
	return float64(digits) / scale, end
}

// WithUnit reads the duration that text starts with, as in 12ms, 1.5 seconds or 1m30s, and returns where it ends, or 0.
func WithUnit(text []byte) (ms float64, end int) {
	for {
		n, size := Decimal(text[end:])
		if size == 0 {
			return ms, end
		}
		start := end + size
		if start < len(text) && text[start] == ' ' {
			start++
		}
		stop := start
		for stop < len(text) && (text[stop]|0x20-'a' < 26 || text[stop] >= 0x80) {
			stop++
		}
		nanoseconds := unit(text[start:stop])
		if nanoseconds == 0 {
			return ms, end
		}
		ms, end = ms+math.Round(n*nanoseconds)/1e6, stop
	}
}

// unit returns the nanoseconds in a unit of time, or 0.
func unit(name []byte) float64 {
	switch string(name) {
	case "ns", "nanoseconds":
		return 1
	case "us", "µs", "μs", "usec", "micros", "microseconds":
		return 1e3
	case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds":
		return 1e6
	case "s", "sec", "secs", "second", "seconds":
		return 1e9
	case "m", "min", "minute", "minutes":
		return 60e9
	case "h":
		return 3600e9
	}
	return 0
}
