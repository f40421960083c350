package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

// The files in testdata were written by the commands that they are named for.
var commands = []string{"gzip", "zstd", "xz", "bzip2", "lz4"}

func sample(t testing.TB, command string) (packed, text string) {
	data, err := os.ReadFile("testdata/lines." + command)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 300 {
		text += fmt.Sprintf("line %d of the log\n", i+1)
	}
	return string(data), text
}

func textOf(r io.Reader) (string, error) {
	d := Open(r)
	defer d.Close() //nolint:errcheck // cannot fail
	d.Join()
	var text bytes.Buffer
	_, err := io.Copy(&text, d)
	return text.String(), err
}

func TestMembersAndText(t *testing.T) {
	check := func(name, data, want string) {
		t.Helper()
		if got, err := textOf(iotest.HalfReader(strings.NewReader(data))); got != want || err != nil {
			t.Errorf("%s: got %d bytes and %v, want %d", name, len(got), err, len(want))
		}
	}
	for _, command := range commands {
		packed, text := sample(t, command)
		check(command, packed, text)
		check(command+" twice", packed+packed, text+text)
		for size := HeadSize - magicSize - 2; size < HeadSize+2; size += 3 {
			plain := strings.Repeat("x", size) + "\n"
			check(command+" after text", plain+packed, plain+text)
		}
	}
	packed, text := sample(t, "gzip")
	zeros := strings.Repeat("\x00", 3*HeadSize)
	check("padded", packed+zeros+packed+zeros, text+text)
	check("between texts", "a\n"+packed+"b\n"+packed, "a\n"+text+"b\n"+text)
	check("after an unfinished line", "a"+packed, "a"+text)
	quoted := "body=" + packed[:40] + "\nnext\n"
	check("quoted in a line", quoted, quoted)
}

func TestCutOffDataNeverEndsCleanly(t *testing.T) {
	for _, command := range commands {
		packed, _ := sample(t, command)
		for size := magicSize; size < len(packed); size++ {
			if size > 30 && size < len(packed)-30 && size%50 != 0 {
				continue // the headers and footers are where decoders go wrong
			}
			if _, err := textOf(strings.NewReader(packed[:size])); err == nil {
				t.Errorf("%s cut to %d of %d bytes gave no error", command, size, len(packed))
			}
		}
	}
}

func TestAMemberHasOnlyItsShare(t *testing.T) {
	r := Share{Archive: 1000, Fraction: 0.01}.Open(&endless{data: bytes.Repeat([]byte{'\n'}, 1000)})
	if n, err := io.Copy(io.Discard, r); !errors.Is(err, ErrEndless) || n > freeLines/100+guardStep {
		t.Errorf("stopped after %d bytes with %v", n, err)
	}
}

func FuzzParts(f *testing.F) {
	for _, command := range commands {
		packed, _ := sample(f, command)
		f.Add("text\n" + packed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		whole, err := textOf(strings.NewReader(data))
		if got, other := textOf(iotest.OneByteReader(strings.NewReader(data))); got != whole || (err == nil) != (other == nil) {
			t.Errorf("got %q and %v at once, but %q and %v by the byte", whole, err, got, other)
		}
	})
}
