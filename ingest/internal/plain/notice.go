package plain

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// banners start the lines that viewers and exports add to a log.
var banners = [...]string{
	"-- Logs begin at ", "-- Journal begins at ", "-- No entries --", "-- Boot ", "-- Reboot --", "-- cursor: ", // journalctl
	"Hint: You are currently not seeing messages",
	"Common labels: ", "Line limit: ", "Total bytes processed: ", // Grafana
	"```", "Attaching to ", "Defaulted container ", "--------- beginning of ", "=~=~=~=~", "Script started on ", "Script done on ",
	"#Software: ", "#Version: ", "#Date: ", "#Fields: ", "#Remark: ", ":: Spring Boot ::",
}

// IsBanner reports whether a line with no header is decoration, or a tool's heading, and so no record.
func IsBanner(line []byte) bool {
	line = bytes.TrimSpace(line)
	if len(line) < len("---") {
		return string(line) == "--" // between grep's groups
	}
	if slices.ContainsFunc(banners[:], func(b string) bool { return line[0] == b[0] && hasPrefix(line, b) }) {
		return true
	}
	if hasPrefix(line, "==> ") && bytes.HasSuffix(line, []byte(" <==")) { // tail and head
		return true
	}
	if (hasPrefix(line, "+ ") || hasPrefix(line, "- ")) && bytes.Contains(line, []byte(" › ")) { // stern
		return true
	}
	return isDrawing(line) || isHeadingRow(line)
}

// isHeadingRow reports whether line names three or more padded columns in capitals, as kubectl and gcloud do.
func isHeadingRow(line []byte) bool {
	gaps := 0
	for i, c := range line {
		switch {
		case c-'A' < 26 && i > 1 && line[i-1] == ' ' && line[i-2] == ' ':
			gaps++
		case c-'A' >= 26 && c != ' ' && c != '_':
			return false
		}
	}
	return gaps >= 2
}

// isDrawing reports whether line has only signs: a rule, or a row of a logo.
func isDrawing(line []byte) bool {
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		if isLetter(line[0]) || isDigit(line[0]) || r >= utf8.RuneSelf && (r < '─' || r > '▟') {
			return false
		}
		line = line[size:]
	}
	return true
}

// OddRequest returns the status in an access log's line whose request is none: empty, a dash, or bytes of another protocol.
func OddRequest(text []byte) (status []byte) {
	if before, found := bytes.CutSuffix(text, []byte(` "<BADREQ>"`)); found { // HAProxy
		for f := range bytes.FieldsSeq(before) {
			if IsStatus(f) {
				return f
			}
		}
	}
	open := bytes.IndexByte(text, '"')
	if open < 0 || open > 0 && !bytes.HasSuffix(text[:open], []byte("] ")) {
		return nil
	}
	_, after, closed := bytes.Cut(text[open+1:], []byte(`" `))
	status, after = word(after)
	if size, _ := word(after); !closed || !IsKnownStatus(status) || len(size) == 0 || len(bytes.Trim(size, "0123456789-")) > 0 {
		return nil
	}
	return status
}

// TrimContext takes off what nginx and Apache add to an error only if the client sent it.
func TrimContext(message []byte) []byte {
	if !bytes.HasSuffix(message, []byte(`"`)) {
		message, _, _ = bytes.Cut(message, []byte(", referer: http"))
	} else if bytes.Contains(message, []byte(", client: ")) {
		message, _, _ = bytes.Cut(message, []byte(`, referrer: "`))
		message, _, _ = bytes.Cut(message, []byte(`, host: "`))
	}
	return message
}

// syslogEscapes are the control characters that rsyslog writes in octal.
var syslogEscapes = map[string]byte{"#011": '\t', "#012": '\n', "#015": '\r', "#033": 0x1b}

// HasEscapes reports whether text holds one of rsyslog's escapes.
func HasEscapes(text []byte) bool {
	return bytes.IndexByte(text, '#') >= 0 && (bytes.Contains(text, []byte("#01")) || bytes.Contains(text, []byte("#033[")))
}

// Unescape appends text to out with rsyslog's escapes undone.
func Unescape(out, text []byte) []byte {
	const size = len("#012")
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '#' && i+size <= len(text) {
			// In "order #0123" the digits are a number.
			number := i > 0 && text[i-1] == ' ' && i+size < len(text) && isDigit(text[i+size])
			if control, ok := syslogEscapes[string(text[i:i+size])]; ok && !number {
				c, i = control, i+size-1
			}
		}
		out = append(out, c)
	}
	return bytes.TrimRight(out, "\r\n")
}

// repeated returns the line inside rsyslog's "message repeated 7 times: [ line]", or else text.
func repeated(text []byte) []byte {
	if hasPrefix(text, "message repeated ") {
		if _, line, found := bytes.Cut(text, []byte(" times: [")); found {
			return bytes.TrimPrefix(bytes.TrimSuffix(line, []byte("]")), []byte(" "))
		}
	}
	return text
}
