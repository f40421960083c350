package packet_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/severity/blame"
)

func Example() {
	patch, err := buildlog.ReadPatch(strings.NewReader("--- a/stock.go\n+++ b/stock.go\n@@ -3 +3 @@\n-func Left() {}\n+func Rest() {}\n"))
	if err != nil {
		log.Fatal(err)
	}
	output := strings.NewReader("# example.com/inv\n./main.go:8:2: undefined: Left\n")
	build, err := buildlog.Read(context.Background(), output, buildlog.Options{ExitCode: new(1), Patch: patch})
	if err != nil {
		log.Fatal(err)
	}
	text, err := packet.New(blame.Assess(build, blame.Evidence{Patch: patch}), packet.Options{}).Render(packet.Text, 0)
	if err != nil {
		log.Fatal(err)
	}
	headline, _, _ := strings.Cut(string(text), "\n")
	fmt.Println(headline)
	// Output: FAIL_PATCH_RELATED  The patch is the likely cause: compile error at main.go:8 (log lines 2-2).
}
