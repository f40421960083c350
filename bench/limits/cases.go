//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	many      = 2_000_000
	rareClass = "DiskFull"
	rareLine  = `{"ts":"2026-03-10T02:00:00Z","level":"error","service":"db","error_class":"` + rareClass + `","message":"no space left"}` + "\n"
)

var cases = []limitCase{
	{name: "templates", records: many + 1, says: "too many distinct templates",
		write: flood(`"level":"error","service":"api","error_class":"Refused","message":"%[1]s %[2]s at %[1]s"`)},
	{name: "classes", records: many + 1, says: "too many distinct classes", losesRare: true,
		write: flood(`"level":"error","service":"api","error_class":"%[1]sError","message":"failed"`)},
	{name: "classes-16-workers", records: many + 1, args: []string{"--workers", "16"}, write: classesInServices},
	{name: "classes-baseline", records: many + 1, baseline: true, write: classesInServices},
	{name: "classes-html", page: true, write: classesInServices},
	{name: "services", records: many + 1, says: "too many distinct services",
		write: flood(`"level":"error","service":"%[1]s","error_class":"Refused","message":"failed"`)},
	{name: "layouts", records: many + 1,
		write: flood(`"level":"error","%[1]s":1,"service":"api","message":"failed","%[2]s":{"%[1]s":true}`)},
	{name: "values", records: many + 1, args: []string{"--by", "tenant"}, says: "too many distinct --by values",
		write: flood(`"level":"error","service":"api","message":"failed","tenant":"%[1]s"`)},
	{name: "traces", records: many + 1,
		write: flood(`"level":"error","service":"api","message":"failed","trace_id":"%[1]s%[2]s"`)},
	{name: "invalid-utf8", records: many + 1,
		write: flood("\"level\":\"error\",\"service\":\"\xff\xfe\",\"message\":\"caf\xe9 \xc3 closed\",\"user\":\"\xf0%[1]s\"")},
	{name: "centuries", records: many + 1, write: timed(func(i int64) int64 { return -8e9 + i*7919%many*8000 })},
	{name: "backwards", records: many + 1, write: timed(func(i int64) int64 { return start - i })},
	{name: "keys", records: 3, write: around(func(w *bufio.Writer) {
		fmt.Fprint(w, `{"message":"wide"`)
		for i := range int64(many) {
			fmt.Fprintf(w, `,"%s":1`, word(i))
		}
		fmt.Fprintln(w, "}")
	})},
	{name: "line-16MiB", records: 22, write: around(func(w *bufio.Writer) {
		for range 20 {
			longLine(w, 16<<20)
		}
	})},
	{name: "line-1GB", records: 2, status: 2, says: "line 2 is longer than the limit",
		write: around(func(w *bufio.Writer) { longLine(w, 1e9) })},
	{name: "export-189MB", records: 1_400_001, write: export("Records", 1_400_000)},
	{name: "exports-54MB", records: 4*400_000 + 1, files: 4, write: export("events", 400_000)},
	{name: "nesting", records: 2, says: "1 malformed line", write: around(func(w *bufio.Writer) {
		fmt.Fprintln(w, strings.Repeat(`{"a":[`, 500_000)+strings.Repeat("]}", 500_000))
	})},
	{name: "bomb", status: 2, says: "decompress", write: bomb(`{"level":"info","message":"again"}` + "\n")},
	{name: "bomb-blank", status: 2, says: "decompress", write: bomb("\n")},
	{name: "bomb-line", status: 2, says: "decompress", write: bomb("a")},
}

// start is the time of the rare error.
const start = 1773108000

// word spells a number in letters that the masker leaves alone.
func word(n int64) string {
	const consonants, vowels = "bdfgklmnprstv", "aeiou"
	var letters []byte
	for range 4 {
		letters = append(letters, consonants[n%13], vowels[n/13%5])
		n /= 65
	}
	return string(letters)
}

// flood writes many records, each with two words of its own in its fields, and the rare error among them.
func flood(fields string) func(*bufio.Writer) {
	return func(w *bufio.Writer) {
		for i := range int64(many) {
			if i == many*3/4 {
				fmt.Fprint(w, rareLine)
			}
			fmt.Fprintf(w, `{"ts":%[3]d,`+fields+"}\n", word(i), word(i*7), start-many/100+i/50)
		}
	}
}

// classesInServices writes as many classes as are kept by name, the rare one included, each in 5 services.
func classesInServices(w *bufio.Writer) {
	const classes, services = 9999, 5
	fmt.Fprint(w, rareLine)
	for i := range int64(many) {
		fmt.Fprintf(w, `{"ts":%d,"level":"error","service":"%s","error_class":"%sError","message":"request %d failed"}`+"\n",
			start-many/100+i/50, word(i/classes%services), word(i%classes), i)
	}
}

func timed(second func(i int64) int64) func(*bufio.Writer) {
	return func(w *bufio.Writer) {
		fmt.Fprint(w, rareLine)
		for i := range int64(many) {
			fmt.Fprintf(w, `{"ts":"%s","level":"error","message":"failed"}`+"\n", time.Unix(second(i), 0).UTC().Format(time.RFC3339))
		}
	}
}

// around puts an ordinary record before what write writes, and the rare error after it.
func around(write func(*bufio.Writer)) func(*bufio.Writer) {
	return func(w *bufio.Writer) {
		fmt.Fprintln(w, `{"ts":"2026-03-10T01:59:00Z","level":"info","message":"started"}`)
		write(w)
		fmt.Fprint(w, rareLine)
	}
}

// export writes one line: an object with n records of 135 bytes under key, and the first time the rare error.
func export(key string, n int) func(*bufio.Writer) {
	last, written := ","+strings.TrimSpace(rareLine), 0
	return func(w *bufio.Writer) {
		fmt.Fprintf(w, `{"%s":[`, key)
		for i := range n {
			if i > 0 {
				fmt.Fprint(w, ",")
			}
			fmt.Fprintf(w, `{"timestamp":%d,"level":"info","service":"api","message":"served order %07d to a customer of the shop","took":%03d}`, (start-n/100+i/100)*1000, written+i, 100+i%900)
		}
		fmt.Fprintln(w, last+"]}")
		last, written = "", written+n
	}
}

func longLine(w io.Writer, size int) {
	fmt.Fprint(w, `{"level":"info","message":"`)
	words := strings.Repeat("payload ", 1024)
	for range size / len(words) {
		fmt.Fprint(w, words)
	}
	fmt.Fprintln(w, `"}`)
}

// bomb writes the rare error and then 100 GB of text, in a few MB of zstd.
func bomb(text string) func(*bufio.Writer) {
	return func(w *bufio.Writer) {
		encoder, _ := zstd.NewWriter(nil) // fails only for bad options
		fmt.Fprintf(w, "%s", encoder.EncodeAll([]byte(rareLine), nil))
		frame := encoder.EncodeAll([]byte(strings.Repeat(text, 8<<20/len(text))), nil)
		for range 12_000 {
			fmt.Fprintf(w, "%s", frame)
		}
	}
}
