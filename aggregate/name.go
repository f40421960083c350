package aggregate

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/signature"
)

// Other names the classes or services that a flood pushed out of a tally.
const Other = "(other)"

// MaxClasses is how many class names a tally keeps. Past it, it keeps those
// with the lowest xxh3 hash and counts the rest as Other.
const MaxClasses = 10_000

const (
	// maxName is far above any real class or service name, in bytes.
	maxName = 200
	// maxRawName is how much of a name is read. It leaves redaction room to
	// recognise a secret that starts within maxName.
	maxRawName = 1024
)

// Name returns a record's class or service as a tally holds it: redacted,
// printable, in one Unicode form and of bounded length.
func Name(raw []byte) string {
	name, _ := redact.Text(string(raw[:min(len(raw), maxRawName)]))
	return redact.Clip(redact.Printable(norm.NFC.String(strings.TrimSpace(name))), maxName)
}

// traceName is Name for a trace's id.
func traceName(id []byte) string {
	return redact.Printable(Scrub(nil, traceKey, string(id), maxName, true))
}

// templateSecrets returns a record's secrets, as written and as the masker leaves them.
func templateSecrets(r *ingest.Record) redact.Secrets {
	secrets := redact.FindIn(r.Raw)
	for _, secret := range secrets {
		secrets = append(secrets, string(signature.Mask(nil, []byte(secret))))
	}
	return secrets
}

// leafOf names the leaf of a record, given the masker's output for its message.
func leafOf(level ingest.Level, class, masked []byte, secrets redact.Secrets) signature.Leaf {
	template, _ := secrets.Field("", string(masked))
	return signature.Leaf{Level: level, Class: Name(class), Template: redact.Printable(norm.NFC.String(template))}
}
