package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
)

// leaks are messages that hold the mark of a secret, in each of the ways that one gets into a log.
var leaks = []string{
	"login failed with password=qzxwordonly",
	"sent Authorization: Bearer qzxAb12Cd34Ef56 upstream",
	"cannot reach postgres://app:qzxpass@db:5432/shop",
	"mail to qzxjane@example.com bounced",
	"using ghp_" + "qzx7Zp2Lx9Vb4Nc8Rt1Ks6Wd3Fh5Jm0GyUa2Ee now",
	"bad token eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.qzxSignaturePart",
	"GET /o?X-Amz-Signature=qzx9f86d081884c7d659a2feaa0 failed",
	`body {"client_secret":"qzx two words"} refused`,
	"key -----BEGIN RSA " + "PRIVATE KEY-----\nqzxMIIEow\n-----END RSA PRIVATE KEY----- is unreadable",
	"as logrus colours it \x1b[31mpassword\x1b[0m=qzxwordonly",
	"as zerolog does \x1b[36mpassword=\x1b[0mqzxwordonly \x1b[36mAuthorization=\x1b[0m\"Bearer qzxabc\"",
	"cut short " + strings.Repeat("and so on ", 49) + "qzxjohn.with.a.very.long.name@example.com",
}

var leaked = regexp.MustCompile(`.{0,60}(qzx|marmot|zebra)`)

// leakyLog has secrets in every role, and in a burst that makes them a cause's focus and trace.
func leakyLog(t *testing.T) string {
	var log strings.Builder
	for i := range 600 {
		fmt.Fprintf(&log, `{"ts":%d,"level":"error","service":"web","message":"slow page","user":"u%d","api_key":"k%[2]d"}`+"\n", 1773100000+i*10, i%9)
	}
	for i := range 20 * len(leaks) {
		message, _ := json.Marshal(leaks[i%len(leaks)])
		fmt.Fprintf(&log, `{"ts":%d,"level":"error","service":"qzxsvc@example.com","error_class":"Denied token=qzxclass1","message":%s,`+
			`"user":"qzxuser@example.com","api_key":"qzxkey","headers":{"Cookie":"sid=qzx"},"qzxkey@example.com":1,"trace_id":"qzxtrace@example.com"}`+"\n",
			1773105000+i/4, message)
	}
	for range 20 {
		log.WriteString(`{"ts":1773105020,"level":"error","message":"tried qzxcopied twice","secret":{"value":"qzx"},"Password":"qzxcopied",` +
			`"argv":["pg_dump","--pass","qzxargv"],"rawHeaders":["X-Api-Key","qzxheader"]}` + "\n")
	}
	for _, name := range []string{"secrets.jsonl", "secrets.log", "programs.txt"} {
		content, err := os.ReadFile("../../testdata/field/secrets/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			if name == "programs.txt" && !json.Valid([]byte(line)) {
				log.WriteString("2026-03-10T02:00:00Z ERROR ")
			}
			log.WriteString(line)
		}
	}
	return log.String() + "ERROR a line of text with DB_PASSWORD=qzxtext\n" + `{"password":"qzxmalformed` + "\n"
}

func TestNoOutputHoldsASecret(t *testing.T) {
	log := leakyLog(t)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("app.jsonl", []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	output := func(command string) string {
		var out bytes.Buffer
		if status := run(t.Context(), append(strings.Fields(command), "app.jsonl"), streams{strings.NewReader("-"), &out, &out}); status > exitFinding {
			t.Fatalf("%s: exit status %d\n%s", command, status, &out)
		}
		return out.String()
	}
	check := func(what, text string) {
		if found := leaked.FindAllString(text, -1); found != nil || !strings.Contains(text, "[REDACTED]") {
			t.Errorf("%s has a secret, or no mark of one: %q", what, found)
		}
	}
	for _, command := range []string{
		"--all --explain --by user", "--all --json --by api_key", "--all --format markdown --by headers.Cookie", "--format html --by user",
		"show --limit 0", "show --limit 0 --json --full", "verify -", "--all --by value", "--where value=none",
	} {
		check(command, output(command))
	}
	if runtime.GOOS != "windows" {
		output("narrate --llm-cmd cat>prompt --journal journal")
		prompt, _ := os.ReadFile("prompt")
		check("the prompt", string(prompt))
	}
	if !strings.Contains(output("show --no-redact --tail"), "qzxtext") {
		t.Error("--no-redact redacts")
	}

	output("--no-redact --by value --save app.snap")
	snapshot, _ := os.ReadFile("app.snap")
	const header, checksum = len(ingest.SnapshotMagic) + 8, 4 // as docs/snapshots.md has them
	body, err := zstd.DecodeTo(nil, snapshot[header:len(snapshot)-checksum])
	if err != nil {
		t.Fatal(err)
	}
	check("a snapshot", string(body))
	if bytes.Contains(body, binary.LittleEndian.AppendUint64(nil, xxh3.HashString("qzx"))) {
		t.Error("a snapshot holds the hash of a secret --by value")
	}
}

func TestNoMCPResultOrPacketHoldsASecret(t *testing.T) {
	a := newAgent(t)
	a.write("leaky.log", leakyLog(t))
	paths := []string{"leaky.log"}
	check := func(tool string, args map[string]any) string {
		text := a.call(tool, args)
		if found := leaked.FindAllString(text, -1); found != nil || strings.HasPrefix(text, "error: ") {
			t.Errorf("%s %v has a secret, or failed: %q in %.300s", tool, args, found, text)
		}
		return text
	}
	check("triage", map[string]any{"paths": paths, "by": "value", "budget": 40_000})
	check("verify", map[string]any{"paths": paths, "report": "All is well."})
	for offset := 0; offset < 400; offset += 50 {
		if text := check("show", map[string]any{"paths": paths, "tail": true, "full": true, "limit": 50, "offset": offset}); !strings.Contains(text, "[REDACTED]") {
			t.Errorf("show at %d has no mark of a secret: %.300s", offset, text)
		}
	}
	for _, name := range []string{"secrets.jsonl", "secrets.log"} {
		content, err := os.ReadFile("../../testdata/field/secrets/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			a.write("build.log", "--- FAIL: TestLogin (0.00s)\n    login_test.go:7: "+line+"FAIL\nFAIL\texample.com/app\t0.01s\n")
			if text := check("build", map[string]any{"log": "build.log", "exit-code": 1}); !strings.Contains(text, "login_test.go:7") {
				t.Errorf("the packet does not quote %q: %s", line, text)
			}
		}
	}
}
