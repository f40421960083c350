package frame

import (
	"bytes"
	"slices"
	"strings"
)

// A w3c reads the extended log format of IIS, CloudFront and others, whose #Fields line names the columns.
type w3c struct {
	cells
	keys        []string
	date, clock int // columns, or -1
	out         object
}

func detectW3C(head []byte) export {
	for line := range bytes.Lines(head) {
		if _, ok := cutFields(line); ok {
			return &w3c{}
		}
		if !isBlank(line) && line[0] != '#' {
			break
		}
	}
	return nil
}

func cutFields(line []byte) (names []byte, ok bool) {
	const directive = "#fields"
	if len(line) <= len(directive) || !bytes.EqualFold(line[:len(directive)], []byte(directive)) {
		return nil, false
	}
	return line[len(directive)+1:], line[len(directive)] == ':' || line[len(directive)] == '\t'
}

func (w *w3c) step(r *Reader) bool {
	line, number := r.readLine()
	if number == 0 {
		return false
	}
	if names, ok := cutFields(line); ok {
		w.keys = strings.Fields(string(names))
		for i, name := range w.keys {
			w.keys[i] = keyOf(name, i)
		}
		w.date, w.clock = slices.Index(w.keys, "date"), slices.Index(w.keys, "time")
	}
	if bytes.HasPrefix(line, []byte("#")) {
		line = nil
	}
	r.emit(w.record(line), number)
	return true
}

// record returns a line as an object, or as it is if it does not fit the columns.
func (w *w3c) record(line []byte) []byte {
	if w.separator = ' '; bytes.IndexByte(line, '\t') >= 0 {
		w.separator = '\t'
	}
	if len(line) == 0 || len(line) > maxRecordBytes {
		return line
	}
	row := w.split(bytes.TrimRight(line, " "))
	if len(row) != len(w.keys) || len(row) == 0 {
		return line
	}
	dated := w.date >= 0 && w.clock >= 0
	if dated {
		w.out.add("time", []byte(row[w.date]+"T"+row[w.clock]+"Z")) // the format's times are in UTC
	}
	for i, cell := range row {
		key := w.keys[i]
		if key == "time-taken" && strings.Contains(cell, ".") {
			key = "duration_s"
		}
		if cell == "-" {
			cell = ""
		}
		if !dated || i != w.date && i != w.clock {
			w.out.add(key, []byte(cell))
		}
	}
	return w.out.end()
}
