package decode

import (
	"bytes"
	"errors"
	"fmt"
)

// One byte in eleven of random data is a control character that text has no use for; a third of that is no text.
const bytesPerControl = 32

// foreign lists the formats that turn up among logs and are not read.
var foreign = [...]struct {
	offset       int
	magic        string
	what, remedy string
}{
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it first"},
	{0, "LPKSHHRH", "a systemd journal", "export it with journalctl --all -o json --file"},
	{0, "ElfFile\x00", "a Windows event log", "export it as JSON"},
	{0, "PAR1\x15", "a Parquet file", "export it as JSON"},
	{0, "SQLite format 3\x00", "an SQLite database", "export it as JSON"},
	{0, "\x7fELF", "a program or core dump", "leave it out"},
	{0, "%PDF-", "a PDF document", "leave it out"},
}

// CheckText returns an error that says what head is the start of, unless that is text.
func CheckText(head []byte) error {
	for _, f := range foreign {
		if len(head) > f.offset && bytes.HasPrefix(head[f.offset:], []byte(f.magic)) {
			return fmt.Errorf("unsupported binary file (%s), skipped: %s", f.what, f.remedy)
		}
	}
	if isBinary(head) {
		return errors.New("binary file, skipped: logs must be UTF-8, or UTF-16 with a byte-order mark")
	}
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(bytes.Trim(head, "\r"), '\r') >= 0 {
		return errors.New(`its lines end in a carriage return alone, skipped: pipe it through tr '\r' '\n'`)
	}
	return nil
}

func isBinary(head []byte) bool {
	if bytes.HasPrefix(bytes.TrimLeft(head, "\x00\uFEFF \t"), []byte(`{"`)) || bytes.Contains(head, []byte("\n{\"")) {
		return false
	}
	size, controls := 0, 0
	for i, c := range head {
		if c == 0 && (i == 0 || head[i-1] == 0) {
			continue // a run of NULs is one hole
		}
		size++
		if c < '\a' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls > 1 && controls*bytesPerControl > size
}
