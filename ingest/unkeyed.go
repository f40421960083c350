package ingest

import (
	"bytes"
	"net/netip"
	"strings"
	"unicode"
)

// visitorFields returns who made the request of an access line in text, where no key says so:
// the client's address, the user, the site and the user agent, any headers that a proxy captured, and what its format adds by name.
func visitorFields(line, route []byte) []Field {
	method, _, _ := bytes.Cut(route, []byte(" "))
	at := bytes.Index(line, append(append([]byte{'"'}, method...), ' '))
	if len(method) == 0 || at < 0 {
		return nil
	}
	var fields []Field
	add := func(key string, value []byte) {
		if value = bytes.Trim(value, `\`); len(value) > 0 && string(value) != "-" {
			fields = append(fields, Field{key, string(value)})
		}
	}
	head := line[:at]
	if field := bytes.LastIndex(head, []byte(`":"`)); field >= 0 { // of a wrapper in JSON
		head = head[field+len(`":"`):]
	}
	if open := bytes.LastIndexByte(head, '{'); open > 0 && head[open-1] == ' ' {
		captured, _, _ := bytes.Cut(head[open+1:], []byte("}"))
		for i, header := range bytes.SplitN(captured, []byte("|"), 3) {
			add("header"+string(rune('1'+i)), header)
		}
	}
	words := bytes.FieldsFunc(head, func(c rune) bool { return c == ' ' || c == '"' || c == ',' })
	for i, word := range words {
		address, err := netip.ParseAddr(string(word))
		if withPort, portErr := netip.ParseAddrPort(string(word)); portErr == nil {
			address, err = withPort.Addr(), nil
		}
		if err != nil {
			continue
		}
		add("client", []byte(address.String()))
		if site, _, _ := bytes.Cut(words[max(i-1, 0)], []byte(":")); i > 0 && bytes.Contains(site, []byte(".")) && site[0] >= 'a' {
			add("site", site)
		}
		if i+3 < len(words) && words[i+3][0] == '[' {
			add("user", words[i+2])
		}
		break
	}
	// The quoted parts are the request, the referrer and the user agent.
	if quoted := bytes.Split(line[at:], []byte(`"`)); len(quoted) > 6 && len(quoted[4]) <= len(` \`) {
		add("agent", quoted[5])
	}
	_, added, _ := bytes.Cut(line[at+1:], []byte(`"`))
	return append(fields, messageFields(strings.ReplaceAll(string(added), `="`, "="))...)
}

// messageFields returns the first few words that a message names with a key, as in "publish failed tenant=acme: no route".
func messageFields(message string) (fields []Field) {
	const most = 4
	for len(fields) < most {
		before, after, found := strings.Cut(message, "=")
		if !found {
			break
		}
		outside := func(c rune) bool {
			return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-.", c)
		}
		key, value := before[strings.LastIndexAny(before, " ,([")+1:], after
		if end := strings.IndexFunc(after, outside); end >= 0 {
			value = after[:end]
		}
		if key != "" && value != "" && !strings.ContainsFunc(key, outside) && unicode.IsLetter(rune(value[0])) {
			fields = append(fields, Field{key, value})
		}
		message = after
	}
	return fields
}
