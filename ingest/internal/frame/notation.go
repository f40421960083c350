package frame

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"

	"github.com/logtriage/logtriage/ingest/internal/parse"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// A notation writes a record on one line, and not as a JSON object. It returns the object, or nil for any other line.
type notation func(line []byte) []byte

// detectNotation returns the notation in which the first line is a record with a time.
func detectNotation(head []byte) export {
	head = bytes.TrimLeft(head, space)
	if line, rest, _ := bytes.Cut(head, []byte{'\n'}); isBracket(line) {
		head = rest
	}
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	line = trimLine(line)
	var quoted struct{ Log string }
	if json.Unmarshal(quotedLine(line), &quoted) == nil && hasTime([]byte(quoted.Log)) {
		return notation(quotedLine)
	}
	for _, n := range [...]notation{pythonDict, ltsv, fluentBit} {
		if record := n(line); record != nil && hasTime(record) {
			return n
		}
	}
	return nil
}

func hasTime(line []byte) bool {
	line = append(bytes.Clone(line), '\n')[:len(line)]
	return ask(func(p *parse.Parser) int64 { t, _ := p.TimeOf(line); return t }) != stamp.None
}

func isBracket(line []byte) bool {
	line = bytes.TrimSpace(line)
	return string(line) == "[" || string(line) == "]"
}

func (n notation) step(r *Reader) bool {
	line, number := r.readLine()
	if number == 0 {
		return false
	}
	if isBracket(line) {
		line = nil
	} else if record := n(line); record != nil {
		line = record
	}
	r.emit(line, number)
	return true
}

// quotedLine reads a line as a JSON string, as jq prints it without -r, alone or in an array.
func quotedLine(line []byte) []byte {
	line = bytes.TrimSuffix(bytes.TrimSpace(line), []byte(","))
	if len(line) == 0 || line[0] != '"' || !json.Valid(line) {
		return nil
	}
	return append(append([]byte(`{"log":`), line...), '}')
}

// pythonValue matches, in the repr of a dict, a string, an object such as Decimal('1') or <Response [500]>, or a bare word.
var pythonValue = regexp.MustCompile(`b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*"|[A-Za-z_][\w.]*\((?:[^()]|\([^()]*\))*\)|<[^<>]*>|\b(?:True|False|None)\b|[()]`)

var pythonWords = map[string]string{"True": "true", "False": "false", "None": "null", "(": "[", ")": "]"}

// pythonDict reads what Python prints for a dict.
func pythonDict(line []byte) []byte {
	if !bytes.HasPrefix(line, []byte("{'")) {
		return nil
	}
	record := pythonValue.ReplaceAllFunc(line, func(value []byte) []byte {
		if word, ok := pythonWords[string(value)]; ok {
			return []byte(word)
		}
		if last := value[len(value)-1]; last == '\'' || last == '"' {
			value = unescapePython(string(value[bytes.IndexByte(value, last)+1:len(value)-1]), last)
		}
		return appendString(nil, value)
	})
	if !json.Valid(record) {
		return nil
	}
	return record
}

func unescapePython(text string, quote byte) (out []byte) {
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, quote)
		if err != nil {
			r, rest = rune(text[0]), text[1:]
		}
		out, text = append(out, string(r)...), rest
	}
	return out
}

var ltsvLabel = regexp.MustCompile(`^[A-Za-z_][\w.-]*:`)

// ltsv reads labelled tab-separated values.
func ltsv(line []byte) []byte {
	if bytes.Count(line, []byte{'\t'}) < 2 {
		return nil
	}
	var out object
	for field := range bytes.SplitSeq(line, []byte{'\t'}) {
		label := ltsvLabel.Find(field)
		if label == nil {
			return nil
		}
		key := string(label[:len(label)-1])
		if key == "req" { // the name that ltsv.org gives the request line
			key = "request"
		}
		out.add(key, field[len(label):])
	}
	return out.end()
}

var fluentBitOpening = regexp.MustCompile(`^[\w.-]+: \[(\d{10}\.\d+), \{"`)

// fluentBit reads what its file output writes by default: a tag, and an array of the time and the record.
func fluentBit(line []byte) []byte {
	m := fluentBitOpening.FindSubmatch(line)
	if m == nil || !bytes.HasSuffix(line, []byte("}]")) {
		return nil
	}
	return bytes.Join([][]byte{line[len(m[0])-len(`{"`) : len(line)-len("}]")], []byte(`,"receivedAt":`), m[1], []byte("}")}, nil)
}
