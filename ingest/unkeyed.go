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
	request, added, _ := bytes.Cut(line[at+1:], []byte(`"`))
	fields = append(fields, tenantField(string(request))...)
	return append(fields, messageFields(strings.ReplaceAll(string(added), `="`, "="))...)
}

// TenantWords are what a customer of a shared service is called.
var TenantWords = []string{"tenant", "org", "organization", "organisation", "customer", "merchant", "workspace"}

// tenantField returns the tenant that a sentence, a path or a query names, as in "for tenant acme", "/orgs/acme/" and "?org=acme".
func tenantField(text string) []Field {
	for _, word := range TenantWords {
		before, after, found := strings.Cut(text, word)
		if !found {
			continue
		}
		var named bool
		switch {
		case strings.HasSuffix(before, "/"):
			after, named = strings.CutPrefix(strings.TrimPrefix(after, "s"), "/")
		case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"):
			after, named = strings.CutPrefix(strings.TrimPrefix(after, "_id"), "=")
		case strings.HasSuffix(before, " for "), strings.HasSuffix(before, " of "), strings.HasSuffix(before, " from "):
			after, named = strings.CutPrefix(after, " ")
		}
		name := strings.TrimLeft(after, `"'`)
		if end := strings.IndexFunc(name, func(c rune) bool { return c == '.' || endsWord(c) }); end >= 0 {
			name = name[:end]
		}
		if named && name != "" {
			return []Field{{word, name}}
		}
	}
	return nil
}

func endsWord(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-.", c)
}

// messageFields returns the first few words that a message names with a key, as in "publish failed tenant=acme: no route".
func messageFields(message string) (fields []Field) {
	const most = 4
	for len(fields) < most {
		before, after, found := strings.Cut(message, "=")
		if !found {
			break
		}
		key, value := before[strings.LastIndexAny(before, " ,([")+1:], after
		if end := strings.IndexFunc(after, endsWord); end >= 0 {
			value = after[:end]
		}
		if key != "" && value != "" && !strings.ContainsFunc(key, endsWord) && unicode.IsLetter(rune(value[0])) {
			fields = append(fields, Field{key, value})
		}
		message = after
	}
	return fields
}
