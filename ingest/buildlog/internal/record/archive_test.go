package record

import (
	"bytes"
	"io"
	"testing"

	"github.com/logtriage/logtriage/ingest"
)

func TestAMonotonousLogIsNotTakenForABomb(t *testing.T) {
	text := append(bytes.Repeat([]byte("\n"), 24_000_000), "error: at last\n"...)
	var a archive
	var file bytes.Buffer
	if err := a.open(&file); err != nil {
		t.Fatal(err)
	}
	if a.write(text); a.close() != nil {
		t.Fatal(a.err)
	}
	r, err := ingest.OpenText(&file)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, text) {
		t.Errorf("read %d bytes of %d: %v", len(got), len(text), err)
	}
}
