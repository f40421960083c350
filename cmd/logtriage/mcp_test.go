package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	servedRecord = `{"ts":"2026-03-10T02:20:00Z","level":"error","service":"pay","error_class":"PaymentTimeout","message":"charge 17 timed out","password":"hunter2"}` + "\n"
	hiddenRecord = `{"level":"error","error_class":"NotForAgents"}` + "\n"
)

type toolArgs = map[string]any

// An agent is the SDK's client, connected to a server whose root is a new folder.
type agent struct {
	*testing.T
	*mcp.ClientSession
	root, outside string
}

func newAgent(t *testing.T) *agent {
	a := &agent{T: t, root: t.TempDir(), outside: t.TempDir()}
	a.write("app.jsonl", strings.Repeat(servedRecord, 3))
	a.write(filepath.Join(a.outside, "hidden.jsonl"), hiddenRecord)
	server := exec.Command("logtriage", "mcp", "--root", a.root) // TestMain puts it on PATH
	server.Dir, server.Stderr = a.outside, os.Stderr
	var err error
	a.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Errorf("the server did not end well: %v", err)
		}
	})
	return a
}

// within does not clean the path, as ".." after a link leads out of the link's target.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

func (a *agent) write(path, content string) {
	a.Helper()
	if err := os.WriteFile(within(a.root, path), []byte(content), 0o600); err != nil {
		a.Fatal(err)
	}
}

// call returns a reply's text, after "error: " if it is a tool error.
func (a *agent) call(tool string, args any) (text string) {
	a.Helper()
	result, err := a.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		a.Errorf("%s %v: %v", tool, args, err)
		return ""
	}
	if result.IsError {
		text = "error: "
	}
	for _, content := range result.Content {
		block := content.(*mcp.TextContent).Text
		if text += block; block == "" {
			a.Errorf("%s %v: an empty block", tool, args)
		}
	}
	sent, _ := json.Marshal(result)
	if strings.Contains(text, "hunter2") || strings.Contains(text, "NotForAgents") || len(sent) >= 48_000 {
		a.Errorf("%s %v: a secret, a file outside the root, or too much in %d bytes: %.500s", tool, args, len(sent), text)
	}
	return text
}

func (a *agent) expect(tool string, args any, want ...string) {
	a.Helper()
	got := a.call(tool, args)
	for _, part := range want {
		if !strings.Contains(got, part) || strings.HasPrefix(got, "error: ") != strings.HasPrefix(want[0], "error: ") {
			a.Errorf("%s %.200v: got %.500s\nwant %s", tool, args, got, part)
		}
	}
}

func TestMCPListsToolsWhoseArgumentsAllWork(t *testing.T) {
	a := newAgent(t)
	list, err := a.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		schema := tool.InputSchema.(map[string]any)
		if !tool.Annotations.ReadOnlyHint || tool.Description == "" {
			t.Errorf("%s is not read-only, or not described", tool.Name)
		}
		for name := range schema["properties"].(map[string]any) {
			args := toolArgs{name: "1"}
			for _, operand := range schema["required"].([]any) {
				args[operand.(string)] = "app.jsonl"
			}
			if got := a.call(tool.Name, args); strings.Contains(got, "unknown argument") {
				t.Errorf("%s offers %s: %s", tool.Name, name, got)
			}
		}
	}
	if got := strings.Join(names, " "); got != "build show triage verify" {
		t.Errorf("the tools are %s", got)
	}
}

func TestMCPFromTriageToAnApprovedReport(t *testing.T) {
	a, paths := newAgent(t), []string{"app.jsonl"}
	text := a.call("triage", toolArgs{"paths": paths})
	var summary struct {
		Signatures []struct{ ID string }
		Verified   bool
	}
	if err := json.Unmarshal([]byte(text), &summary); err != nil || !summary.Verified {
		t.Fatalf("%s: %v", text, err)
	}
	a.expect("show", toolArgs{"paths": paths, "signature": summary.Signatures[0].ID, "limit": 2, "offset": 1}, `"line":3`, "[REDACTED]", "2 of 3 shown")
	a.expect("verify", toolArgs{"paths": paths, "report": "A few PaymentTimeout errors."}, `"verdict":"rejected"`, "the logs have 3")
	a.write("report.md", "PaymentTimeout: 3")
	for _, report := range []string{"PaymentTimeout: 3", "report.md", text} {
		a.expect("verify", toolArgs{"paths": paths, "report": report}, `"verdict":"approved"`)
	}
	a.expect("triage", toolArgs{"paths": a.root + "/app.jsonl", "service": "web", "noMmap": true, "since": nil}, `"filtered":3`)
	a.expect("show", toolArgs{"paths": "app.jsonl:2", "timeline": true}, " ERROR ", "PaymentTimeout: charge 17 timed out  ", "app.jsonl:2\n")
	a.expect("show", toolArgs{"paths": "app.jsonl:2"}, `"line":2`, `"message":"charge 17 timed out"`, `\"[message]\"`, "1 of 1 shown")
	a.expect("show", toolArgs{"paths": paths, "service": "web"}, "0 of 0 shown", "services: pay")
	a.expect("verify", toolArgs{"paths": paths, "service": "web", "report": "All is well."}, "error: ", "services: pay")
	a.expect("triage", toolArgs{"paths": paths, "format": "markdown"}, "# Triage of")

	a.write("app.jsonl", strings.Repeat(servedRecord, 4))
	a.expect("triage", toolArgs{"paths": paths}, `"PaymentTimeout":4`)
	a.expect("verify", toolArgs{"paths": paths, "report": text}, "the log has grown")
}

func TestMCPStaysInsideItsRoots(t *testing.T) {
	a := newAgent(t)
	hidden := filepath.Join(a.outside, "hidden.jsonl")
	for link, target := range map[string]string{"in.jsonl": "app.jsonl", "out.jsonl": hidden, "away": a.outside} {
		if err := os.Symlink(target, filepath.Join(a.root, link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	a.expect("triage", toolArgs{"paths": "in.jsonl"}, `"PaymentTimeout":3`)
	a.expect("triage", toolArgs{"paths": a.root}, `"PaymentTimeout":`)
	a.expect("show", toolArgs{"paths": a.root}, "charge 17")
	sibling := "../" + filepath.Base(a.outside) + "/hidden.jsonl"
	for _, path := range []string{hidden, a.outside, a.outside + "/absent", "out.jsonl", "away/hidden.jsonl", sibling, "away/" + sibling} {
		path = within(a.root, path)
		a.expect("triage", toolArgs{"paths": []string{"app.jsonl", path}}, "error: ", "outside the server's roots")
		a.expect("show", toolArgs{"paths": "app.jsonl", "baseline": path}, "error: ", "outside the server's roots")
		a.expect("verify", toolArgs{"paths": "app.jsonl", "report": path}, "error: ", "outside the server's roots")
		a.expect("show", toolArgs{"paths": path + ":1"}, "error: ", "outside the server's roots")
		a.expect("build", toolArgs{"log": path}, "error: ", "outside the server's roots")
	}
	summary := fmt.Sprintf(`{"schema":"logtriage.summary/1","options":{"baseline":[%q]}}`, hidden)
	a.expect("verify", toolArgs{"paths": "app.jsonl", "report": summary}, "error: ", "outside the server's roots")
}

func TestMCPBadCallsAreToolErrors(t *testing.T) {
	a := newAgent(t)
	for _, c := range []struct {
		tool string
		args toolArgs
		want string
	}{
		{"triage", toolArgs{"paths": []string{}}, "paths is required"},
		{"triage", toolArgs{"paths": "absent.jsonl"}, "absent.jsonl"},
		{"triage", toolArgs{"paths": "-"}, "not the path of a file"},
		{"triage", toolArgs{"save": "x"}, `unknown argument "save"`},
		{"triage", toolArgs{"grep": "("}, "missing closing )"},
		{"triage", toolArgs{"since": "noon-ish"}, "as a time"},
		{"triage", toolArgs{"level": []string{"warn", "info"}}, "one value"},
		{"triage", toolArgs{"budget": 10}, "too small"},
		{"show", toolArgs{"noRedact": true}, "cannot be turned off"},
		{"show", toolArgs{"limit": -1}, "limit"},
		{"show", toolArgs{"signature": "000000"}, "000000"},
		{"verify", toolArgs{}, "report is required"},
		{"verify", toolArgs{"report": "app.jsonl"}, "not a summary or a written report"},
	} {
		if c.args["paths"] == nil {
			c.args["paths"] = "app.jsonl"
		}
		a.expect(c.tool, c.args, "error: ", c.want)
	}
	a.expect("triage", []int{1}, "error: ", "JSON object")
	a.expect("triage", toolArgs{"paths": "app.jsonl"}, `"complete":true`)
}

func TestMCPRepliesAreBounded(t *testing.T) {
	a := newAgent(t)
	var log strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&log, `{"level":"error","error_class":"RatherLongNameOfFault%d","message":"failed","body":%q}`+"\n", i, strings.Repeat("x ", 400))
	}
	a.write("many.jsonl", log.String())
	var calls sync.WaitGroup
	calls.Go(func() { a.expect("triage", toolArgs{"paths": "many.jsonl", "all": true}, `"omitted":`) })
	calls.Go(func() {
		a.expect("show", toolArgs{"paths": "many.jsonl", "limit": 0}, "of 1500 shown: the reply is full")
	})
	calls.Go(func() { a.expect("verify", toolArgs{"paths": "many.jsonl", "report": "All is well."}, "more reasons") })
	calls.Go(func() {
		var doubtful strings.Builder
		for i := range 1500 {
			fmt.Fprintf(&doubtful, "The outage cost us %d dollars in refunds and lost orders.\n\n", 100+i)
		}
		a.expect("verify", toolArgs{"paths": "app.jsonl", "report": "PaymentTimeout: 3\n\n" + doubtful.String()}, `"verdict":"approved"`)
	})
	calls.Wait()
}

func TestMCPOutlivesBadLinesAndAnswersBeforeItEnds(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "app.jsonl"), []byte(servedRecord), 0o600); err != nil {
		t.Fatal(err)
	}
	out := succeed(t, strings.NewReader(`
		{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}
		{"jsonrpc":"2.0","method":"notifications/initialized"}
		hello?
		{"hello":1}
		[1]
		{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"show","arguments":{"paths":["app.jsonl"]}}}
		{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}
		{"jsonrpc":"2.0","id":"three","method":"tools/call","params":{"name":"triage","arguments":{"paths":["app.jsonl"]}}}`), "mcp", "--root", root)
	for _, want := range []string{`"code":-32700`, `"code":-32600`, `"id":"three"`, "logtriage.summary/1"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %s in\n%s", want, out)
		}
	}
}

func TestMCPAnswersABatchWithOneArray(t *testing.T) {
	out := succeed(t, strings.NewReader(`
		{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}
		[{"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":"2.0","id":2,"method":"ping"},7,{"jsonrpc":"2.0","id":3,"method":"tools/list"}]
		[{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9}}]`), "mcp", "--root", t.TempDir())
	var answers []struct{ ID, Result any }
	for line := range strings.Lines(out) {
		_ = json.Unmarshal([]byte(line), &answers) // the other line is no array
	}
	var got []string
	for _, a := range answers {
		got = append(got, fmt.Sprint(a.ID, a.Result != nil))
	}
	if slices.Sort(got); strings.Join(got, ", ") != "2 true, 3 true, <nil> false" || strings.Count(out, "\n") != 2 {
		t.Errorf("answers %q in\n%.1000s", got, out)
	}
}

func TestEvidenceInsideAnArchiveCanBeFollowed(t *testing.T) {
	a := newAgent(t)
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(a.root)), archive.Close()); err != nil {
		t.Fatal(err)
	}
	a.write("bundle.zip", packed.String())
	a.write(filepath.Join(a.outside, "bundle.zip"), packed.String())
	a.expect("show", toolArgs{"paths": "bundle.zip/app.jsonl:2"}, "1 of 1 shown")
	a.expect("show", toolArgs{"paths": a.outside + "/bundle.zip/app.jsonl:2"}, "error: ", "outside the server's roots")
	if out := succeed(t, nil, "show", a.root+"/bundle.zip/app.jsonl:2"); !strings.Contains(out, "app.jsonl:2: ") || strings.Count(out, "\n") != 1 {
		t.Errorf("show prints %q", out)
	}
}
