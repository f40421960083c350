package peer

import (
	"bytes"
	"strconv"
)

// splitPort splits host:port. The port is nil if word has none.
func splitPort(word []byte) (host, port []byte) {
	colon := bytes.LastIndexByte(word, ':')
	if colon < 1 || !isPort(word[colon+1:]) {
		return word, nil
	}
	return word[:colon], word[colon+1:]
}

// LacksPort reports whether value is a host with no port.
func LacksPort(value []byte) bool { return isIP(value) || isName(value) }

func isPort(word []byte) bool {
	switch string(word) {
	case "21", "22", "25", "53", "80", "81": // any other small number is a count or a code
		return true
	}
	return len(word) >= len("443") && len(word) <= len("65535") && word[0] != '0' && len(bytes.Trim(word, "0123456789")) == 0
}

// isEphemeral reports whether an address has a port of the kind that a kernel gives to outgoing connections.
func isEphemeral(address []byte) bool {
	const first = 32768
	_, port := splitPort(address)
	n, err := strconv.Atoi(string(port))
	return err == nil && n >= first
}

func isIP(host []byte) bool {
	if bytes.IndexByte(host, ':') >= 0 {
		const groups = 8
		inside := bytes.Trim(host, "[]")
		return (bytes.Contains(inside, []byte("::")) || bytes.Count(inside, []byte(":")) == groups-1) && len(bytes.Trim(inside, "0123456789abcdef:.")) == 0
	}
	return bytes.Count(host, []byte(".")) == 3 && len(bytes.Trim(host, "0123456789.")) == 0
}

// isName reports whether word could be a host's name, and not a source file's or a class's.
func isName(word []byte) bool {
	if len(word) < len("db") || word[0]-'a' >= 26 {
		return false
	}
	for _, c := range word {
		if c-'a' >= 26 && c-'0' >= 10 && c != '-' && c != '_' && c != '.' {
			return false
		}
	}
	dot := bytes.LastIndexByte(word, '.')
	switch string(word[dot+1:]) {
	case "go", "py", "js", "mjs", "cjs", "ts", "rb", "rs", "java", "kt", "scala", "php", "cs", "c", "cc", "cpp", "h", "ex", "exs", "erl", "lua", "conf", "cfg", "yaml", "yml":
		return dot < 0
	}
	return true
}

// isFiller reports whether a word that stands where a bare name might is part of the sentence.
func isFiller(word []byte) bool {
	switch string(word) {
	case "the", "an", "at", "on", "is", "was", "not", "for", "or", "to", "in", "port", "socket", "host", "hostname", "name", "address", "failed", "all", "any", "this":
		return true
	}
	return false
}

func isURL(word []byte) bool {
	scheme, rest, found := bytes.Cut(word, []byte("://"))
	return found && len(scheme) > 0 && len(rest) > 0 && !bytes.HasSuffix(scheme, []byte("file")) && string(scheme) != "webpack"
}

func isSocket(word []byte) bool {
	return bytes.HasPrefix(word, []byte("unix:/")) ||
		len(word) > 0 && word[0] == '/' && (bytes.HasSuffix(word, []byte(".sock")) || bytes.HasSuffix(word, []byte(".socket")) || bytes.Contains(word, []byte("/.s.PGSQL.")))
}
