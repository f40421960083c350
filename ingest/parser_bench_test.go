package ingest

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/bench/gen"
)

func padded(text []byte) []byte { return slices.Grow(slices.Clone(text), chunkPadding) }

func generated(t testing.TB, interleaved bool, records int64) []byte {
	var log bytes.Buffer
	if _, err := gen.Write(&log, gen.Config{Seed: 1, Records: records, Interleaved: interleaved}); err != nil {
		t.Fatal(err)
	}
	return padded(log.Bytes())
}

// BenchmarkParse reports the time for one record. The generated logs are too long for a branch predictor to learn.
func BenchmarkParse(b *testing.B) {
	const records = 40_000
	plain := generated(b, false, records)
	run := func(name string, log []byte, opts Options) {
		b.Run(name, func(b *testing.B) {
			p := newParser(opts)
			b.ReportAllocs()
			for b.Loop() {
				for p.next() == nil {
					p.reset(log, 1)
				}
			}
		})
	}
	run("plain", plain, Options{})
	run("interleaved", generated(b, true, records), Options{})
	run("general", plain, Options{GeneralOnly: true})
	for _, name := range []string{"docker-json-file.jsonl", "cri-containerd.log", "node-pino.jsonl", "python-structlog.jsonl", "otlp-file-exporter.jsonl"} {
		log, err := os.ReadFile("../testdata/dialects/" + name)
		if err != nil {
			b.Fatal(err)
		}
		run(name, padded(log), Options{})
	}
	run("text", padded([]byte("2026-03-01 12:00:00.123 INFO 7 --- [exec-1] c.e.Orders : order 12 created for user 7\n")), Options{})
	run("logfmt", padded([]byte(`time=2026-03-01T12:00:00.123Z level=INFO msg="order created" service=shop order=12`+"\n")), Options{})
	run("access", padded([]byte(`10.0.0.1 - - [01/Mar/2026:12:00:00 +0000] "GET /pay/1 HTTP/1.1" 200 12 "-" "curl/8"`+"\n")), Options{})
	trace := "java.io.IOException: closed" + strings.Repeat("\n\tat com.shop.cart.CartService.addItem(CartService.java:120)", 80)
	run("trace-in-field", padded(fmt.Appendf(nil, `{"level":"error","msg":"failed","stack_trace":%q}`+"\n", trace)), Options{})
	run("trace-in-message", padded(fmt.Appendf(nil, `{"level":"error","msg":%q}`+"\n", "failed\n"+trace)), Options{})
	run("trace-in-text", padded([]byte("2026-03-01 12:00:00 ERROR failed\n"+trace+"\n")), Options{})
	var flood []byte
	for i := range 200_000 {
		flood = fmt.Appendf(flood, `{"ts":1772366400,"level":"info","msg":"hello","key%d":1}`+"\n", i)
	}
	run("distinct-keys", padded(flood), Options{})
}

func BenchmarkDescribe(b *testing.B) {
	lines := bytes.Split(bytes.TrimSpace(generated(b, false, 1000)), []byte("\n"))
	d := NewDescriber(Options{})
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		d.Describe(lines[i%len(lines)])
	}
}
