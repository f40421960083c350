package frame

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

const (
	separators = ",;\t|"
	// maxTitleLines is more than any tool writes above its header row.
	maxTitleLines = 12
	// maxNameBytes is room for a dotted path, such as that of a Kubernetes label.
	maxNameBytes = 120
	// maxHeadlessColumns leaves out PostgreSQL's csvlog, and other rows too wide to guess their message.
	maxHeadlessColumns = 8
	// maxRowLines is more than a stack trace has. A quote that is open for longer was never closed.
	maxRowLines = 2000
)

// postgresColumns are those of PostgreSQL's csvlog, which has no header row. Later versions have added to the first 22.
var postgresColumns = strings.Fields(`log_time user_name database_name process_id connection_from session_id session_line_num command_tag
	session_start_time virtual_transaction_id transaction_id error_severity sql_state_code message detail hint internal_query
	internal_query_pos context query query_pos location client_application backend_type leader_pid query_id`)

// A table reads CSV with any usual separator.
type table struct {
	cells
	keys    []string
	message int    // the column that takes any cells too many, or -1
	texts   []int  // the columns that may hold the message, if several do
	time    int    // the column of times
	zone    string // as its heading names it
	order   dateOrder
	header  []byte // the header row, which comes again where exports are joined
	titles  int64  // lines up to the header row
	framed  bool   // each row starts and ends with a bar, as in Markdown

	queue []numbered // lines that were read for a row whose quote never closed
	row   []byte
	out   object
}

type numbered struct {
	text   []byte
	number int64
}

// cells splits rows.
type cells struct {
	separator byte
	source    bytes.Reader
	csv       *csv.Reader
}

// split returns a row's cells, valid until the next call.
func (c *cells) split(row []byte) []string {
	if c.csv == nil {
		c.csv = csv.NewReader(&c.source)
		c.csv.FieldsPerRecord, c.csv.LazyQuotes, c.csv.ReuseRecord = -1, true, true
	}
	c.csv.Comma, c.csv.TrimLeadingSpace = rune(c.separator), c.separator > ' '
	c.source.Reset(row)
	fields, _ := c.csv.Read() // lazy quotes leave only the error of an empty row
	if _, err := c.csv.Read(); err == nil {
		c.csv = nil // the row was more than one, and the rest must not stay in the buffer
		return nil
	}
	return fields
}

// inQuotes reports whether a quoted cell is open at the end of line.
func (c *cells) inQuotes(line []byte, open bool) bool {
	for i, atStart := 0, !open; i < len(line); i++ {
		switch b := line[i]; {
		case b != '"':
			atStart = !open && (b == c.separator || b == ' ' && atStart)
		case !open:
			open, atStart = atStart, false
		case i+1 < len(line) && line[i+1] == '"':
			i++
		default:
			open = false
		}
	}
	return open
}

func detectTable(head []byte) export {
	number, rest := int64(0), head
	for line := range bytes.Lines(head) {
		rest, line = rest[len(line):], trimLine(line)
		if number++; number > maxTitleLines {
			break
		}
		for _, separator := range []byte(separators) {
			if t := newTable(line, rest, separator); t != nil {
				t.titles = number
				return t
			}
		}
		if t := newHeadless(line, rest); t != nil {
			t.titles = number - 1
			return t
		}
		// A record is no title, though the first line may give the date of the export.
		if hasTime(line) && (number > 1 || !isDatedTitle(line, rest)) || bytes.HasPrefix(line, []byte("{")) {
			return detectPostgres(head)
		}
	}
	return nil
}

// isDatedTitle reports whether a line with a time has no level, and no other line with a time right below it.
func isDatedTitle(line, rest []byte) bool {
	next, _, _ := bytes.Cut(rest, []byte{'\n'})
	return bytes.Count(line, []byte{','}) < maxHeadlessColumns && !hasTime(trimLine(next)) &&
		!slices.ContainsFunc(bytes.Fields(line), func(word []byte) bool {
			return grade.Word(bytes.Trim(word, "[]:")) >= grade.Info && string(word) != "log"
		})
}

// unquoted takes off the second pair of quotes that Datadog puts around a value.
func unquoted(cell string) string {
	if n := len(cell); n > 2 && cell[0] == '"' && strings.IndexByte(cell[1:], '"') == n-2 {
		return cell[1 : n-1]
	}
	return cell
}

// newTable returns a table if line names a log's columns, and rest starts with a row of them.
func newTable(line, rest []byte, separator byte) *table {
	if bytes.IndexByte(line, separator) < 0 || len(line) == 0 || line[0]-'0' < 10 {
		return nil
	}
	t := &table{cells: cells{separator: separator}, header: bytes.Clone(line), message: -1}
	t.framed = separator == '|' && line[0] == '|' && line[len(line)-1] == '|'
	names := slices.Clone(t.split(t.unframed(line)))
	if len(names) < 2 || slices.ContainsFunc(names, func(name string) bool { return len(name) > maxNameBytes || strings.ContainsAny(name, `={"`) }) {
		return nil
	}
	keys, roles := keysOf(names)
	row, below, _ := bytes.Cut(bytes.TrimLeft(rest, "\r\n"), []byte{'\n'})
	if isRule(row) {
		row, _, _ = bytes.Cut(below, []byte{'\n'})
	}
	width := len(t.split(t.unframed(trimLine(row))))
	if width == len(keys)+1 && roles&saysSomething == 0 && roles.Has(role.Time) && roles.Has(role.Level) { // Event Viewer leaves its last column unnamed
		keys, roles = append(keys, "message"), roles|1<<role.Message
	}
	if roles&saysSomething == 0 || !roles.Has(role.Time) && !roles.Has(role.Level) || width < 2 && len(row) > 0 && !t.inQuotes(row, false) {
		return nil
	}
	plan := role.NewPlan(keys, nil)
	if texts := slices.Concat(plan.Of(role.Message), plan.Of(role.Line)); len(texts) > 1 {
		for _, c := range texts {
			t.texts = append(t.texts, c.Slot)
		}
	}
	if roles.Has(role.Time) {
		t.time = plan.First(role.Time)
		if m := zoneInName.FindStringSubmatch(names[t.time]); m != nil {
			t.zone = m[1]
		}
		t.learnOrder(rest)
	}
	if plan.Roles.Has(role.Message) {
		t.message = plan.First(role.Message)
	} else {
		t.message = plan.Carrier
	}
	t.keys = keys
	return t
}

func detectPostgres(head []byte) export {
	const severity, fewest = 11, 14 // the first line may end within its message
	t := &table{cells: cells{separator: ','}, keys: postgresColumns, message: -1}
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	if bytes.Count(line, []byte{','}) < fewest-1 {
		return nil
	}
	if row := t.split(line); len(row) < fewest || grade.Word([]byte(row[severity])) == grade.None || len(row[severity+1]) != len("00000") {
		return nil
	}
	return t
}

// newHeadless knows CSV with no header row, by a time, a level and a last cell that is quoted in some row.
// Without quotes, such rows read as well as text.
func newHeadless(line, rest []byte) *table {
	for _, separator := range []byte(",;") {
		t := &table{cells: cells{separator: separator}}
		row := t.split(line)
		level := slices.IndexFunc(row, func(cell string) bool { return grade.Word([]byte(cell)) != grade.None })
		if level < 1 || level == len(row)-1 || len(row) > maxHeadlessColumns || !quotedLastCell.Match(line) && !quotedLastCell.Match(rest) {
			continue
		}
		for i := range row {
			t.keys = append(t.keys, keyOf("", i))
		}
		t.message = len(row) - 1
		t.keys[0], t.keys[level], t.keys[t.message] = "time", "level", "message"
		if level == 1 && len(row) == 4 {
			t.keys[2] = "logger"
		}
		if _, n, _ := stamp.NewParser(time.UTC, time.Now()).Prefix([]byte(row[0])); n == len(row[0]) && !strings.ContainsAny(row[t.message], "{}") {
			return t
		}
	}
	return nil
}

var quotedLastCell = regexp.MustCompile(`(?m)[,;]"[^\n]*"\r?$`)

func (t *table) learnOrder(rows []byte) {
	for line := range bytes.Lines(rows) {
		if row := t.split(t.unframed(trimLine(line))); t.time < len(row) {
			t.order.learn(strings.TrimSpace(row[t.time]))
		}
	}
}

func (t *table) unframed(line []byte) []byte {
	if !t.framed {
		return line
	}
	return bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("|")), []byte("|"))
}

// isRule reports whether a line has only separators, or is one that a table is drawn with.
func isRule(line []byte) bool { return len(bytes.Trim(line, separators+` "+-=:`+"\r")) == 0 }

// rowCount is what a database's client prints below a table.
var rowCount = regexp.MustCompile(`^(?:\(\d+ rows?\)|\d+ rows? in set\b.*)$`)

func (t *table) next(r *Reader) ([]byte, int64) {
	if len(t.queue) == 0 {
		return r.readLine()
	}
	line := t.queue[0]
	t.queue = t.queue[1:]
	return line.text, line.number
}

func (t *table) step(r *Reader) bool {
	queued := len(t.queue) > 0
	line, number := t.next(r)
	if number == 0 {
		return false
	}
	if number <= t.titles || bytes.Equal(line, t.header) || isRule(line) || t.separator == '|' && bytes.IndexByte(line, '|') < 0 && rowCount.Match(line) {
		r.emit(nil, number)
		return true
	}
	t.row = append(t.row[:0], t.unframed(line)...)
	if !queued && t.inQuotes(line, false) {
		t.readOn(r, number)
	}
	r.emit(t.record(), number)
	return true
}

// readOn adds the lines of a quoted cell to the row. If the quote never closes, they are rows of their own.
func (t *table) readOn(r *Reader, first int64) {
	size := len(t.row)
	for n := 0; n < maxRowLines && len(t.row) < maxRecordBytes; n++ {
		line, number := r.readLine()
		if number == 0 {
			break
		}
		if t.row = append(append(t.row, '\n'), line...); !t.inQuotes(line, true) {
			if len(t.split(t.row)) >= t.fewest() {
				return
			}
			break
		}
	}
	for line := range bytes.Lines(bytes.Clone(t.row[min(size+1, len(t.row)):])) {
		first++
		t.queue = append(t.queue, numbered{trimLine(line), first})
	}
	t.row = t.row[:size]
}

// fewest is how many cells a row needs. Some writers leave out the empty ones at its end.
func (t *table) fewest() int { return max(t.message+1, 2) }

// record returns the row as an object, or as it is if it does not fit the columns.
func (t *table) record() []byte {
	if len(t.row) > maxRecordBytes {
		return t.row
	}
	row := t.split(t.row)
	if len(row) < len(t.keys) { // a quote at a cell's start may be the log's own
		if raw := strings.Split(string(t.row), string(t.separator)); len(raw) == len(t.keys) && t.separator == '\t' || len(row) < t.fewest() {
			row = raw
		}
	}
	if extra := len(row) - len(t.keys); extra > 0 && t.message >= 0 { // separators in a message that nobody quoted
		if raw := strings.Split(string(t.row), string(t.separator)); len(raw) == len(row) {
			row = raw
		}
		whole := strings.TrimRight(strings.Join(row[t.message:t.message+extra+1], string(t.separator)), string(t.separator))
		row = slices.Replace(row, t.message, t.message+extra+1, whole)
	}
	if len(row) < t.fewest() || len(row) > len(t.keys) {
		return t.row
	}
	for i, cell := range row {
		if i != t.message {
			cell = unquoted(strings.TrimSpace(cell))
		}
		if cell == "" && slices.Contains(t.texts, i) {
			continue
		}
		if i == t.time && i != t.message {
			if cell = t.order.spelled(cell); t.zone != "" && strings.Contains(cell, ":") {
				cell += " " + t.zone
			}
		}
		t.out.add(t.keys[i], []byte(cell))
	}
	return t.out.end()
}
