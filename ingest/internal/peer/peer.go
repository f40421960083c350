// Package peer finds the other party in the text of an error: the host, address
// or socket that a program could not reach, as opposed to its client or itself.
package peer

import (
	"bytes"
	"slices"
	"strings"
)

// maxSearchBytes is room for an error and the few that it wraps.
const maxSearchBytes = 2048

// A phrase is a run of words, in lower case, that says what the next word is.
type phrase []string

// A phraseSet holds phrases by the length of their last word.
type phraseSet [32][]phrase

func phrases(list string) *phraseSet {
	var all phraseSet
	for text := range strings.SplitSeq(list, ",") {
		p := strings.Fields(text)
		last := len(p[len(p)-1])
		all[last] = append(all[last], p)
	}
	return &all
}

var (
	// naming phrases come before a peer, even if it is a bare name.
	naming = phrases(`tcp lookup, udp lookup, enotfound, eai_again, unknownhostexception, resolve host, resolve hostname, failed to resolve,
		host name, unknown host, server at, server on, getaddrinfo for, nameresolutionerror for, host not found in upstream,
		dns resolution failed for, connection to the host, connection to backend`)
	// leading phrases come before a peer, if that has a port.
	leading = phrases(`to, tcp, tcp4, tcp6, udp, at, on, addr, address, connection, connect, dial, dialing, server, host, upstream, backend,
		reach, peer, target, master, broker, node, econnrefused, econnreset, etimedout, ehostunreach, enetunreach, refused,
		response from, reply from, read from, endpoint, calling`)
	// disowning phrases come before the client's address, or the program's own.
	disowning = phrases(`client, from, by, remote, remote_addr, remoteaddr, client_addr, client_ip, referer, referrer, origin, serving, listen, listening on,
		listening at, listen on, listen tcp, listen tcp4, listen tcp6, bind, bind to, binding to, in use, l, local, laddr, request`)
)

// failures are the stems of words that tell of trouble in reaching another party.
var failures = bytes.Split([]byte(`conn,dial,refused,timeout,timed,reset,reach,unavailable,upstream,resolv,lookup,eof,broken pipe,`+
	`enotfound,eai_again,host,socket,proxy,backend,deadline,request,fetch,call,tcp,hang up,url,server,i/o`), []byte(","))

// failureStarts has a bit for the third byte of each of the failures, under its first two. Only a byte's low bits count.
var failureStarts = func() (starts [32][32]uint32) {
	for _, stem := range failures {
		starts[stem[0]%32][stem[1]%32] |= 1 << (stem[2] % 32)
	}
	return starts
}()

// In returns the peer that text names, or nothing. It may append to buf to join a host to its port.
func In(text, buf []byte) []byte {
	text = text[:min(len(text), maxSearchBytes)]
	if server := proxied(text); server != nil {
		return server
	}
	// After nginx has named its client, all that follows is about the request.
	if text, _, _ = bytes.Cut(text, []byte(", client: ")); !mentionsFailure(text) {
		return nil
	}
	for s := (scanner{rest: text}); s.next(); {
		if found, done := s.peer(buf); done {
			return found
		}
	}
	return nil
}

// Failed reports whether a message tells of a failure to connect, whatever its level.
func Failed(message []byte) bool {
	for _, words := range [...]string{"onnection refused", "ECONNREFUSED", "no such host", "i/o timeout", " is DOWN", "has no server"} {
		if bytes.Contains(message, []byte(words)) {
			return true
		}
	}
	return false
}

func mentionsFailure(text []byte) bool {
	for ; len(text) > 2; text = text[1:] {
		if failureStarts[text[0]%32][text[1]%32]>>(text[2]%32)&1 == 0 {
			continue
		}
		for _, stem := range failures {
			if text[0]|0x20 == stem[0] && len(text) >= len(stem) && bytes.EqualFold(text[:len(stem)], stem) {
				return true
			}
		}
	}
	return false
}

// proxied reads the errors of nginx and HAProxy, which name their upstream in a fixed place.
func proxied(text []byte) []byte {
	if _, rest, found := bytes.Cut(text, []byte(`, upstream: "`)); found {
		url, _, _ := bytes.Cut(rest, []byte(`"`))
		return Of(url)
	}
	for _, form := range [...][2]string{{"Server ", " is DOWN"}, {"backend ", " has no server"}, {"Health check for server ", " failed"}} {
		if _, rest, found := bytes.Cut(text, []byte(form[0])); found {
			if end := bytes.IndexByte(rest, ' '); end > 0 && bytes.HasPrefix(rest[end:], []byte(form[1])) {
				return bytes.Trim(rest[:end], "'")
			}
		}
	}
	return nil
}

// Of returns the party in a value that is known to hold one: a URL's host and
// port, a socket's path, the last of a list of servers that were tried, or the value itself.
func Of(value []byte) []byte {
	value = value[bytes.LastIndexByte(value, ' ')+1:]
	if _, rest, found := bytes.Cut(value, []byte("://")); found {
		if value = rest; !bytes.HasPrefix(value, []byte("unix:")) {
			value = bytes.TrimPrefix(value, []byte("/")) // gRPC's dns:///name
			if end := bytes.IndexAny(value, "?#"); end >= 0 && bytes.IndexByte(value[end:], '@') < 0 {
				value = value[:end]
			}
			value = value[bytes.LastIndexByte(value, '@')+1:]
			if end := bytes.IndexAny(value, "/?#"); end >= 0 {
				value = value[:end]
			}
		}
	}
	if path, found := bytes.CutPrefix(value, []byte("unix:")); found {
		value, _, _ = bytes.Cut(path, []byte(":"))
	}
	if len(value) <= len("-") {
		return nil
	}
	return value
}

// IsAddress reports whether value is a URL, a host and a port, an IP address or a socket's path.
func IsAddress(value []byte) bool {
	host, port := splitPort(value)
	return isURL(value) || isSocket(value) || isIP(host) || port != nil && isName(host)
}

// A scanner goes over the words of a text, and remembers the last few.
type scanner struct {
	rest   []byte
	word   []byte
	before [5][]byte // the nearest first
}

var wordEnds = func() (ends [256]bool) {
	for c := range ends {
		ends[c] = c <= ' ' || strings.IndexByte("\"'`(){},;=\\|<", byte(c)) >= 0
	}
	return ends
}()

func endsWord(c byte) bool { return wordEnds[c] }

func (s *scanner) next() bool {
	for len(s.rest) > 0 {
		end := 0
		for end < len(s.rest) && !endsWord(s.rest[end]) {
			end++
		}
		word := trim(s.rest[:end])
		if s.rest = s.rest[min(end+1, len(s.rest)):]; len(word) > 0 {
			copy(s.before[1:], s.before[:])
			s.before[0], s.word = s.word, word
			return true
		}
	}
	return false
}

var endsSentence = [256]bool{':': true, '.': true, '!': true, '?': true, '>': true}

// trim takes a sentence's marks off a word, and any brackets that are not an IPv6 address's.
func trim(word []byte) []byte {
	for len(word) > 0 && endsSentence[word[len(word)-1]] {
		word = word[:len(word)-1]
	}
	if len(word) > 0 && word[0] == '[' && !bytes.Contains(word, []byte("]:")) {
		word = word[1:]
	}
	if open := bytes.LastIndexByte(word, '['); open > 0 && bytes.IndexByte(word[open:], ':') < 0 {
		word = word[:open]
	}
	return bytes.TrimRight(word, "]")
}

// after reports whether the word in hand follows one of the phrases. A class counts without its package.
func (s *scanner) after(set *phraseSet) bool {
	nearest := len(s.before[0]) - 1 - bytes.LastIndexByte(s.before[0], '.')
	return nearest < len(set) && slices.ContainsFunc(set[nearest], func(p phrase) bool {
		for i, want := range p {
			word := s.before[len(p)-1-i]
			if word = word[bytes.LastIndexByte(word, '.')+1:]; len(word) != len(want) || !strings.EqualFold(string(word), want) {
				return false
			}
		}
		return true
	})
}

// peer returns the peer that starts at the word in hand. If done, the search is over, even with none.
func (s *scanner) peer(buf []byte) (found []byte, done bool) {
	word := s.word
	if local, remote, both := bytes.Cut(word, []byte("->")); both && IsAddress(remote) {
		if isEphemeral(remote) && !isEphemeral(local) { // a server writing to its client
			return nil, true
		}
		return remote, true
	}
	if found = s.javaAddress(buf); found != nil {
		return found, true
	}
	word = bytes.TrimPrefix(bytes.TrimPrefix(word, []byte("ipv4:")), []byte("ipv6:")) // as gRPC writes an address
	host, port := splitPort(word)
	switch {
	case isSocket(word), isURL(word) && !s.isHelpLink():
		found = Of(word)
	case port != nil && (isIP(host) || isName(host) && (bytes.IndexByte(host, '.') > 0 || s.after(leading) || s.after(naming))):
		found = word
	case port == nil && (isIP(host) || isName(host) && !isFiller(host)):
		if isIP(host) || s.after(leading) || s.after(naming) {
			port = s.portAhead()
		}
		if port != nil {
			found = Join(buf, host, port)
		} else if s.after(naming) || isIP(host) && s.after(leading) || s.unresolved() {
			found = host
		}
	}
	if found == nil || s.disowned() {
		return nil, false
	}
	return found, true
}

// javaAddress reads the word in hand as Java's name/address:port, and prefers the name.
func (s *scanner) javaAddress(buf []byte) []byte {
	name, address, found := bytes.Cut(s.word, []byte("/"))
	if !found || len(name) > 0 && !isName(name) {
		return nil
	}
	if host, port := splitPort(address); port != nil && isIP(host) && !s.disowned() {
		if len(name) == 0 {
			return address
		}
		return Join(buf, name, port)
	}
	if len(address) == 0 && len(name) > 0 && bytes.HasPrefix(s.rest, []byte("unresolved>")) {
		return name
	}
	return nil
}

// disowned reports whether the word in hand is the client's address or the program's own.
func (s *scanner) disowned() bool {
	if string(s.before[0]) == "from" && s.after(leading) {
		return false
	}
	return s.after(disowning)
}

// Words before a URL, and parts of one, that make it a page for people to read.
var (
	helpWords = strings.Fields(`see refer look visit read check more details docs documentation information help article report`)
	helpParts = strings.Fields(`/doc docs. help /issues /wiki /faq support. .github.io aka.ms # /rfc sqlalche.me`)
)

func (s *scanner) isHelpLink() bool {
	if _, port := splitPort(Of(s.word)); port != nil || !bytes.HasPrefix(s.word, []byte("http")) {
		return false
	}
	for _, word := range &s.before {
		if slices.ContainsFunc(helpWords, func(help string) bool { return strings.EqualFold(help, string(word)) }) && !strings.EqualFold(string(s.before[0]), "get") {
			return true
		}
	}
	return slices.ContainsFunc(helpParts, func(part string) bool { return bytes.Contains(s.word, []byte(part)) })
}

// unresolved reports whether the words after the one in hand say that it is a name with no address.
func (s *scanner) unresolved() bool {
	if bytes.HasPrefix(s.rest, []byte("could not be resolved")) {
		return true
	}
	return string(s.before[0]) == "lookup" && (bytes.HasPrefix(s.rest, []byte("no such host")) || bytes.HasPrefix(s.rest, []byte("on ")) && bytes.Contains(s.rest, []byte(":53")))
}

// portAhead returns a port that is written apart from its host: after the word
// "port", perhaps past the host's address, or as the second of Python's pair.
func (s *scanner) portAhead() []byte {
	ahead := scanner{rest: s.rest}
	if !ahead.next() {
		return nil
	}
	if bytes.HasPrefix(s.rest, []byte(", ")) && isIP(s.word) && isPort(ahead.word) {
		return ahead.word
	}
	if isIP(ahead.word) || string(ahead.word) == "on" {
		ahead.next()
	}
	if string(ahead.word) == "port" && ahead.next() && isPort(ahead.word) {
		return ahead.word
	}
	return nil
}

// Join appends host:port to buf.
func Join(buf, host, port []byte) []byte {
	if host[0] != '[' && bytes.IndexByte(host, ':') >= 0 {
		buf = append(append(append(buf, '['), host...), ']')
	} else {
		buf = append(buf, host...)
	}
	return append(append(buf, ':'), port...)
}
