package plain

import (
	"bytes"
	"strings"

	"github.com/logtriage/logtriage/ingest/internal/role"
)

// maxSearchBytes is as far into a message as a request or a duration is sought.
const maxSearchBytes = 512

// maxWordsToStatus is as many words as servers put between a request and its status.
const maxWordsToStatus = 9

// Mentioned finds a request in a message that is more than an access log's line,
// with its status if that is near, or a status alone as Rails and Phoenix write
// it. Own says that the message is the program's record of having answered.
func Mentioned(message []byte) (r Request, own bool) {
	if first, rest := word(message); string(first) == "Completed" || string(first) == "Sent" {
		if status, rest := word(rest); IsKnownStatus(status) && (hasPrefix(rest, "in ") || len(rest) > 0 && rest[0]-'A' < 26 && first[0] == 'C') {
			return Request{Status: status}, true
		}
	}
	start, target := findRequest(message[:min(len(message), maxSearchBytes)])
	if target == 0 {
		return r, false
	}
	r.Method = bytes.TrimRight(message[start:target], ` "|`)
	end := target
	for end < len(message) && message[end] != ' ' && message[end] != '"' {
		end++
	}
	if r.Target = bytes.TrimRight(message[target:end], ",:;)]"); len(PathOf(r.Target)) == 0 {
		return Request{}, false
	}
	if r.Status = statusAfter(message[end:]); r.Status != nil {
		return r, message[target] == '/' && (start == 0 || message[start-1] == '"')
	}
	// Tornado and Fiber put the status first.
	if status := firstToken(message); start > 0 && IsKnownStatus(status) {
		r.Status = status
		return r, true
	}
	return r, false
}

// findRequest returns where the first method that has a path or a URL after it starts, and where that does.
func findRequest(text []byte) (method, target int) {
	for at := 0; ; at++ {
		slash := bytes.IndexByte(text[at:], '/')
		if slash < 0 {
			return 0, 0
		}
		if at += slash; at == 0 || text[at-1] != ' ' && text[at-1] != '"' && text[at-1] != ':' {
			continue
		}
		for target = at; target > 0 && at-target < len("https:") && (text[target-1]-'a' < 26 || text[target-1] == ':'); {
			target--
		}
		end := target
		for end > 0 && (text[end-1] == ' ' || text[end-1] == '"' || text[end-1] == '|') {
			end--
		}
		for method = end; method > 0 && text[method-1]-'A' < 26; {
			method--
		}
		if end < target && IsMethod(text[method:end]) {
			return method, target
		}
	}
}

// statusAfter returns the status among the words that follow a request's target.
func statusAfter(text []byte) []byte {
	var previous []byte
	for n := 0; n < maxWordsToStatus && len(text) > 0; {
		var w []byte
		if w, text = word(text); len(w) == 0 {
			continue
		}
		n++
		w = bytes.Trim(w, `"()[],:|`)
		if name, value, found := bytes.Cut(w, []byte("=")); found {
			previous, w = name, value
		}
		if len(w) == 0 {
			continue
		}
		if next, _ := word(text); IsStatus(w) && leadsToStatus(previous) && !countsOrTimes(next) {
			return w
		}
		previous = w
	}
	return nil
}

func leadsToStatus(previous []byte) bool {
	switch string(previous) {
	case "", "-", "->", "=>", "status", "Status", "status_code", "code", "responded", "returned", "sent", "with":
		return true
	}
	_, n := role.WithUnit(previous)
	return n > 0 || hasPrefix(previous, "HTTP/")
}

func countsOrTimes(unit []byte) bool {
	switch string(unit) {
	case "ms", "msecs", "bytes", "items", "rows", "results":
		return true
	}
	return false
}

// Duration returns the milliseconds that a message says something took, or -1. In a
// message about a request any time with a unit will do; elsewhere the words before it must say so.
func Duration(message []byte, ofRequest bool) float64 {
	text := message[:min(len(message), maxSearchBytes)]
	// Every unit that is sought has an s, which is quicker to find than a digit.
	for at := 0; ; at++ {
		next := bytes.IndexByte(text[at:], 's')
		if next < 0 {
			break
		}
		at += next
		if start := numberBefore(text, at); start > 0 {
			if ms := durationAt(message, start, ofRequest); ms >= 0 {
				return ms
			}
		}
	}
	if ofRequest {
		_, rest, _ := bytes.Cut(message, []byte(" time: ")) // eventlet's seconds
		if seconds, _ := word(rest); isFraction(seconds) {
			return role.Milliseconds(seconds, role.Seconds)
		}
	}
	ms, _, _ := haproxy(text)
	return ms
}

// numberBefore returns where the number starts whose unit has an s at text[at], or 0.
func numberBefore(text []byte, at int) int {
	i := at
	for i > 0 && at-i < len("minute") && (text[i-1]-'a' < 26 || text[i-1] >= 0x80) {
		i--
	}
	if i > 0 && text[i-1] == ' ' {
		i--
	}
	if i == 0 || !isDigit(text[i-1]) {
		return 0
	}
	for i > 0 && (isDigit(text[i-1]) || text[i-1] == '.' || text[i-1] == 'm' || text[i-1] == 'h') { // as in 1h2m3s
		i--
	}
	if i == 0 || strings.IndexByte(" =:([\"\t", text[i-1]) < 0 {
		return 0
	}
	return i
}

// durationAt reads the number and unit at text[i] as a duration, or returns -1.
func durationAt(text []byte, i int, ofRequest bool) float64 {
	ms, size := role.WithUnit(text[i:])
	if size == 0 {
		return -1
	}
	before, cue := lastWord(text[:i])
	var lower [len("execution_time")]byte
	if len(cue) > len(lower) {
		return -1
	}
	for i, c := range cue {
		if lower[i] = c; isLetter(c) {
			lower[i] |= 0x20
		}
	}
	switch string(lower[:len(cue)]) {
	case "took", "duration", "elapsed", "latency", "taken", "cost", "spent", "dur", "rt", "elapsed_time", "response_time", "execution_time":
		return ms
	case "in", "time":
		if !speaksOfLater(before) && !isWindow(before, text[i:i+size]) {
			return ms
		}
	case "timeout", "of", "every", "for", "limit":
	default:
		if ofRequest {
			return ms
		}
	}
	return -1
}

// lastWord splits off the word that text ends in, but for any spaces and signs after it.
func lastWord(text []byte) (before, last []byte) {
	end := len(text)
	for end > 0 && !isLetter(text[end-1]) && !isDigit(text[end-1]) {
		end--
	}
	start := end
	for start > 0 && (isLetter(text[start-1]) || isDigit(text[start-1]) || text[start-1] == '_') {
		start--
	}
	return text[:start], text[start:end]
}

// isWindow reports whether a time is a round span that something was counted over, as in "5 changes in 30 seconds".
func isWindow(before, span []byte) bool {
	_, counted := lastWord(before)
	_, unit := lastWord(span)
	return (string(unit) == "seconds" || string(unit) == "minutes") && bytes.IndexByte(span, '.') < 0 && bytes.HasSuffix(counted, []byte("s"))
}

// laterWords start the words that make "in 5s" a wait and not a duration.
var laterWords = [...]string{
	"retry", "again", "next", "will", "expir", "reconnecting", "restarting", "starting", "stopping", "shutting", "exiting",
	"schedul", "reschedul", "due", "wait", "sleep", "backoff", "attempt", "not", "no",
}

// speaksOfLater reports whether the last few words of text are about what is yet to happen.
func speaksOfLater(text []byte) bool {
	const reach = 4
	for range reach {
		var w []byte
		text, w = lastWord(text)
		for _, later := range &laterWords {
			if len(w) >= len(later) && w[0]|0x20 == later[0] && hasPrefix(w[1:], later[1:]) && (len(later) > len("not") || len(w) == len(later)) {
				return true
			}
		}
	}
	return false
}
