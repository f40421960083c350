// Package secret hides the values of secret environment variables. A build may
// print one anywhere, with nothing beside it by which redaction could know it.
package secret

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/logtriage/logtriage/ingest/redact"
)

const (
	// minLength leaves out "1", "no" and the like, which would be found all over a log. A number needs a digit more.
	minLength = 3
	// minAnywhere is the length from which a value is hidden even inside a longer word.
	minAnywhere = 6
	// readSize is a pipe's capacity.
	readSize = 64 << 10
)

// Values are the texts to hide, longest first.
type Values [][]byte

// In finds the secrets in an environment of NAME=value entries: whole values, each
// of their lines, the passwords in URLs, and the usual encodings of these.
func In(environment []string) Values {
	var texts []string
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		clean, hits := redact.Field(name, value)
		if hits == 0 || name == "PWD" || isPath(value) {
			continue
		}
		for _, part := range hidden(value, clean) {
			for line := range strings.Lines(part) {
				if line = strings.TrimSpace(line); isDistinctive(line) {
					texts = append(texts, spellings(line)...)
				}
			}
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var values Values
	for _, text := range slices.Compact(texts) {
		values = append(values, []byte(text))
	}
	return values
}

// isPath reports whether value only says where a secret is kept.
func isPath(value string) bool {
	_, err := os.Stat(value)
	return err == nil && filepath.IsAbs(value)
}

// hidden lists the parts of value that have become marks in clean.
func hidden(value, clean string) (parts []string) {
	kept := strings.Split(clean, redact.Mark)
	if len(kept) < 2 {
		return []string{value}
	}
	rest := strings.TrimSuffix(strings.TrimPrefix(value, kept[0]), kept[len(kept)-1])
	for _, between := range kept[1 : len(kept)-1] {
		if part, after, found := strings.Cut(rest, between); found {
			parts, rest = append(parts, part), after
		}
	}
	return append(parts, rest)
}

func isDistinctive(text string) bool {
	isNumber := strings.TrimFunc(text, unicode.IsDigit) == ""
	return len(text) > minLength && isNumber || len(text) >= minLength && !isNumber && !slices.Contains(standIns, strings.ToLower(text))
}

// standIns are set where a build needs some value, and are words of its output too. To hide one would give it away.
var standIns = strings.Fields("test tests pass fail error root user admin dev local build run app foo bar key token dummy fake")

func inWord(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 }

// hideWord hides value where it is no part of a longer word.
func hideWord(text, value []byte) (out []byte) {
	done := 0
	for end := 0; ; {
		n := bytes.Index(text[end:], value)
		if n < 0 {
			return append(out, text[done:]...)
		}
		start := end + n
		if end = start + len(value); (start == 0 || !inWord(text[start-1])) && (end == len(text) || !inWord(text[end])) {
			out, done = append(append(out, text[done:start]...), redact.Mark...), end
		}
	}
}

func spellings(text string) []string {
	quoted := strconv.Quote(text)
	all := []string{text, quoted[1 : len(quoted)-1], url.QueryEscape(text), base64.RawStdEncoding.EncodeToString([]byte(text))}
	if plain, err := url.PathUnescape(text); err == nil && isDistinctive(plain) {
		all = append(all, plain)
	}
	return all
}

func (v Values) hide(text []byte) []byte {
	for _, value := range v {
		switch {
		case !bytes.Contains(text, value):
		case len(value) < minAnywhere:
			text = hideWord(text, value)
		default:
			text = bytes.ReplaceAll(text, value, []byte(redact.Mark))
		}
	}
	return text
}

// Hide returns a copy of texts with a mark for each value.
func (v Values) Hide(texts []string) []string {
	clean := slices.Clone(texts)
	for i, text := range texts {
		clean[i] = string(v.hide([]byte(text)))
	}
	return clean
}

// settled is how much of text can be passed on: no value may lie across the cut,
// whatever follows.
func (v Values) settled(text []byte) int {
	cut := len(text)
	for moved := true; moved; {
		moved = false
		for len(v[len(v)-1]) < minAnywhere && cut > 0 && inWord(text[cut-1]) {
			cut--
		}
		for _, value := range v {
			for i := max(cut-len(value)+1, 0); i < cut; i++ {
				if text[i] == value[0] && bytes.HasPrefix(value, text[i:min(i+len(value), len(text))]) {
					cut, moved = i, true
				}
			}
		}
	}
	return cut
}

// Reader returns r with a mark for each value, wherever its reads happen to end.
func (v Values) Reader(r io.Reader) io.Reader {
	if len(v) == 0 {
		return r
	}
	return &reader{values: v, src: r}
}

type reader struct {
	values Values
	src    io.Reader
	buf    []byte
	held   []byte // the end of buf, which may be the start of a value
	ready  []byte
	err    error
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.buf = slices.Grow(append(r.buf[:0], r.held...), readSize)
		n, err := r.src.Read(r.buf[len(r.buf):cap(r.buf)])
		r.buf, r.err = r.buf[:len(r.buf)+n], err
		cut := len(r.buf)
		if err == nil && len(r.held) < readSize { // more is one value over and over
			cut = r.values.settled(r.buf)
		}
		r.ready, r.held = r.values.hide(r.buf[:cut]), r.buf[cut:]
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}
