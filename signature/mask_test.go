package signature_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/bench/gen"
	"github.com/logtriage/logtriage/signature"
)

func mask(message string) string { return string(signature.Mask(nil, []byte(message))) }

// masked pairs a message with its template.
var masked = [][2]string{
	// Numbers and units.
	{"retry 3 of 10, balance -5.25, total 1,234,567.50", "retry <num> of <num>, balance <num>, total <num>"},
	{"took 200ms or 5s or 1m30.5s or 3 seconds or 12µs", "took <duration> or <duration> or <duration> or <duration> or <duration>"},
	{"wrote 6.0 KB of 512MiB at 45%", "wrote <size> of <size> at <num>%"},
	{"sent 3 MBytes at 12 Mbps in 4 Seconds", "sent <size> at <size> in <duration>"},
	{"progress.......7", "progress.......<num>"},
	// Times.
	{"at 2024-01-02T10:11:12.123Z.", "at <time>."},
	{"at 2024-01-02 10:11:12,123 +0100 by cron", "at <time> by cron"},
	{"since Mon, 02 Jan 2006 15:04:05 GMT", "since <time>"},
	{"since Sat May  4 07:00:00 CST 2013", "since <time>"},
	{"[10/Oct/2000:13:55:36 -0700] and 01/02/2024 1:05 PM", "[<time>] and <time>"},
	{"due March 3rd", "due <time>"},
	{"it may 5 times", "it may <num> times"},
	// Ids.
	{"event 550e8400-e29b-41d4-a716-446655440000 at 0x7ffe1234", "event <id> at <id>"},
	{"charge ord_8Kx2mQ for ord_KxamQb by xKqPzRtw", "charge <id> for <id> by <id>"},
	{"tenant t-481 on worker3 in us-east-1", "tenant <id> on <id> in <id>"},
	{"lock on com.shop.Cart@1a2b3c", "lock on <id>"},
	// Addresses.
	{"dial tcp 10.0.0.1:443: i/o timeout", "dial tcp <addr>: i/o timeout"},
	{"dial tcp [2001:db8::1]:443: i/o timeout", "dial tcp <addr>: i/o timeout"},
	{"from fe80::1%eth0 or ::1 or ::ffff:10.0.0.1 or aa:1b:cc:dd:ee:ff", "from <addr> or <addr> or <addr> or <addr>"},
	{"lookup db.example.com:5432 for ann.lee+x@example.org.", "lookup <addr> for <email>."},
	{"fetch https://example.com/a?b=1#c, then stop", "fetch <url>, then stop"},
	{"dial cdn.shop.tv:443 or localhost:50051 from cart.pb.go:12", "dial <addr> or <addr> from cart.pb.go:<num>"},
	// Paths.
	{"cannot convert invoice.pdf as config.yaml says", "cannot convert <path> as config.yaml says"},
	{`open C:\Users\bob\a.txt: denied`, "open <path>: denied"},
	{"open /home/josé/a.txt or ./b or ~/c.", "open <path> or <path> or <path>."},
	{"src/main.go:12:34: undefined", "<path>:<num>:<num>: undefined"},
	// Quotes, lists and objects.
	{`can't find 'bob' in "the admins"`, `can't find '<str>' in "<str>"`},
	{`name="a b" error="connection refused"`, `name="<str>" error="connection refused"`},
	{`job "tidy" is now 'paused'`, `job "<str>" is now 'paused'`},
	{`no match: "red shoes", cannot save: "disk is full"`, `no match: "<str>", cannot save: "disk is full"`},
	{"ids [1, 2, 3] and hosts 10.0.0.1, 10.0.0.2", "ids [<list>] and hosts <addr>…"},
	{"[load][Find cart] saving [Item(id=1, tags=[a]), Item(id=2, tags=[])]: deadlock", "[load][Find cart] saving [<list>]: deadlock"},
	{"got Cart(id=7, owner=User(id=1, name=ann), open=true)", "got Cart(id=<num>, owner=User(<data>), open=true)"},
	{`sent {"a":1,"b":{"c":2}} twice`, "sent {<data>} twice"},
	{`body {"error":"rate_limited","id":"abc"}`, `body {"error":"rate_limited","id":"<str>"}`},
	// Requests.
	{"GET /pay/48213 504", "GET /pay/<id> 504"},
	{"POST /v2/users/ann@example.com/orders/ord_8Kx2mQ?x=1 201 12ms", "POST /v2/users/<id>/orders/<id> 201 <duration>"},
	{`10.0.0.1 "GET / HTTP/1.1" 200 512`, `<addr> "GET /" 200 <num>`},
	{"GET https://example.com/charges/7 failed: 429 Too Many Requests", "GET <url>/charges/<id> failed: 429 Too Many Requests"},
	{"method=GET path=/orders/123 status=500", "method=GET path=/orders/<id> status=500"},
	{"call to /api/orders/55 failed with 502", "call to /api/orders/<id> failed with 502"},
	{"GET /teams/o'hara 12ms 503 404", "GET /teams/o'hara <duration> 503 <num>"},
	{`| 503 | 3ms | 10.0.0.1 | GET "/pay/7"`, `| 503 | <duration> | <addr> | GET "/pay/<id>"`},
	{"GET /pay 200 404", "GET /pay 200 <num>"},
	// Numbers that only look like codes.
	{"query returned 200 rows", "query returned <num> rows"},
	{"error: 3 of 5 shards for zip code 94107", "error: <num> of <num> shards for zip code <num>"},
	{"error code PAY-4012 for order ORD-12345", "error code PAY-4012 for order <id>"},
	// Text without spaces.
	{"用户12345登录失败，耗时200毫秒，来自10.0.0.1，状态码503", "用户<num>登录失败，耗时<duration>，来自<addr>，状态码503"},
	{"ユーザー「田中」の注文ord_8Kx2mQが１２件あります", "ユーザー「<str>」の注文<id>が<num>件あります"},
	{"【库存】商品【蓝牙耳机】变为【已售罄】，原因：“超卖”", "【库存】商品【<str>】变为【已售罄】，原因：“超卖”"},
	{"文件/var/log/app.log不存在", "文件<path>不存在"},
	// Blanks and bytes that are not text.
	{"  one\r\n\ttwo   \x1b[31mthree\x1b[0m \u202efour ", "one two three four"},
	{"bad \xff\xfe byte", "bad \ufffd byte"},
	{"", ""},
}

// kept are messages in which nothing varies.
var kept = []string{
	"decade faced added cafe facade effaced",
	"invalid utf8 in s3 object over http2, sha256 and x509 too",
	"AmazonS3Exception in getHTTPResponse of java.net.XMLHttpRequest on macOS",
	"max_retries reached in mod_proxy, read/write and/or I/O",
	"exit code 139, exit status 1, exited with 137, errno=111, signal 9",
	"status 404, statusCode: 500, HTTP 401, upstream returned 503 after all",
	"child died with 139, status=203/EXEC, the script returned 127",
	"billing returned 503 retry=no",
	"ORA-00942 or E11000 or SQLSTATE[23505] or HRESULT = 0x80070005",
	"503 from billing (404) at last: 502",
	"</body> std::vector [REDACTED] <*>",
}

func TestMask(t *testing.T) {
	cases := masked
	for _, message := range kept {
		cases = append(cases, [2]string{message, message})
	}
	for _, c := range cases {
		// Every offset, so that each token meets the edge of a window.
		for pad := range 66 {
			prefix := strings.Repeat(";", pad) + "; "
			if got := mask(prefix + c[0]); got != strings.TrimSpace(prefix+c[1]) {
				t.Errorf("after %d bytes, %q\n got %q\nwant %q", len(prefix), c[0], got[pad+1:], c[1])
				break
			}
		}
		if got := mask(c[0]); got != c[1] {
			t.Errorf("%q\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

// The templates of an older snapshot are masked again as it is loaded.
func TestMaskKeepsATemplate(t *testing.T) {
	for _, c := range masked {
		if got := mask(c[1]); got != c[1] {
			t.Errorf("%q became %q", c[1], got)
		}
	}
}

func TestMaskCutsBetweenWords(t *testing.T) {
	for _, unit := range []string{"word ", "語", "a,", "x=1 "} {
		got := mask(strings.Repeat(unit, 100_000))
		body, ok := strings.CutSuffix(got, " …")
		if !ok || len(got) > 512 || len(got) < 480 || !strings.HasSuffix(body, strings.TrimSpace(mask(unit))) {
			t.Errorf("many times %q gave %d bytes: %q", unit, len(got), got)
		}
	}
}

func TestMaskDoesNotAllocate(t *testing.T) {
	dst := make([]byte, 0, 1024)
	for _, c := range masked {
		message := []byte(c[0])
		if n := testing.AllocsPerRun(2, func() { signature.Mask(dst, message) }); n > 0 {
			t.Errorf("%v allocations for %q", n, message)
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range masked {
		f.Add([]byte(c[0]))
	}
	for _, message := range kept {
		f.Add([]byte(message))
	}
	f.Add(bytes.Repeat([]byte("long 語 x=1, "), 50))
	f.Fuzz(func(t *testing.T, message []byte) {
		got := signature.Mask(nil, message[:len(message):len(message)])
		if len(got) > 512 || !utf8.Valid(got) || bytes.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("%q gave %q", message, got)
		}
		// What lies before the template or after the message has no effect.
		const before = "status <num>, "
		padded := append(bytes.Clone(message), bytes.Repeat([]byte(`9a/" `), 16)...)
		if other := signature.Mask([]byte(before), padded[:len(message)]); string(other) != before+string(got) {
			t.Fatalf("%q gave %q, but %q among other bytes", message, got, other)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	var log bytes.Buffer
	if _, err := gen.Write(&log, gen.Config{Seed: 1, Records: 1 << 15}); err != nil {
		b.Fatal(err)
	}
	text := make([]byte, 0, log.Len())
	var messages [][]byte
	for line := range bytes.Lines(log.Bytes()) {
		var record struct{ Message string }
		if err := sonic.Unmarshal(line, &record); err != nil {
			b.Fatal(err)
		}
		text = append(text, record.Message...)
		messages = append(messages, text[len(text)-len(record.Message):])
	}
	b.SetBytes(int64(len(text) / len(messages)))
	var dst []byte
	for i := 0; b.Loop(); i++ {
		dst = signature.Mask(dst[:0], messages[i&(1<<15-1)])
	}
}
