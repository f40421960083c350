package plain

import (
	"bytes"
	"strings"

	"github.com/logtriage/logtriage/ingest/internal/grade"
)

// A phrase tells of trouble in a line that has no level.
type phrase struct {
	words   string // in small letters
	level   grade.Level
	opening bool // only at the start of a clause
}

// phrases are listed by their first two letters.
var phrases = func() (table [26 * 26][]phrase) {
	add := func(level grade.Level, opening bool, list string) {
		for words := range strings.SplitSeq(list, "|") {
			i := pairIndex(words[0], words[1])
			table[i] = append(table[i], phrase{words, level, opening})
		}
	}
	// Failed logins come all day to any public host.
	add(grade.Warn, false, "failed password|failed publickey|failed keyboard-interactive|authentication failure|"+
		"possible syn flooding|table full, dropping|link is down|is down,|temperature above threshold")
	add(grade.Error, false, "out of memory|invoked oom-killer|killed by the oom killer|segfault at|segmentation fault|general protection fault|"+
		"core dumped|dumped core|code=killed|code=dumped|entered failed state|start request repeated too quickly|watchdog timeout|"+
		"i/o error|fs error|medium error|remounting filesystem read-only|read-only file system|no space left on device|disk quota exceeded|"+
		"soft lockup|hard lockup|blocked for more than|too many open files|cannot allocate memory|address already in use|"+
		"connection refused|no route to host|permission denied|has no server available|uncaught exception|unhandled exception|unhandled rejection")
	add(grade.Error, true, "cannot |can't |could not |couldn't |unable to |error |error: |errno |ora-0|ora-1|bug: |oops: |timed out |main process exited, code=exited")
	add(grade.Fatal, true, "kernel panic|fatal error|emergency: ")
	add(grade.None, false, "failed")
	return table
}()

func pairIndex(a, b byte) int { return int((a|0x20-'a')%26)*26 + int((b|0x20-'a')%26) }

// maxFailureBytes is as far into a message as its own words go. What follows is mostly data.
const maxFailureBytes = 200

// Trouble returns the level that a message's words imply, or None.
func Trouble(message []byte) grade.Level {
	if string(message) == "Killed" || string(message) == "Aborted" { // as a shell reports it
		return grade.Error
	}
	text, level := message[:min(len(message), maxFailureBytes)], grade.None
	for at := 0; at+1 < len(text); at++ {
		if !isLetter(text[at]) {
			continue
		}
		for _, p := range phrases[pairIndex(text[at], text[at+1])] {
			if !hasPrefixFold(message[at:], p.words) || p.opening && !opensClause(text[:at]) {
				continue
			}
			if p.level == grade.Warn {
				level = grade.Warn
				break
			}
			if p.level != grade.None && !isCount(text[:at], message[at+len(p.words):]) {
				return p.level
			}
			if p.level == grade.None && level == grade.None && saysItFailed(text[:at], message[at+len(p.words):]) {
				return grade.Error
			}
		}
		for at < len(text) && (isLetter(text[at]) || text[at] == '_') {
			at++
		}
	}
	return level
}

func hasPrefixFold(text []byte, lower string) bool {
	if len(text) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if c := text[i]; c != lower[i] && (!isLetter(c) || c|0x20 != lower[i]) {
			return false
		}
	}
	return true
}

func opensClause(before []byte) bool {
	n := len(before)
	return n == 0 || n > 1 && before[n-1] == ' ' && strings.IndexByte(":]).-!", before[n-2]) >= 0
}

// isCount reports whether the words between before and after name what is counted, as in "0 I/O errors" or "error count: 0".
func isCount(before, after []byte) bool {
	_, previous := lastWord(before)
	return string(previous) == "0" || string(previous) == "no" || string(previous) == "No" ||
		hasPrefix(after, "s") && !hasPrefix(after, "st") && before != nil && len(after) > 1 && !isLetter(after[1]) ||
		hasPrefix(after, "count") || hasPrefix(after, "rate") || hasPrefix(after, "log")
}

// saysItFailed tells the verb in "backup failed: no disk" from "0 failed", "failed=0" and "retrying failed jobs".
func saysItFailed(before, after []byte) bool {
	earlier, subject := lastWord(before)
	_, count := lastWord(earlier)
	if n := len(before); n > 0 && strings.IndexByte(`/.-'"`, before[n-1]) >= 0 {
		return false
	}
	if len(subject) > 0 && len(bytes.Trim(subject, "0123456789")) == 0 && !namesOne(earlier, count) && bytes.HasSuffix(before, []byte{subject[len(subject)-1], ' '}) {
		return false
	}
	for _, w := range [...][]byte{subject, count} {
		switch string(w) {
		case "no", "No", "none", "None", "nothing", "zero", "not", "if":
			return false
		}
	}
	if string(count) == "0" {
		return false
	}
	if len(after) == 0 {
		return true
	}
	next, _ := word(TrimIndent(after[1:]))
	switch after[0] {
	case ':':
		return len(bytes.Trim(next, "0123456789,;")) > 0 || len(next) == 0
	case '.', ',', '!', ';', ']':
		return true
	case ' ':
		switch string(next) {
		case "to", "with", "for", "on", "in", "at", "after", "because", "due", "while", "during", "from", "-":
			return true
		}
		return hasPrefix(next, "(") || len(before) == 0 && bytes.HasSuffix(next, []byte("ing"))
	}
	return false
}

// namesOne reports whether the number after noun names one thing, as in "job 7 failed", and does not count several.
func namesOne(upToNumber, noun []byte) bool {
	n := len(upToNumber)
	return len(noun) > 2 && n > 1 && isLetter(upToNumber[n-2]) && noun[len(noun)-1] != 's' && !bytes.HasSuffix(noun, []byte("ed")) && string(noun) != "and" && string(noun) != "with"
}
