package main

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// largeBuilds are the shapes of large logs. The body is repeated with each § as a
// new number, and the packet must still name what is at the end.
var largeBuilds = []struct{ name, body, end, want string }{
	{
		"maven",
		"[INFO] Running com.acme.Order§Test\n" +
			"2026-03-10 02:35:10.123  INFO 4242 --- [main] com.acme.OrderService : placed order § for customer c-§ in 12 ms\n" +
			"2026-03-10 02:35:10.124 DEBUG 4242 --- [main] org.hibernate.SQL : select o.id, o.total from orders o where o.id = §\n" +
			"2026-03-10 02:35:10.125 ERROR 4242 --- [main] com.acme.OrderService : payment § failed: card declined\n" +
			"\tat com.acme.OrderService.place(OrderService.java:41)\n" +
			"[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.2 s -- in com.acme.Order§Test\n",
		"[ERROR] /w/src/main/java/Last.java:[3,1] cannot find symbol\n", "Last.java",
	},
	{
		"go-verbose",
		"=== RUN   TestOrder/case_§\n    order_test.go:41: placed order § for a returning customer\n--- PASS: TestOrder/case_§ (0.00s)\n",
		"--- FAIL: TestLast (0.00s)\n    last_test.go:3: got 1, want 2\n", "TestLast",
	},
	{
		"go-json",
		`{"Time":"2026-03-10T02:35:10.123456789Z","Action":"run","Package":"example.com/shop/order","Test":"TestOrder/case_§"}
{"Time":"2026-03-10T02:35:10.123456789Z","Action":"output","Package":"example.com/shop/order","Test":"TestOrder/case_§","Output":"=== RUN   TestOrder/case_§\n"}
{"Time":"2026-03-10T02:35:10.123456789Z","Action":"output","Package":"example.com/shop/order","Test":"TestOrder/case_§","Output":"--- PASS: TestOrder/case_§ (0.00s)\n"}
{"Time":"2026-03-10T02:35:10.123456789Z","Action":"pass","Package":"example.com/shop/order","Test":"TestOrder/case_§","Elapsed":0}
`,
		"--- FAIL: TestLast (0.00s)\n    last_test.go:3: got 1, want 2\n", "TestLast",
	},
	{
		"actions-colour",
		"2026-03-10T02:35:10.1234567Z \x1b[42m PASS \x1b[49m src/orders/\x1b[1morder§.test.ts\x1b[22m\r\n" +
			"2026-03-10T02:35:10.1234567Z     \x1b[32m✓\x1b[39m \x1b[2mreports an error for order § (3 ms)\x1b[22m\r\n",
		"src/last.ts(3,1): error TS2304: Cannot find name 'x'.\n", "last.ts",
	},
	{
		"warnings",
		"src/unit§.c:12:9: warning: unused variable 'tmp§' [-Wunused-variable]\n   12 |     int tmp§;\n      |         ^~~\n",
		"src/last.c:3:1: error: unknown type name 'x'\n", "last.c",
	},
	{
		"million-errors",
		"src/orders/order§.ts(12,9): error TS2339: Property 'total' does not exist on type 'Order'.\n",
		"src/last.ts(3,1): error TS2304: Cannot find name 'x'.\n", "last.ts",
	},
	{
		"failed-tests",
		"--- FAIL: TestOrder§ (0.00s)\n    order_test.go:41: Total(order §) = 10, want 12\n",
		"last.go:3:1: undefined: x\n", "last.go",
	},
	{"unknown-tool", "step §: error: the widget could not be frobnicated\n", "fatal: the last word\n", "the last word"},
	{"one-line", "var a§=function(){return error};", "\nsrc/last.c:3:1: error: unknown type name 'x'\n", "last.c"},
}

// BenchmarkBuild runs the program on logs of 100 MB, and reports its speed by
// the processor time that it used, and its peak resident memory.
func BenchmarkBuild(b *testing.B) {
	const megabytes = 100
	for _, shape := range largeBuilds {
		b.Run(shape.name, func(b *testing.B) {
			log := filepath.Join(b.TempDir(), "build.log")
			if err := writeRepeated(log, shape.body, shape.end, megabytes*1e6); err != nil {
				b.Fatal(err)
			}
			var cpu time.Duration
			var peakKiB int64
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), "logtriage", "build", "--exit-code", "1", log)
				if out, err := cmd.Output(); exitStatus(err) != exitFinding || !bytes.Contains(out, []byte(shape.want)) {
					b.Fatalf("%v; want %s in\n%s", err, shape.want, out)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				peakKiB = max(peakKiB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(float64(megabytes*b.N)/cpu.Seconds(), "MB/cpu-s")
			b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
		})
	}
}

func writeRepeated(name, body, end string, size int) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file) // Flush returns its first error
	for i := 0; size > 0; i++ {
		text := strings.ReplaceAll(body, "§", strconv.Itoa(i))
		_, _ = w.WriteString(text)
		size -= len(text)
	}
	_, _ = w.WriteString(end)
	return errors.Join(w.Flush(), file.Close())
}
