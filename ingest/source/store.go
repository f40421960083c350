package source

import (
	"context"
	"fmt"
	"time"
)

// A Store is a server or a program that keeps logs. Making one does no work.
type Store interface {
	Source
	Follower
}

// A Query says what to read of a store.
type Query struct {
	Input  string // as the user named it, such as k8s:shop
	Target string // Input without its scheme
	// Since is the first instant that is wanted and Until the first that is not, by the store's clock. Following ignores Until.
	Since, Until time.Time
	TimeFields   []string // those that the user named
}

// A Hinted error comes with its likely fix.
type Hinted struct {
	Err  error
	Hint string
}

func (h Hinted) Error() string { return h.Err.Error() }

func (h Hinted) Unwrap() error { return h.Err }

// WithHint adds the likely fix to err.
func WithHint(err error, format string, args ...any) error {
	return Hinted{err, fmt.Sprintf(format, args...)}
}

// Refused is a Source that stands for a store that must not be read.
type Refused struct {
	Name string
	Err  error
}

// Streams returns one stream, which fails.
func (r Refused) Streams(context.Context) []Stream { return []Stream{Failed(r.Name, r.Err)} }
