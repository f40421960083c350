package gen

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// A shape is a spec made ready to write.
type shape struct {
	level          int
	service, class string
	literals       []string   // around the variables: one more than they
	variables      []variable // in order
	logger         int        // which of the interleaved loggers its service uses
	version        string
	millis         float64 // the usual duration
}

// A variable appends a random value, escaped for a JSON string.
type variable func(dst []byte, r *rand.Rand) []byte

var variables = map[string]variable{
	"n":   func(b []byte, r *rand.Rand) []byte { return appendInt(b, 1000+r.IntN(90000)) },
	"ms":  func(b []byte, r *rand.Rand) []byte { return append(appendInt(b, 1+r.IntN(9000)), "ms"...) },
	"hex": func(b []byte, r *rand.Rand) []byte { return appendHex(b, r.Uint64(), 16) },
	"id": func(b []byte, r *rand.Rand) []byte {
		const symbols = "0123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456"
		b = append(b, "ord_"...)
		for i, x := 0, r.Uint64(); i < 10; i, x = i+1, x>>6 {
			b = append(b, symbols[x&63])
		}
		return b
	},
	"uuid": func(b []byte, r *rand.Rand) []byte {
		for _, digits := range [...]int{8, 4, 4, 4} {
			b = append(appendHex(b, r.Uint64(), digits), '-')
		}
		return appendHex(b, r.Uint64(), 12)
	},
	"addr": func(b []byte, r *rand.Rand) []byte {
		b = append(b, "10"...)
		for range 3 {
			b = appendInt(append(b, '.'), r.IntN(256))
		}
		return appendInt(append(b, ':'), 1024+r.IntN(60000))
	},
	"email": func(b []byte, r *rand.Rand) []byte {
		return append(appendInt(append(b, pick(r, nouns)...), r.IntN(1000)), "@example.com"...)
	},
	"path": func(b []byte, r *rand.Rand) []byte {
		b = append(append(append(b, "/srv/data/"...), pick(r, nouns)...), '/')
		return append(appendInt(b, r.IntN(10000)), ".bin"...)
	},
	"url": func(b []byte, r *rand.Rand) []byte {
		return appendInt(append(b, "https://api.example.com/v2/items/"...), r.IntN(100000))
	},
	"quoted": func(b []byte, r *rand.Rand) []byte {
		b = append(append(b, '\''), pick(r, nouns)...)
		return append(append(append(b, ' '), pick(r, nouns)...), '\'')
	},
}

var nouns = []string{"lamp", "kettle", "boots", "tent", "mirror", "guitar", "spade", "quilt", "wallet", "piano", "rope"}

// setMessage splits a spec's message at its variables, and rewords what is between them.
func (s *shape) setMessage(message string, reword func(string) string) {
	for {
		literal, rest, found := strings.Cut(message, "{")
		s.literals = append(s.literals, reword(literal))
		if !found {
			return
		}
		var name string
		name, message, _ = strings.Cut(rest, "}")
		s.variables = append(s.variables, variables[name])
	}
}

func (s *shape) appendMessage(b []byte, r *rand.Rand) []byte {
	for i, v := range s.variables {
		b = v(append(b, s.literals[i]...), r)
	}
	return append(b, s.literals[len(s.variables)]...)
}

// phrase returns the longest run of fixed words in the message.
func (s *shape) phrase() string {
	longest := ""
	for _, l := range s.literals {
		if l = strings.Trim(l, " ,"); len(l) > len(longest) {
			longest = l
		}
	}
	return longest
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func appendInt(b []byte, n int) []byte { return strconv.AppendInt(b, int64(n), 10) }

func appendHex(b []byte, x uint64, digits int) []byte {
	for range digits {
		b = append(b, "0123456789abcdef"[x&15])
		x >>= 4
	}
	return b
}
