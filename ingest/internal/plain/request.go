package plain

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// A Request is an HTTP request and the status that answered it.
type Request struct{ Method, Target, Status []byte }

// IsMethod reports whether word is an HTTP method, in capitals.
func IsMethod(word []byte) bool {
	switch string(word) {
	case "GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "CONNECT", "TRACE", "PROPFIND":
		return true
	}
	return false
}

// IsStatus reports whether word is an HTTP status.
func IsStatus(word []byte) bool {
	return len(word) == 3 && word[0]-'1' < 5 && isDigit(word[1]) && isDigit(word[2])
}

// IsKnownStatus reports whether word is a status that servers really send, and so unlikely to be an exit code or a count.
func IsKnownStatus(word []byte) bool {
	if !IsStatus(word) {
		return false
	}
	switch n := int(word[1]-'0')*10 + int(word[2]-'0'); word[0] {
	case '1':
		return n == 1
	case '2', '3':
		return n <= 8
	case '4':
		return n <= 31 || n == 44 || n == 51 || n == 99
	default:
		return n <= 11 || 20 <= n && n <= 30 || n == 99
	}
}

// PathOf returns the path of a URL or a request's target, or nothing if it is neither.
func PathOf(target []byte) []byte {
	if len(target) > 0 && target[0] != '/' {
		_, rest, found := bytes.Cut(target, []byte("://"))
		if !found {
			return nil
		}
		slash := bytes.IndexAny(rest, "/?")
		if slash < 0 || rest[slash] == '?' {
			return target[len(target)-len(rest)-1:][:1]
		}
		target = rest[slash:]
	}
	target, _, _ = bytes.Cut(target, []byte("?"))
	return target
}

// RequestLine splits "GET /path HTTP/1.1". The method is empty if text is not such a line.
func RequestLine(text []byte) Request {
	method, rest := word(text)
	target, _ := word(rest)
	if !IsMethod(method) || len(PathOf(target)) == 0 {
		return Request{}
	}
	return Request{Method: method, Target: target}
}

// Access finds the request in an access log's line: common, combined and their
// relatives, where the status follows it, and those of HAProxy, AWS's load
// balancers and Gin, where it comes before.
func Access(text []byte) (r Request, ok bool) {
	before, rest, quotes := bytes.Cut(text, []byte(`"`))
	if !quotes {
		if r, ok = squid(text); ok {
			return r, true
		}
		return extended(text)
	}
	quoted, after, closed := bytes.Cut(rest, []byte(`"`))
	if !closed || len(after) > 0 && after[0] != ' ' {
		return r, false
	}
	if r = RequestLine(quoted); r.Method == nil {
		lead := bytes.TrimRight(before, " ")
		bar := bytes.LastIndex(lead, []byte("| "))
		if bar < 0 || !IsMethod(lead[bar+2:]) || !hasPrefix(quoted, "/") {
			return r, false
		}
		r = Request{Method: lead[bar+2:], Target: quoted}
	} else if r.Status = firstToken(after); IsStatus(r.Status) {
		return r, true
	} else if !bytes.Contains(quoted, []byte(" HTTP/")) {
		return r, false
	}
	for field := range bytes.FieldsSeq(before) {
		if IsStatus(field) {
			r.Status = field
			return r, true
		}
	}
	return r, false
}

// squid reads Squid's native fields after the time: milliseconds, the client, RESULT/status, bytes, the method and the URL.
func squid(text []byte) (r Request, ok bool) {
	if len(text) == 0 || !isDigit(text[0]) {
		return r, false
	}
	var f [6][]byte
	for i := range f {
		f[i], text = word(text)
	}
	if _, status, _ := bytes.Cut(f[2], []byte("/")); IsMethod(f[4]) && len(f[5]) > 0 && (IsStatus(status) || string(status) == "000") {
		if r = (Request{Method: f[4], Target: f[5]}); IsStatus(status) { // 000: the client left before an answer
			r.Status = status
		}
		return r, true
	}
	return r, false
}

// extended reads IIS's default W3C fields after the time: the server, the
// method and the path first, and the status and three more numbers last.
func extended(text []byte) (r Request, ok bool) {
	const fewestFields, afterStatus = 11, 3
	_, rest := word(text)
	if r = RequestLine(rest); r.Method == nil || bytes.Count(text, []byte(" ")) < fewestFields-1 {
		return r, false
	}
	for range afterStatus {
		rest = bytes.TrimSuffix(bytes.TrimRight(rest, "0123456789"), []byte(" "))
	}
	r.Status = rest[bytes.LastIndexByte(rest, ' ')+1:]
	return r, IsStatus(r.Status)
}

// AccessTime finds the time among the first fields of an access log's line.
func AccessTime(text []byte, times *stamp.Parser) int64 {
	for n := 0; n < maxHeaderTokens && len(text) > 0 && text[0] != '"'; n++ {
		if t, n, _ := times.Prefix(bytes.TrimPrefix(text, []byte("["))); n > 0 {
			return t
		}
		_, text = word(text)
	}
	return stamp.None
}
