// Package signature turns messages into templates, and templates into signatures.
//
// [Mask] makes a template of one message, with no memory of others. A template
// with its record's level and error class is a [Leaf]. [Families] then looks
// at all leaves together, and joins those that differ only in a variable word.
package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature/internal/family"
	"github.com/logtriage/logtriage/signature/internal/mask"
)

// MaskerVersion changes whenever Mask would give another template for some message.
const MaskerVersion = 2

// Mask appends the template of message to dst: the message with ids, numbers,
// times, addresses and other values replaced by placeholders such as <id>.
// Statuses, codes and a request's route are kept. A template is one line of
// valid UTF-8, of at most 512 bytes, and is not yet redacted.
//
// Mask allocates only to grow dst. It may read, but does not use, bytes
// between the length and the capacity of message, and is quickest if there are 64.
func Mask(dst, message []byte) []byte { return mask.Append(dst, message) }

// A Leaf is the level, error class and template that some records share.
type Leaf struct {
	Level           ingest.Level
	Class, Template string
}

// ID returns 12 hex digits that depend on the leaf alone. Templates that
// differ only in the types of their placeholders have the same id.
func (l Leaf) ID() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %s", l.Level, l.Class, family.Key(l.Template)))
	return hex.EncodeToString(sum[:6])
}

// Families returns, for each leaf, the signature that it belongs to: a leaf of
// the same level and class, whose template may have more placeholders. The
// result does not depend on the order of the leaves or on repeats among them,
// and two signatures with one id are equal.
func Families(leaves []Leaf) []Leaf {
	scopes := map[Leaf][]int{}
	for i, l := range leaves {
		scope := Leaf{Level: l.Level, Class: l.Class}
		scopes[scope] = append(scopes[scope], i)
	}
	signatures := make([]Leaf, len(leaves))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for scope, members := range scopes {
		group.Go(func() error {
			templates := make([]string, len(members))
			for j, i := range members {
				templates[j] = leaves[i].Template
			}
			failures := scope.Level >= ingest.Warn || scope.Class != ""
			for j, template := range family.Join(templates, failures) {
				signatures[members[j]] = Leaf{scope.Level, scope.Class, template}
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	return signatures
}
