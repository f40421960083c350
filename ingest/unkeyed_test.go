package ingest

import (
	"fmt"
	"slices"
	"testing"
)

var accessLines = map[string]string{
	`shop.example:80 192.0.2.7 - ann [29/Dec/2026:06:00:28 +0000] "GET /a HTTP/1.1" 200 16 "-" "curl/8.5" 6990`:                           `[{client 192.0.2.7} {site shop.example} {user ann} {agent curl/8.5}]`,
	`lb haproxy[2]: 192.0.2.9:4725 [29/Dec/2026:06:00:27.553] www web/a 0/0/0/5/5 500 16 - - ---- 1/1/0/0/0 0/0 {acme} "GET /a HTTP/1.1"`: `[{header1 acme} {client 192.0.2.9}]`,
	`2001:db8::1 - - [29/Dec/2026:06:00:28 +0000] "GET /a HTTP/1.1" 200 16`:                                                               `[{client 2001:db8::1}]`,
	`192.0.2.7 - - [29/Dec/2026:06:00:28 +0000] "GET /a?b=c HTTP/1.1" 200 16 "-" "-" host=a.example rt=0.1 org="acme"`:                    `[{client 192.0.2.7} {host a.example} {org acme}]`,
	`{"ip":"10.0.0.1","log":"192.0.2.7 - - [29/Dec/2026:06:00:28 +0000] \"GET /a HTTP/1.1\" 200 16 \"-\" \"curl/8.5\""}`:                  `[{client 192.0.2.7} {agent curl/8.5}]`,
	`GET /a 200 3ms`: `[]`,
}

func TestVisitorOfAnAccessLine(t *testing.T) {
	for line, want := range accessLines {
		if got := fmt.Sprint(visitorFields([]byte(line), []byte("GET /a"))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestWordsThatAMessageNames(t *testing.T) {
	const want = "[{fleet north-1} {op put}]"
	if got := fmt.Sprint(messageFields("publish failed fleet=north-1 n=3 (op=put): /a?b=c is = d")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTenantThatNoKeyNames(t *testing.T) {
	for text, want := range map[string]string{
		"export failed for tenant 'acme-1': too large": "[{tenant acme-1}]",
		"GET /v1/orgs/acme/orders 500":                 "[{org acme}]",
		"GET /search?q=a&tenant_id=42 HTTP/1.1":        "[{tenant 42}]",
		"customer has no email address":                "[]",
		"GET http://example.org/a":                     "[]",
	} {
		if got := fmt.Sprint(tenantField(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func FuzzVisitor(f *testing.F) {
	for line := range accessLines {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, field := range slices.Concat(visitorFields(line, []byte("GET /a")), messageFields(string(line)), tenantField(string(line))) {
			if field.Value == "" {
				t.Errorf("%s is empty", field.Key)
			}
		}
	})
}
