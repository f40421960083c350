package frame

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

// exported is framed for a text whose start has been looked at. It leaves out blank lines.
func exported(t testing.TB, text string) (lines []string, originalLines int64) {
	in := bufio.NewReaderSize(strings.NewReader(text), 32<<10)
	if head, _ := in.Peek(in.Size()); !Needed(head) {
		return nil, 0
	}
	r := NewReader(in)
	out, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	n := int64(0)
	for line := range strings.Lines(string(out)) {
		n++
		if at := r.Take(1).Original(n); line != "\n" {
			lines = append(lines, fmt.Sprintf("%d %s", at, strings.TrimSuffix(line, "\n")))
		}
	}
	return lines, r.Lines()
}

var exportCases = []struct{ name, text, want string }{
	{"a title, semicolons and a cell of two lines", "\ufeffsep=;\r\nErrors;;\r\n\r\nLog Level;MESSAGE;Time [UTC]\r\nerror;\"a;\"\"b\"\"\r\nc\";1\r\n;;\r\ninfo;d;2\r\n",
		`5 {"Log_Level":"error","MESSAGE":"a;\"b\"\nc","Time":"1"}|8 {"Log_Level":"info","MESSAGE":"d","Time":"2"}`},
	{"tabs and no quoting", "time\tlevel\tmsg\tpod\n1\tinfo\t\"GET /\" 200\ta\n", `2 {"time":"1","level":"info","msg":"\"GET /\" 200","pod":"a"}`},
	{"separators in a message", "time,level,msg\n1,info,a, b\n", `2 {"time":"1","level":"info","msg":"a, b"}`},
	{"a quote that never closes", "time,level,msg\n1,info,\"a\n2,info,b\n", `2 {"time":"1","level":"info","msg":"a"}|3 {"time":"2","level":"info","msg":"b"}`},
	{"two exports joined", "time|level|msg\n1|info|a\ntime|level|msg\nstray\n", `2 {"time":"1","level":"info","msg":"a"}|4 stray`},
	{"a program's whole line", "Date,Host,Service,Message\n1,h,s,ERROR a\n", `2 {"Date":"1","Host":"h","Service":"s","log":"ERROR a"}`},
	{"Event Viewer", "Level,Date and Time,Source\nError,1,Disk,bad block\n", `2 {"Level":"Error","timestamp":"1","Source":"Disk","message":"bad block"}`},
	{"W3C fields that change", "#Fields: date time cs-uri-stem\n2026-03-01 12:00:00 /a\n#Fields: sc-status cs(Agent)\n500 -\n",
		`2 {"time":"2026-03-01T12:00:00Z","cs-uri-stem":"/a"}|4 {"sc-status":"500","cs(Agent)":""}`},
	{"the journal's binary field", "__CURSOR=s\nMESSAGE\n\x03\x00\x00\x00\x00\x00\x00\x00a\nb\nPRIORITY=3\n\n__CURSOR=t\n",
		`1 {"__CURSOR":"s","MESSAGE":"a\nb","PRIORITY":"3"}|7 {"__CURSOR":"t"}`},
	{"the journal, verbose", "Sun 2026-03-01 12:00:00.000001 UTC [s=1;i=2]\n    MESSAGE=a\n            b\n", `1 {"timestamp":"Sun 2026-03-01 12:00:00.000001 UTC","MESSAGE":"a\nb"}`},
	{"Format-List", "\nTimeCreated : 1\nMessage     : a\n\nTimeCreated : 2\n", `2 {"timestamp":"1","Message":"a"}|5 {"timestamp":"2"}`},
	{"YAML documents", "---\ntime: 1\nmsg: |-\n  a\n  b\n---\n: [\n---\ntime: &t 2\nmsg: *t\nn: ~\n", `2 {"time":"1","msg":"a\nb"}|7 : [|9 {"time":"2","msg":"t","n":null}`},
	{"YAML pasted with a fence", "```yaml\nid: 1\n \t\nn: 2\n---\ntime: 2\nmsg: a\n```\n", `2 {"id":"1","n":"2"}|6 {"time":"2","msg":"a"}`},
	{"a YAML list", "apiVersion: v1\nitems:\n- time: 1\n  msg: a\n  tags:\n  - x\n- time: 2\nkind: List\n", `3 {"time":"1","msg":"a","tags":["x"]}|7 {"time":"2"}`},
	{"newest first", "2026-03-01 12:00:03 c\n2026-03-01 12:00:02 \tat a.B.c(B.java:1)\n2026-03-01 12:00:01 a\nb\n",
		"3 2026-03-01 12:00:01 a|4 b|2 2026-03-01 12:00:02 \tat a.B.c(B.java:1)|1 2026-03-01 12:00:03 c"},
	{"a database client's table", "+--+\n| time | level | msg |\n+--+\n| 1 | info | a|\n+--+\n1 row in set (0.00 sec)\n", `4 {"time":"1","level":"info","msg":"a"}`},
	{"psql's table", " time | level | msg\n------+---\n 1 | info | a\n(1 row)\n", `3 {"time":"1","level":"info","msg":"a"}`},
	{"no header row", "2026-03-01T12:00:00Z,ERROR,api,\"a, b\"\n", `1 {"time":"2026-03-01T12:00:00Z","level":"ERROR","logger":"api","message":"a, b"}`},
	{"a dated title, and a zone in a heading", "2026-03-02 09:00:00 export\n# Time (UTC+01:00),Priority,Details,Service\n13:00,info,a,\"\"\"api\"\"\"\n",
		`3 {"Time":"13:00 UTC+01:00","level":"info","message":"a","Service":"api"}`},
	{"two columns for the message", "time,severity,jsonPayload.message,textPayload\n1,INFO,,a\n", `2 {"time":"1","severity":"INFO","textPayload":"a"}`},
	{"dates of which one shows the order", "time,level,msg\n2/03/2026 12:00,info,a\n13/03/2026 12:00,info,b\n",
		`2 {"time":"2026/03/02 12:00","level":"info","msg":"a"}|3 {"time":"2026/03/13 12:00","level":"info","msg":"b"}`},
	{"an array of lines", "[\n  \"2026-03-01 12:00:00 a\",\n  \"\\tb\"\n]\n", `2 {"log":"2026-03-01 12:00:00 a"}|3 {"log":"\tb"}`},
	{"Python's dicts", `{'time': 1772366400, 'msg': "it's \"é\"\n", 'a': (None, True), 'b': Decimal('1'), 'c': <A b>}` + "\n{'cut\n",
		`1 {"time": 1772366400, "msg": "it's \"é\"\n", "a": [null, true], "b": "Decimal('1')", "c": "<A b>"}|2 {'cut`},
	{"LTSV", "time:1772366400\treq:GET /\tstatus:502\nstray\n", `1 {"time":"1772366400","request":"GET /","status":"502"}|2 stray`},
	{"Fluent Bit's file", `a.b: [1772366400.5, {"msg":"a"}]` + "\n", `1 {"msg":"a","receivedAt":1772366400.5}`},

	{"prose with commas", "time, message and level are read\nfrom each, in turn\n", ""},
	{"a table inside a log", "2026-03-01 12:00:00 INFO dump\ntime,level,msg\n1,info,a\n", ""},
	{"lines that only look like YAML", "INFO: started\nERROR: failed\n", ""},
}

func TestExports(t *testing.T) {
	for _, c := range exportCases {
		lines, count := exported(t, c.text)
		if got := strings.Join(lines, "|"); got != c.want || got != "" && count != int64(strings.Count(c.text, "\n")) {
			t.Errorf("%s: %d lines; got\n%s, want\n%s", c.name, count, got, c.want)
		}
	}
}

func TestHugeBatchesComeInParts(t *testing.T) {
	const n = 50_000
	record := `{"eventTime":"2026-03-01T12:00:00Z","message":"a ], {\" b","items":[{},{}],"pad":"` + strings.Repeat("x", 20) + `"}`
	records := strings.Repeat(record+",", n-1) + record
	for around, divides := range map[string]bool{
		`{"logGroup":"g","tags":["a","b"],"Records":[%s],"next":1}`:            true,
		`{"data":{"result":[{"values":[{}]},{"logGroup":"g","values":[%s]}]}}`: true,
		`{"logGroup":"g","msg":"an order","items":[%s]}`:                       false,
		`{"logGroup":"g","dump":[%s]}`:                                         false,
	} {
		lines, _ := exported(t, fmt.Sprintf(around, records))
		found := 0
		for _, line := range lines {
			part := []byte(strings.TrimPrefix(line, "1 "))
			if found += bytes.Count(part, []byte(record)); !json.Valid(part) || !bytes.Contains(part, []byte(`"logGroup":"g"`)) {
				t.Fatalf("%s: a part is %.200s", around, part)
			}
		}
		if found != n || len(lines) > 1 != divides {
			t.Errorf("%s: %d records in %d parts", around, found, len(lines))
		}
	}
}

// FuzzExports holds that every line that comes out leads back to a line of the text.
func FuzzExports(f *testing.F) {
	for _, c := range exportCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, count := exported(t, text)
		for _, line := range lines {
			var at int64
			if _, err := fmt.Sscan(line, &at); err != nil || at < 1 || at > count || count > int64(strings.Count(text, "\n"))+1 {
				t.Fatalf("%q, of %d lines", line, count)
			}
		}
	})
}
