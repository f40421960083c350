package layout

import (
	"bytes"
	"encoding/binary"
)

// maxElements is OpenTelemetry's default limit on a record's attributes.
const maxElements = 128

// Expand opens the arrays in the given slots, and adds what they hold to doc.
// An element that pairs a key with a value becomes that key; any other goes
// under the array's own path, and a lone scalar takes the array's place. It reports whether there was an array to open.
func (r *Reader) Expand(doc *Doc, slots []int) bool {
	paths, opened := doc.Layout.Paths, false
	for _, slot := range slots {
		array, kind := doc.Raw(slot)
		if kind != Array {
			continue
		}
		if inside := bytes.TrimSpace(Inside(array)); len(inside) > 0 && inside[0] != '{' && inside[0] != '[' {
			start := cap(doc.text) - cap(inside)
			if lone, next := valueAt(doc.text, start); next == start+len(inside) {
				doc.spans[slot] = lone
				continue
			}
		}
		if !opened {
			r.resume(doc)
			opened = true
		}
		r.path = append(r.path[:0], paths[slot]...)
		r.elements(array)
	}
	if opened {
		r.finish()
	}
	return opened
}

// resume prepares to add slots to a finished doc.
func (r *Reader) resume(doc *Doc) {
	r.doc, r.paths = doc, r.paths[:0]
	doc.spans = doc.spans[:len(doc.Layout.Paths)]
	for _, path := range doc.Layout.Paths {
		r.paths = append(binary.LittleEndian.AppendUint16(r.paths, uint16(len(path))), path...)
	}
}

func (r *Reader) elements(array []byte) {
	parent, n := len(r.path), 0
	for element := range Values(Inside(array)) {
		if key, value := keyAndValue(element); value != nil {
			r.push(key, String)
			element = value
		}
		r.value(cap(r.doc.text)-cap(element), 2)
		r.path = r.path[:parent]
		if n++; n == maxElements {
			return
		}
	}
}

// keyAndValue reads an element of a key/value list. The value is nil for any other element.
func keyAndValue(element []byte) (key, value []byte) {
	if element[0] != '{' {
		return nil, nil
	}
	for k, v := range Members(element) {
		switch string(k) {
		case `"key"`, `"Key"`, `"field"`, `"name"`:
			key = Inside(v)
		case `"value"`, `"Value"`:
			value = v
		default:
			return nil, nil
		}
	}
	if key == nil || value == nil {
		return nil, nil
	}
	return key, untyped(value)
}

// untyped takes a value out of a wrapper such as {"intValue":1} or {"Type":"Int64","Value":1}.
func untyped(value []byte) []byte {
	if value[0] == '{' {
		for k, v := range Members(value) {
			if bytes.HasSuffix(k, []byte(`Value"`)) && string(k) != `"kvlistValue"` {
				return v
			}
		}
	}
	return value
}
