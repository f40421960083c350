package storetest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// program is logtriage, built once in scratch. Tests change PATH and HOME, so it is built with those from before.
var program = func() func() string {
	build := exec.Command("go", "build", "-pgo=off", "-o")
	build.Env = os.Environ()
	return sync.OnceValue(func() string {
		path := filepath.Join(scratch, "logtriage")
		build.Args = append(build.Args, path, "../../../cmd/logtriage")
		if out, err := build.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v: %s", err, out))
		}
		return path
	})
}()

// command runs logtriage, which must exit with status, and returns its output.
func command(t *testing.T, status int, stdin string, args ...string) string {
	t.Helper()
	var said bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program(), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &said
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("logtriage %q: %v, want status %d\n%s%.2000s", args, err, status, &said, out)
	}
	return string(out)
}

func parse[T any](text string) (parsed T) {
	check(json.Unmarshal([]byte(text), &parsed))
	return parsed
}

// outage returns ten minutes of shop, which end now.
func outage() []line {
	c, _ := shop(time.Now().Add(-10 * time.Minute).Truncate(time.Second))
	return c.all
}

// everyCommand uses the program as a person would, on a store that holds an outage and nothing else.
func everyCommand(t *testing.T, input string, all []line) {
	text := command(t, 0, "", "--json", "--verify", input)
	got := parse[summary](text)
	if got.Input.Records != len(all) || len(got.Causes) == 0 {
		t.Fatalf("want %d records and a cause: %s", len(all), text)
	}
	t.Run("show", func(t *testing.T) {
		e := got.Causes[0].Evidence
		shown := parse[struct{ Time time.Time }](command(t, 0, "", "show", "--json", fmt.Sprint(e.File, ":", e.Line)))
		if !shown.Time.Equal(e.Time) {
			t.Errorf("the evidence %+v leads to a record of %v", e, shown.Time)
		}
		if n := strings.Count(command(t, 0, "", "show", "--timeline", "--level=error", input), "\n"); n != got.Levels["error"] || n == 0 {
			t.Errorf("%d errors are shown, of %d", n, got.Levels["error"])
		}
	})
	t.Run("verify", func(t *testing.T) {
		command(t, 0, text, "verify", "-", input)
		command(t, 1, strings.Replace(text, fmt.Sprint(`"records":`, len(all)), `"records":7`, 1), "verify", "-", input)
	})
	t.Run("narrate", func(t *testing.T) {
		draft := filepath.Join(t.TempDir(), "draft")
		check(os.WriteFile(draft, []byte(command(t, 0, "", "--format=markdown", input)), 0o600))
		command(t, 0, "", "narrate", "--llm-cmd=cat "+draft, input)
		command(t, 1, "", "narrate", "--llm-cmd=echo A DatabaseError did it.", input)
	})
	t.Run("baseline", func(t *testing.T) {
		half := len(all) / 2
		args, want := []string{"--since", all[half].Time.Format(time.RFC3339Nano), input}, half
		if strings.HasPrefix(input, "s3:") { // files have no past of their own
			args, want = []string{mediaPath("healthy-quiet-1")}, len(all)
		}
		text := command(t, 0, "", append(args, "--json", "--baseline", input)...)
		if got := parse[struct{ Baseline struct{ Records int } }](text); got.Baseline.Records != want {
			t.Errorf("want a baseline of %d records: %s", want, text)
		}
	})
	t.Run("watch", func(t *testing.T) { watch(t, input, len(all)) })
	t.Run("mcp", func(t *testing.T) { askAsAnAgent(t, input, len(all)) })
}

func watch(t *testing.T, input string, records int) {
	type alert struct {
		Event   string
		Records int
	}
	want := []alert{{"opened", 0}, {"ended", records}}
	var replayed, followed []alert
	for text := range strings.Lines(command(t, 0, "", "watch", "--json", "--replay", input)) {
		replayed = append(replayed, parse[alert](text))
	}
	cmd := exec.Command(program(), "watch", "--json", input)
	cmd.Stderr = os.Stderr
	out := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	stop := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) })
	defer stop.Stop()
	for out.Scan() {
		if followed = append(followed, parse[alert](out.Text())); len(followed) == 1 {
			stop.Reset(3 * time.Second) // a poll or two, which must repeat nothing
		}
	}
	if _ = cmd.Wait(); !slices.Equal(replayed, want) || !slices.Equal(followed, want) {
		t.Errorf("replayed %v and followed %v, want %v", replayed, followed, want)
	}
}

func askAsAnAgent(t *testing.T, input string, records int) {
	ask := func(allowed, tool string, arguments object) (reply string, refused bool) {
		server := &mcp.CommandTransport{Command: exec.Command(program(), "mcp", "--allow", allowed)}
		session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), server, nil))
		defer func() { check(session.Close()) }()
		result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
	paths := []string{input}
	text, refused := ask(input, "triage", object{"paths": paths})
	if refused || parse[summary](text).Input.Records != records {
		t.Fatalf("want %d records: %s", records, text)
	}
	for tool, arguments := range map[string]object{
		"show":   {"paths": paths},
		"verify": {"paths": paths, "report": text},
		"triage": {"paths": []string{"commands_test.go"}, "baseline": paths},
	} {
		if reply, refused := ask(input, tool, arguments); refused {
			t.Errorf("%s: %s", tool, reply)
		}
		if reply, refused := ask("k8s:other", tool, arguments); !refused || !strings.Contains(reply, "may not read this store") {
			t.Errorf("%s, though the store is not allowed: %s", tool, reply)
		}
	}
}

func TestEveryCommandReadsAStore(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("builds the program, waits for an alert, and sends a signal")
	}
	all := outage()
	pagedStores[0].serve(t, &fake{pageSize: 1000}, all...)
	everyCommand(t, lokiInput, all)
}
