package frame

import (
	"bytes"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/logtriage/logtriage/ingest/internal/role"
)

// A yamlRecords reads YAML with a document for each record, as gcloud prints it, or with a list of
// them, as kubectl and aws do. It finds where each ends by the indents, so that only one is held at a time.
type yamlRecords struct {
	text    []byte // of the record so far
	first   int64
	lastKey string // the line before, if that is a key at the top with no value
	list    int    // the indent of the open list's dashes, plus one
	wrapper bool   // the text is what stands around a list
	out     []byte
}

// yamlStart matches two lines in a row that start with a key, after a few of any kind.
var yamlStart = regexp.MustCompile(`^(?:.{0,80}\n){0,8}(?:(?:- )?['"]?[\w@.$-]+['"]?:(?: .*)?\r?\n\s*){2}`)

func detectYAML(head []byte) export {
	if yamlStart.Match(head[:min(len(head), lookahead)]) && yieldsRecord(head, &yamlRecords{}) {
		return &yamlRecords{}
	}
	return nil
}

func (d *yamlRecords) step(r *Reader) bool {
	line, number := r.readLine()
	if isBlank(line) {
		line = nil
	}
	content := bytes.TrimLeft(line, " ")
	indent, item := len(line)-len(content), bytes.HasPrefix(content, []byte("- "))
	switch mark := string(bytes.TrimRight(line, " ")); {
	case number == 0 || mark == "---" || mark == "..." || bytes.HasPrefix(line, []byte("```")):
		d.flush(r)
		if d.list, d.wrapper, d.lastKey = 0, false, ""; number > 0 {
			r.emit(nil, number)
		}
		return number > 0
	case len(d.text) == 0 && (len(content) == 0 || content[0] == '#' || content[0] == '%'):
		r.emit(nil, number)
		return true
	case len(content) == 0 || content[0] == '#':
	case d.list == 0 && item && (len(d.text) == 0 || holdsRecords(d.lastKey)):
		d.wrapper = true
		d.flush(r)
		d.list, d.wrapper = indent+1, false
	case indent < d.list:
		if d.flush(r); !item {
			d.list, d.wrapper = 0, true
		}
	case len(d.text) > maxRecordBytes:
		d.flush(r)
	}
	if d.lastKey = ""; indent == 0 && len(line) < maxNameBytes && bytes.HasSuffix(line, []byte(":")) {
		d.lastKey = string(line[:len(line)-1])
	}
	if len(d.text) == 0 {
		d.first = number
	}
	d.text = append(append(d.text, line...), '\n')
	return true
}

// flush emits the text as an object, or as it is if it is no mapping.
func (d *yamlRecords) flush(r *Reader) {
	if len(d.text) == 0 {
		return
	}
	var doc yaml.Node
	node := &doc
	if len(d.text) <= maxRecordBytes && yaml.Unmarshal(d.text, &doc) == nil {
		for node.Kind != yaml.MappingNode && len(node.Content) == 1 {
			node = node.Content[0]
		}
	}
	if node.Kind != yaml.MappingNode {
		r.emit(d.text[:len(d.text)-1], d.first)
	} else if d.out = appendNode(d.out[:0], node, 0); d.wrapper && !rolesOf(d.out).Has(role.Message) {
		r.emit(nil, d.first)
	} else {
		r.emit(d.out, d.first)
	}
	d.text = d.text[:0]
}

// appendNode writes a node as JSON. An alias stays its name, so that a small text cannot stand for a huge one.
func appendNode(out []byte, n *yaml.Node, depth int) []byte {
	marks := "[,,]"
	switch {
	case depth > maxDepth || n.Tag == "!!null":
		return append(out, "null"...)
	case n.Kind == yaml.MappingNode:
		marks = "{,:}"
	case n.Kind != yaml.SequenceNode:
		return appendString(out, n.Value)
	}
	out = append(out, marks[0])
	for i, child := range n.Content {
		if i > 0 {
			out = append(out, marks[1+i%2])
		}
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			out = appendString(out, child.Value)
		} else {
			out = appendNode(out, child, depth+1)
		}
	}
	return append(out, marks[3])
}
