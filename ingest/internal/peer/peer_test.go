package peer

import (
	"bytes"
	"testing"
)

// FuzzIn checks that a peer is made of the text's own host and port.
func FuzzIn(f *testing.F) {
	for _, seed := range []string{
		"dial tcp [::1]:5432: connect: connection refused", `connection to server at "db" (10.0.0.1), port 5432 failed`,
		`Get "http://u:p@cart:80/a": EOF`, "read tcp 10.0.0.2:51000->10.0.0.1:443: i/o timeout", "connect to db/10.0.0.1:5432", "connect unix:/a.sock:",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		host, port := splitPort(In(text, nil))
		if !bytes.Contains(text, bytes.Trim(host, "[]")) || !bytes.Contains(text, port) {
			t.Errorf("%q names no %q at %q", text, host, port)
		}
	})
}
