// Package signature turns messages into templates, and templates into signatures.
package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/logtriage/logtriage/ingest"
)

// MaskerVersion changes whenever Mask would give another template for some message.
const MaskerVersion = 1

// Mask appends the template of message to dst.
func Mask(dst, message []byte) []byte {
	for i := 0; i < len(message) && i < 512; {
		start, digit := i, false
		for ; i < len(message) && message[i] > ' '; i++ {
			digit = digit || message[i]-'0' < 10
		}
		if digit {
			dst = append(dst, "<id>"...)
		} else {
			dst = append(dst, message[start:i]...)
		}
		if i++; i < len(message) {
			dst = append(dst, ' ')
		}
	}
	return dst
}

// A Leaf is the level, error class and template that some records share.
type Leaf struct {
	Level           ingest.Level
	Class, Template string
}

// ID returns 12 hex digits that stand for the leaf.
func (l Leaf) ID() string {
	sum := sha256.Sum256([]byte(l.Level.String() + "\x00" + l.Class + "\x00" + l.Template))
	return hex.EncodeToString(sum[:6])
}

// Families returns, for each leaf, the signature that it belongs to.
func Families(leaves []Leaf) []Leaf {
	return slices.Clone(leaves)
}
