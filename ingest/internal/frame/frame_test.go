package frame

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// framed returns the framed lines of in, each after the line of the original that it starts on.
func framed(t testing.TB, in io.Reader) (lines []string, originalLines int64) {
	r := NewReader(bufio.NewReaderSize(in, 16))
	out, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		lines = append(lines, fmt.Sprintf("%d %s", r.Take(1).Original(int64(len(lines)+1)), strings.TrimSuffix(line, "\n")))
	}
	return lines, r.Lines()
}

var documents = []struct{ name, text, want string }{
	{"array", `[{"a":1}, {"b":"] }, \" {"}]`, `1 {"a":1}|1 {"b":"] }, \" {"}`},
	{"arrays in a row", "[{\"a\":1}]\n[{\"b\":2}][{\"c\":3}]\n", `1 {"a":1}|2 {"b":2}|2 {"c":3}`},
	{"other elements", "[{\"a\":1},null,\n\"x y\", [1, 2], 3\n]", `1 {"a":1}|1 null|2 "x y"|2 [1,2]|2 3`},
	{"objects", "{\n  \"a\": [\n    {\n      \"b\": 1\n    }\n  ]\n}{\n  \"c\": 2\n}\n", `1 {"a":[{"b":1}]}|7 {"c":2}`},
	{"no indentation", "[\n{\n\"a\": [\n{\n\"b\": 1\n},\n{}\n]\n}\n]", `2 {"a":[{"b":1},{}]}`},
	{"first key beside the brace", "{\"a\": 1,\n \"b\": 2}\n", `1 {"a":1,"b":2}`},
	{"indented start", "\n  [ {\n \"a\" : 1\n}, {\n \"a\" : 2\n} ]", `1 |2 {"a":1}|4 {"a":2}`},
	{"text around", "Saved logs\n[\n {\"a\":1}\n]\n2 rows\n  {\n  \"x\": 1", `1 Saved logs|3 {"a":1}|5 2 rows|6   {|7   "x": 1`},
	{"text inside", "[\n {\"a\":1},\nwarning: slow\n {\"b\":2}\n]", `2 {"a":1}|3 warning: slow|4 {"b":2}`},
	{"a lost brace spoils one record", "[\n {\n  \"a\": 1,\n {\n  \"b\": 2\n }\n]", `2 {"a":1,|4 {"b":2}`},
	{"a lost quote spoils one record", "{\n \"a\": \"x\n}\n{\n \"b\": 2\n}", `1 {"a":"x}|4 {"b":2}`},
	{"joining repairs no number", "{\n \"a\": 1\n  2\n}", `1 {"a":1 2}`},
}

func TestFraming(t *testing.T) {
	for _, d := range documents {
		lines, _ := framed(t, strings.NewReader(d.text))
		if got := strings.Join(lines, "|"); got != d.want || !Needed([]byte(d.text)) {
			t.Errorf("%s: needed is %t, and got\n%s, want\n%s", d.name, Needed([]byte(d.text)), got, d.want)
		}
	}
}

func TestLinesThatOnlyLookLikeDocuments(t *testing.T) {
	for _, first := range []string{
		`{"a":1}`, `{`, `{"a":`, `{"a":1,`, `{"a":[`, `{"a":{`, `{"a":"cut, `,
		`[INFO] started`, `[2026-03-10 02:35:10] started`, `[{pool-1}] started`, `[] started`, `[1, 2]`,
		"payload: [\n  {\n    \"a\": 1\n  }\n]", "{\n  code: 'ENOENT'\n}",
	} {
		if text := first + "\n{\"b\":2}\n{\"c\":3}\n"; Needed([]byte(text)) {
			t.Errorf("%q was taken for a document", text)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, d := range documents {
		f.Add(d.text)
	}
	f.Add(`{"a":[1,-2.5e3,{"b":null}],"c":"\\","d":{}}`)
	f.Fuzz(func(t *testing.T, text string) {
		lines, count := framed(t, strings.NewReader(text))
		if slow, _ := framed(t, iotest.OneByteReader(strings.NewReader(text))); fmt.Sprint(slow) != fmt.Sprint(lines) {
			t.Fatalf("%q when read at once, and %q a byte at a time", lines, slow)
		}
		checkNothingLost(t, text, lines, count)
		if strings.HasPrefix(text, `{"`) && json.Valid([]byte(text)) {
			checkRoundTrip(t, text)
		}
	})
}

// checkNothingLost holds that only punctuation goes, and that lines map forwards and inside the text.
func checkNothingLost(t *testing.T, text string, lines []string, count int64) {
	content := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ",", "", "[", "", "]", "", "\x00", "", "\xef", "", "\xbb", "", "\xbf", "")
	var kept strings.Builder
	var previous, at int64
	for _, line := range lines {
		if _, err := fmt.Sscan(line, &at); err != nil || at < max(previous, 1) || at > count {
			t.Fatalf("%q follows line %d, of %d", line, previous, count)
		}
		_, rest, _ := strings.Cut(line, " ")
		kept.WriteString(rest)
		previous = at
	}
	if content.Replace(kept.String()) != content.Replace(text) {
		t.Fatalf("%q became %q", text, lines)
	}
}

// checkRoundTrip holds that an array of an object, however indented, gives that object back.
func checkRoundTrip(t *testing.T, object string) {
	for _, indent := range []string{"", "  ", "\t"} {
		var compact, pretty bytes.Buffer
		if json.Compact(&compact, []byte(object)) != nil || json.Indent(&pretty, []byte("["+object+","+object+"]"), "", indent) != nil {
			return // nested too deeply for encoding/json
		}
		lines, _ := framed(t, &pretty)
		if len(lines) != 2 || lines[0] != "2 "+compact.String() || !strings.HasSuffix(lines[1], " "+compact.String()) {
			t.Fatalf("two of %s became %q", &compact, lines)
		}
	}
}
