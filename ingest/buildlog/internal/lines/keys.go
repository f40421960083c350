package lines

import (
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
)

const (
	keyLabel = "PRIVATE KEY"
	base64   = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	// minKeyLine is shorter than any full line of a PEM block, and longer than words.
	minKeyLine = 32
)

// hideKeys blanks the bodies of private keys. Redaction sees only excerpts, and
// could not know one that starts in the middle of a key.
func (r *Reader) hideKeys(batch []Line) {
	for i := range batch {
		text := batch[i].Text
		if strings.Contains(text, keyLabel) {
			if r.inKey = strings.Contains(text, "-----BEGIN") && !strings.Contains(text, "-----END"); r.inKey {
				r.Keys++
			}
			continue
		}
		if !r.inKey {
			continue
		}
		before := strings.TrimRight(text, base64)
		isLast := i+1 < len(batch) && strings.Contains(batch[i+1].Text, "-----END")
		switch {
		case len(text)-len(before) >= minKeyLine || isLast || strings.HasSuffix(text, "="):
			batch[i].Text = before + redact.Mark
		case text != "" && !strings.Contains(text, ": "): // neither a key's body nor its headers
			r.inKey = false
		}
	}
}
