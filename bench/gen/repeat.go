package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// shifting finds what differs between two playings of a recording: ids of 32 digits, Unix times, and dates.
var shifting = regexp.MustCompile(`\b[0-9a-f]{32}\b|"(time|ts)\\?":\d{10}|(\d{4}[-/]\d\d[-/]\d\d|\d\d [A-Z][a-z]{2} \d{4})[T ]\d\d:\d\d:\d\d`)

var dateLayouts = []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006/01/02 15:04:05", "02 Jan 2006 15:04:05"}

// A recording is one case of a recorded system.
type recording struct {
	files       map[string][]piece // by path below its logs
	first, last int64              // Unix seconds
}

// A piece is text to copy, and what follows it: a time, the start of an id, or nothing.
type piece struct {
	text   []byte
	layout string // of a date; "unix" or "id" for the others
	value  int64
}

// Repeat plays the cases of a recorded system, such as testdata/systems/shop, one after another into the
// folder to, until that holds about so many bytes. Each playing has times and ids of its own.
func Repeat(system, to string, bytes int64) error {
	folders, _ := filepath.Glob(filepath.Join(system, "*", "logs")) // a bad pattern matches nothing
	var recordings []*recording
	var now, written int64
	for round := 0; written < bytes; round++ {
		if round < len(folders) {
			r, err := loadRecording(folders[round])
			if err != nil {
				return err
			}
			if r.first > r.last {
				return fmt.Errorf("%s has no Unix time to tell its length by", folders[round])
			}
			recordings = append(recordings, r)
		} else if written == 0 {
			return fmt.Errorf("%s holds no recorded logs", system)
		}
		r := recordings[round%len(recordings)]
		if round == 0 {
			now = r.first
		}
		for name, pieces := range r.files {
			text := play(pieces, now-r.first, uint64(round))
			if err := appendFile(filepath.Join(to, name), text); err != nil {
				return err
			}
			written += int64(len(text))
		}
		now += r.last - r.first + 1
	}
	return nil
}

func loadRecording(folder string) (*recording, error) {
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	r := &recording{files: map[string][]piece{}, first: math.MaxInt64}
	return r, fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, err error) error {
		name, compressed := strings.CutSuffix(path, ".zst")
		if err != nil || !compressed {
			return err
		}
		text, err := os.ReadFile(filepath.Join(folder, path))
		if err == nil {
			text, err = decoder.DecodeAll(text, nil)
		}
		r.files[name] = r.split(text)
		return err
	})
}

func (r *recording) split(text []byte) (pieces []piece) {
	const idDigits, unixDigits, shiftedDigits = 32, 10, 8
	done := 0
	for _, at := range shifting.FindAllIndex(text, -1) {
		p, found := piece{text: text[done:at[0]]}, string(text[at[0]:at[1]])
		done = at[1]
		switch {
		case len(found) == idDigits:
			p.value, _ = strconv.ParseInt(found[:shiftedDigits], 16, 64) // the pattern has checked it
			p.layout, done = "id", at[0]+shiftedDigits
		case found[0] == '"':
			p.value, _ = strconv.ParseInt(found[len(found)-unixDigits:], 10, 64)
			p.layout, p.text = "unix", text[at[0]-len(p.text):done-unixDigits]
			r.first, r.last = min(r.first, p.value), max(r.last, p.value)
		default:
			for _, layout := range dateLayouts {
				if t, err := time.Parse(layout, found); err == nil {
					p.layout, p.value = layout, t.Unix()
				}
			}
			if p.layout == "" {
				done = at[0]
			}
		}
		pieces = append(pieces, p)
	}
	return append(pieces, piece{text: text[done:]})
}

func play(pieces []piece, seconds int64, round uint64) (b []byte) {
	for _, p := range pieces {
		switch b = append(b, p.text...); p.layout {
		case "":
		case "id":
			b = appendHex(b, uint64(p.value)+round*0x9e3779b1, 8)
		case "unix":
			b = strconv.AppendInt(b, p.value+seconds, 10)
		default:
			b = time.Unix(p.value+seconds, 0).UTC().AppendFormat(b, p.layout)
		}
	}
	return b
}

func appendFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Close())
}
