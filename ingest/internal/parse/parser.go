// Package parse turns chunks of lines into entries, whatever wrote them.
//
// A line is peeled layer by layer: a runtime's text prefix, a collector's JSON
// envelope, then the program's own JSON, logfmt or text. Each layer fills in
// what it knows, and an inner one overrules an outer. Lines that a runtime
// split, and the lines of a stack trace, are joined on the way.
package parse

import (
	"bytes"
	"sort"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// Config says how to read.
type Config struct {
	Fields      map[string][]string // role to paths, overriding detection
	Zone        *time.Location
	Now         time.Time
	GeneralOnly bool
	NoteRoles   bool // keep what Uses and Describe need
}

// An Entry is a record. It is valid until the parser's next call.
type Entry struct {
	Time                           int64
	Level                          grade.Level
	Text                           bool
	Service, Class, Message, Trace []byte
	Instance, Node, Version        []byte
	Route                          []byte
	Status                         int
	Duration                       float64 // milliseconds, or negative
	AtStart                        bool    // Time is when the request began
	Raw                            []byte
	Line                           int64
}

// Counts says what became of a chunk's lines, apart from the entries.
type Counts struct {
	Blank, Malformed, Fast int64
	MalformedAt            []int64 // the first few
}

// maxMalformedAt is as many line numbers as a warning has room for.
const maxMalformedAt = 5

// maxLayers is how many objects deep one record may be wrapped.
const maxLayers = 4

// maxListDepth is room for a Kubernetes event's parts in OpenTelemetry's lists of keys and values.
const maxListDepth = 4

// A Parser reads one chunk at a time. It serves one goroutine.
type Parser struct {
	Counts Counts

	config Config
	reader *layout.Reader
	times  *stamp.Parser
	levels grade.Memo
	arena  layout.Arena

	rest []byte // of the chunk
	line int64  // the number of the last line taken from it

	draft
	docs  [maxLayers]layout.Doc // the record's objects, outermost first
	first piece                 // the record's first line
	joining
	uses  []Use
	marks []bool

	batch     batch
	elsewhere *stamp.Parser // reads times in a zone that no log is in
}

// A draft is an entry while its layers are being read.
type draft struct {
	Entry
	layers      int // of docs in use
	errorText   []byte
	served      []byte      // the text of what may be a proxy's access line
	wrapperTime int64       // what a runtime or a collector stamped the line with
	serviceRole role.Role   // that gave Service
	pinned      role.Set    // what the user has placed, and inner layers must leave
	unsaid      grade.Level // the level if no layer has one
	floor       grade.Level // the least level, whatever the layers say
	faulty      bool        // there is an error, with or without text
	prefixed    bool
	byRuntime   bool // wrapperTime was taken as the line was written
	worded      bool // the message has been searched for a request and a duration
	general     bool // some layer needed the general path
}

// New returns a Parser.
func New(config Config) *Parser {
	return &Parser{config: config, reader: layout.NewReader(config.GeneralOnly), times: stamp.NewParser(config.Zone, config.Now)}
}

// Reset starts on a chunk of whole records, which ends in a newline and has
// layout.Padding readable bytes after it. The chunk is never written to.
func (p *Parser) Reset(chunk []byte, firstLine int64) {
	p.rest, p.line, p.Counts, p.batch.open = chunk, firstLine-1, Counts{}, false
	p.taken, p.kept = p.taken[:0], nil
}

// Next returns the next entry, and the parser to ask about it. Both are nil at the chunk's end.
func (p *Parser) Next() (*Entry, *Parser) {
	for {
		if p.batch.open {
			if e, owner := p.nextInBatch(); e != nil {
				return e, owner
			}
		}
		if len(p.rest) == 0 {
			return nil, nil
		}
		p.begin()
		if p.read() {
			p.finish()
			return &p.Entry, p
		}
	}
}

func (p *Parser) begin() {
	p.line++
	p.draft = draft{}
	p.Time, p.Level, p.Line, p.unsaid = stamp.None, grade.None, p.line, grade.None
	p.Duration, p.wrapperTime = -1, stamp.None
	p.arena.Reset()
	if p.config.NoteRoles {
		p.uses = p.uses[:0]
	}
}

// read takes a record's lines from the chunk. It reports false if they made no entry.
func (p *Parser) read() bool {
	rest, doc := p.rest, &p.docs[0]
	n := 0
	if rest[0] == '{' {
		n = p.reader.Match(rest, doc)
	}
	switch {
	case n > 0 && rest[n] == '\n':
		p.Raw, p.rest = rest[:n], rest[n+1:]
	case n > 0 && rest[n] == '\r' && rest[n+1] == '\n':
		p.Raw, p.rest = rest[:n], rest[n+2:]
	default:
		p.Raw, p.rest = cutLine(rest)
		p.peelFirst(doc)
		return p.readPiece(rest)
	}
	plan := p.plan(doc)
	if plan.Carrier >= 0 {
		p.first.reset()
		p.unwrap(&p.first, doc, plan)
		return p.readPiece(rest)
	}
	p.Counts.Fast++
	if p.config.NoteRoles {
		p.resolve(plan)
	} else if left := p.resolveUsual(doc, plan); left != 0 || plan.InfoByDefault {
		p.resolveRoles(plan, left)
	} else {
		p.layers, p.pinned = 1, plan.Pinned
	}
	return len(p.Message) > 0 && p.Message[0] != '{' || p.lookInside(p.Raw, doc, plan)
}

// readObject reads a record that is the object in the next layer.
func (p *Parser) readObject(object []byte, plan *role.Plan) bool {
	doc := &p.docs[p.layers]
	p.resolve(plan)
	return p.lookInside(object, doc, plan)
}

// lookInside looks for records inside an object whose roles are resolved.
func (p *Parser) lookInside(object []byte, doc *layout.Doc, plan *role.Plan) bool {
	if len(p.Message) == 0 {
		return !plan.Roles.Has(role.Batch) || !p.openBatch(object, doc, plan)
	}
	if p.Message[0] == '{' {
		p.readInner(p.Message, true)
	}
	return true
}

// plan returns the plan for doc, after opening any arrays that may hold roles.
func (p *Parser) plan(doc *layout.Doc) *role.Plan {
	plan, ok := doc.Layout.Plan.(*role.Plan)
	if ok && len(plan.Lists) == 0 {
		return plan
	}
	plan = p.planOf(doc.Layout)
	for depth, opened := 0, 0; depth < maxListDepth; depth++ {
		fresh := sort.SearchInts(plan.Lists, opened)
		if opened = len(doc.Layout.Paths); !p.reader.Expand(doc, plan.Lists[fresh:]) {
			break
		}
		plan = p.planOf(doc.Layout)
	}
	return plan
}

func (p *Parser) planOf(l *layout.Layout) *role.Plan {
	plan, ok := l.Plan.(*role.Plan)
	if !ok {
		plan = role.NewPlan(l.Paths, p.config.Fields)
		l.Plan = plan
	}
	return plan
}

// split splits text, which a newline follows, into doc if it is a JSON object.
func (p *Parser) split(text []byte, doc *layout.Doc) (ok, fast bool) {
	if n := p.reader.Match(text[:cap(text)], doc); n == len(text) {
		return true, true
	}
	return p.reader.Parse(text, doc) || p.reader.Parse(p.arena.Mend(text), doc), false
}

// finish settles what no single layer can.
func (p *Parser) finish() {
	if !p.worded && p.mayTellOfRequest() {
		p.readWords(p.Message)
	}
	if p.wrapperTime != stamp.None && p.wrapperTime != p.Time {
		p.settleTime()
	}
	if p.Level >= grade.Warn || p.Level == grade.None {
		p.readFlatTraces()
	}
	if len(p.errorText) > 0 && !bytes.Contains(p.Message, p.errorText) {
		p.Message = p.arena.Join(bytes.TrimRight(p.Message, ": "), ": ", p.errorText)
	}
	if p.Level == grade.None {
		p.Level = p.impliedLevel()
	}
	p.Level = max(p.Level, p.floor)
}

func (p *Parser) impliedLevel() grade.Level {
	if p.unsaid != grade.Info && (p.faulty || len(p.Class) > 0 || plain.LambdaFailed(p.Message)) {
		return grade.Error
	}
	return max(p.unsaid, grade.Info)
}

func (p *Parser) countMalformed() {
	for line := p.Line; line <= p.line; line++ {
		if p.Counts.Malformed++; len(p.Counts.MalformedAt) < maxMalformedAt {
			p.Counts.MalformedAt = append(p.Counts.MalformedAt, line)
		}
	}
}

// cutLine splits off the first line, without its ending or what a BOM or a truncated file leaves before it.
func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte("\n"))
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	const bom, recordSeparator = "\ufeff", 0x1e
	for len(line) > 0 {
		switch {
		case line[0] == 0 || line[0] == recordSeparator:
			line = line[1:]
		case line[0] == bom[0] && bytes.HasPrefix(line, []byte(bom)):
			line = line[len(bom):]
		default:
			return line, rest
		}
	}
	return line, rest
}
