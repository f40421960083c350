package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Key names a field to look up in records. Goroutines may share one.
type Key struct {
	path string
	read func(*Record) []byte // of a key that starts with a colon
}

// commonKeys mean the same in every format.
var commonKeys = map[string]func(*Record) []byte{
	":file":     func(r *Record) []byte { return append(r.scratch(len(r.File)), r.File...) },
	":service":  func(r *Record) []byte { return r.Service },
	":instance": func(r *Record) []byte { return r.Instance },
	":node":     func(r *Record) []byte { return r.Node },
	":version":  func(r *Record) []byte { return r.Version },
	":route":    func(r *Record) []byte { return r.Route },
	":peer":     (*Record).Peer,
	":status": func(r *Record) []byte {
		if r.Status == 0 {
			return nil
		}
		return strconv.AppendInt(r.scratch(maxNumberBytes), int64(r.Status), 10)
	},
	":duration": func(r *Record) []byte {
		if r.Duration < 0 {
			return nil
		}
		return strconv.AppendFloat(r.scratch(maxNumberBytes), r.Duration, 'f', -1, 64)
	},
}

// maxNumberBytes is room for any likely number.
const maxNumberBytes = 32

// scratch returns room for n bytes that last as long as the record.
func (r *Record) scratch(n int) []byte {
	if r.source == nil {
		return nil
	}
	return r.source.Alloc(n)
}

// NewKey returns the key for a name or a dotted path, in any case. It matches
// at any depth, and nested and dotted keys are alike. The names :file, :service,
// :instance, :node, :version, :route, :status, :duration and :peer stand for
// the Record's own fields.
func NewKey(path string) *Key { return &Key{path, commonKeys[strings.ToLower(path)]} }

// ValidateKey reports a name that starts with a colon and is none of the Record's own fields.
func ValidateKey(path string) error {
	if strings.HasPrefix(path, ":") && NewKey(path).read == nil {
		return fmt.Errorf("unknown key %q: use %s", path, strings.Join(slices.Sorted(maps.Keys(commonKeys)), ", "))
	}
	return nil
}

// Lookup returns as text the scalar that k names, in the record or its
// envelope. The text is valid as long as the record.
func (r *Record) Lookup(k *Key) ([]byte, bool) {
	if k.read != nil {
		value := k.read(r)
		return value, len(value) > 0
	}
	if r.source == nil {
		return nil, false
	}
	return r.source.Lookup(k.path)
}
