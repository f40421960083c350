package plain

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/role"
)

// maxAccessFields is more fields than any usual access log has on one side of its request.
const maxAccessFields = 24

// field splits off a field of an access log's line: a quoted string, with its quotes, or a word.
func field(text []byte) (first, rest []byte) {
	if text = TrimIndent(text); len(text) > 0 && text[0] == '"' {
		if end := bytes.IndexByte(text[1:], '"'); end >= 0 {
			return text[:end+2], text[end+2:]
		}
	}
	return word(text)
}

// aroundRequest returns what stands before and after the first quoted string of a line.
func aroundRequest(text []byte) (before, after []byte, quoted bool) {
	before, rest, quoted := bytes.Cut(text, []byte(`"`))
	_, after, _ = bytes.Cut(rest, []byte(`"`))
	return before, after, quoted
}

// AccessDuration returns the milliseconds in a line that Access accepts, or -1,
// and whether the server that writes such lines stamps them with the request's start.
func AccessDuration(text []byte) (ms float64, atStart bool) {
	if _, ok := squid(text); ok {
		return role.Milliseconds(firstToken(text), role.Millis), false
	}
	before, after, quoted := aroundRequest(text)
	if !quoted { // IIS ends with milliseconds
		return role.Milliseconds(text[bytes.LastIndexByte(text, ' ')+1:], role.Millis), false
	}
	status, rest := field(after)
	if IsStatus(status) {
		return trailingDuration(rest)
	}
	if ms, _, ok := haproxy(before); ok {
		return ms, true
	}
	return leadingDuration(before), false
}

// leadingDuration reads Gin's time with a unit, or the three times in seconds of AWS's load balancers.
func leadingDuration(text []byte) float64 {
	total := -1.0
	for n := 0; n < maxAccessFields && len(text) > 0; n++ {
		var f []byte
		f, text = field(text)
		if ms, size := role.WithUnit(f); size > 0 && size == len(f) {
			return ms
		}
		if isFraction(f) {
			total = max(total, 0) + role.Milliseconds(f, role.Seconds)
		} else if total >= 0 {
			break
		}
	}
	return total
}

// trailingDuration reads the fields after a status, the first of which is the response's size or Envoy's flags.
func trailingDuration(text []byte) (ms float64, atStart bool) {
	// Envoy writes four numbers in a row: two sizes, the duration, and the upstream's or a dash.
	const envoyRun = 3
	var last []byte
	run, integers := 0, 0
	size, text := field(text)
	for n := 0; n < maxAccessFields && len(text) > 0; n++ {
		var f []byte
		if f, text = field(text); len(f) == 0 {
			break
		}
		f = bytes.Trim(f, `"`)
		if name, value, named := bytes.Cut(f, []byte("=")); named {
			if ms := namedDuration(name, bytes.Trim(value, `"`)); ms >= 0 {
				return ms, false
			}
			continue
		}
		_, digits := role.Decimal(f)
		switch {
		case digits == 0:
			run = 0
		case isFraction(f) && hasPrefix(TrimIndent(text), "ms"): // morgan
			return role.Milliseconds(f, role.Millis), false
		case isFraction(f):
			if bytes.IndexByte(f, '.') < len(f)-len(".00") { // fewer decimals are a version or a ratio
				return role.Milliseconds(f, role.Seconds), false
			}
		case digits == len(f):
			last, run, integers = f, run+1, integers+1
			if run == envoyRun && len(size) > 0 && !isDigit(size[0]) {
				return role.Milliseconds(f, role.Millis), true
			}
		default:
			if ms, n := role.WithUnit(f); n == len(f) {
				return ms, integers == 1 // Traefik, after its count of requests
			}
			if ms := role.Milliseconds(f[digits+1:], role.Micros); ms >= 0 && f[digits] == '/' && integers == 0 { // Apache's %T/%D
				return ms, true
			}
			run = 0
		}
	}
	if integers == 1 && run == 1 { // Apache's %D
		return role.Milliseconds(last, role.Micros), true
	}
	return -1, false
}

func namedDuration(name, value []byte) float64 {
	switch string(name) {
	case "rt", "request_time", "req_time", "reqtime", "requesttime":
		return role.Milliseconds(value, role.Seconds)
	case "duration", "latency", "took", "time", "elapsed", "response_time":
		return role.Milliseconds(value, role.SecondsIfFraction)
	case "duration_ms", "latency_ms", "time_ms", "response_time_ms", "rt_ms", "ms":
		return role.Milliseconds(value, role.Millis)
	case "D", "us", "duration_us", "time_us", "rt_us":
		return role.Milliseconds(value, role.Micros)
	}
	return -1
}

func isFraction(f []byte) bool {
	_, n := role.Decimal(f)
	return n == len(f) && bytes.IndexByte(f, '.') > 0
}

// haproxy finds "backend/server 0/0/1/12/13" among the first words of text. The last of the timers is the whole time.
func haproxy(text []byte) (ms float64, server []byte, ok bool) {
	const fewestTimers, reach = 3, 6 // a TCP proxy has three
	if bytes.Count(text, []byte("/")) < fewestTimers {
		return -1, nil, false
	}
	for n := 0; n < reach && len(text) > 0; n++ {
		var w []byte
		w, text = word(text)
		if bytes.Count(server, []byte("/")) == 1 && bytes.Count(w, []byte("/")) >= fewestTimers-1 && len(bytes.Trim(w, "0123456789/+-")) == 0 {
			total := bytes.TrimPrefix(w[bytes.LastIndexByte(w, '/')+1:], []byte("+"))
			return role.Milliseconds(total, role.Millis), server, true
		}
		server = w
	}
	return -1, nil, false
}

// Upstream returns the server that a proxy's access line says the request went to, or nothing.
func Upstream(text []byte) []byte {
	if r, ok := squid(text); ok {
		return r.Target
	}
	before, after, _ := aroundRequest(text)
	if _, server, ok := haproxy(before); ok {
		backend, none := bytes.CutSuffix(server, []byte("/<NOSRV>"))
		if none {
			return backend
		}
		return server
	}
	if _, ok := Access(text); !ok {
		return nil
	}
	if status, _ := field(after); !IsStatus(status) { // AWS's load balancers: the client, then the target
		client := false
		for f := range bytes.FieldsSeq(before) {
			if isEndpoint(f) && client {
				return f
			}
			client = isEndpoint(f)
		}
		return nil
	}
	return trailingUpstream(after)
}

func trailingUpstream(text []byte) (name []byte) {
	_, text = field(text) // the status
	size, text := field(text)
	envoy := len(size) > 0 && !isDigit(size[0])
	// The referrer and the agent come first, or in Envoy the client, the agent, an id and the site.
	skip := 2
	if envoy {
		skip = 4
	}
	numbers := 0
	for n := 0; n < maxAccessFields && len(text) > 0; n++ {
		var f []byte
		if f, text = field(text); len(f) == 0 {
			break
		}
		key, value, named := bytes.Cut(f, []byte("="))
		switch bare := bytes.Trim(f, `",`); {
		case f[0] == '"' && envoy && numbers == 0:
		case f[0] == '"' && skip > 0:
			skip--
		case named && f[0] != '"':
			switch value = bytes.Trim(value, `",`); string(key) {
			case "upstream", "upstream_addr", "upstream_host", "backend", "ua", "up", "upstreamaddr":
				if isEndpoint(value) || len(key) > len("ua") && len(value) > len("-") {
					return value
				}
			}
		case isEndpoint(bare) || hasPrefix(bare, "http://") || hasPrefix(bare, "https://") || hasPrefix(bare, "unix:"):
			return bare
		case hasPrefix(f, "outbound|"): // Istio's cluster, when it had no host to try
			return f[bytes.LastIndexByte(f, '|')+1:]
		case f[0] == '[' && len(f) > len("[-]") && name == nil && numbers > 1: // ingress-nginx's backend
			name = bytes.Trim(f, "[]")
		case isDigit(f[0]):
			numbers++
		}
	}
	return name
}

// isEndpoint reports whether f is a host and a port.
func isEndpoint(f []byte) bool {
	colon := bytes.LastIndexByte(f, ':')
	if colon < 1 || colon == len(f)-1 || len(bytes.Trim(f[colon+1:], "0123456789")) > 0 {
		return false
	}
	return f[0] == '[' && f[colon-1] == ']' || nameEnd(f) == colon && bytes.IndexByte(f, '/') < 0
}
