package model_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/logtriage/logtriage/report/internal/model"
)

// outcome is a reply's text or the error's, for comparing.
func outcome(reply model.Reply, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return reply.Text
}

func TestCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts are for a POSIX shell")
	}
	for command, want := range map[string]string{
		"head -c 5 | tr a-z A-Z":                                     "HELLO",
		"echo it never reads its input":                              "it never reads its input",
		`printf '<think>hm\n</think>\n\nan answer'`:                  "an answer",
		`printf 'hm\n</think>\nan answer'`:                           "an answer",
		"printf '```markdown\\n# Report\\n```\\n'":                   "# Report",
		"echo '<think>and it never stops'":                           "error: the model's reply was empty",
		`printf 'Thinking...\nhm\n...done thinking.\n\nan answer\n'`: "an answer",
		`printf 'Thinking...\nand it never stops'`:                   "error: the model's reply was empty",
		"true":              "error: the model's reply was empty",
		"echo half; exit 3": "error: the model command failed (exit status 3)",
		`printf 'loading\nbad api_key=abc123\n' >&2; exit 1`: "error: the model command failed (exit status 1): bad api_key=[REDACTED]",
		"yes": "error: the model's reply passed 1 MiB",
	} {
		m := model.Model{Command: command}
		reply, err := m.Complete(t.Context(), strings.Repeat("hello ", 50_000))
		if got := outcome(reply, err); got != want || err == nil && (!reply.Estimated || reply.Tokens < 50_000) {
			t.Errorf("%s: got %q with %d tokens, want %q", command, got, reply.Tokens, want)
		}
	}

	slow := model.Model{Command: "sleep 600 | cat", Timeout: 50 * time.Millisecond}
	if got := outcome(slow.Complete(t.Context(), "")); got != "error: the model timed out: no reply within 50ms" {
		t.Errorf("a slow command: %s", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := (&model.Model{Command: "sleep 600"}).Complete(ctx, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled command: %v", err)
	}
}

// An answer is one response of the Chat Completions API.
type answer struct {
	status           int
	retryAfter, body string
}

func completion(message, finish, usage string) answer {
	return answer{body: fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"m",`+
		`"choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":%q}]%s}`, message, finish, usage)}
}

func failure(status int, retryAfter, message string) answer {
	return answer{status, retryAfter, fmt.Sprintf(`{"error":{"message":%q,"type":"error","param":null,"code":null}}`, message)}
}

var fine = completion(`"content":"a report"`, "stop", `,"usage":{"prompt_tokens":70,"completion_tokens":7,"total_tokens":77}`)

// serve starts an endpoint on the loopback interface, whose last answer repeats.
func serve(t *testing.T, key string, answers ...answer) (url string, calls *atomic.Int32) {
	calls = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got := fmt.Sprint(r.Method, " ", r.URL, " ", strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), " ", string(body))
		if want := "POST /v1/chat/completions " + key + ` {"model":"m","messages":[{"role":"user","content":"hello"}],"stream":false}`; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		a := answers[min(int(calls.Add(1)), len(answers))-1]
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", a.retryAfter)
		w.WriteHeader(cmp.Or(a.status, http.StatusOK))
		_, _ = io.WriteString(w, a.body)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func TestEndpoint(t *testing.T) {
	const key = "a-key-for-tests"
	for _, c := range []struct {
		answers []answer
		want    string
		calls   int32
	}{
		{[]answer{fine}, "a report", 1},
		{[]answer{completion(`"content":[{"type":"text","text":"in "},{"type":"text","text":"parts"}]`, "stop", "")}, "in parts", 1},
		{[]answer{failure(429, "0", "slow down"), {503, "0", "<html>"}, fine}, "a report", 3},
		{[]answer{failure(429, "0", "slow down")}, "429 Too Many Requests (a rate limit or a spent quota) after 3 attempts: slow down", 3},
		{[]answer{failure(429, "3600", "tomorrow")}, "(a rate limit or a spent quota): tomorrow", 1},
		{[]answer{failure(401, "", "Incorrect: "+key)}, "(the API key is missing or wrong): Incorrect: [REDACTED]", 1},
		{[]answer{{404, "", `{"error":"model 'm' not found"}`}}, "404 Not Found (no such model, or a wrong URL)", 1},
		{[]answer{completion(`"content":" "`, "stop", "")}, "reply was empty", 1},
		{[]answer{{body: `{"choices":[]}`}}, "reply was empty", 1},
		{[]answer{completion(`"content":"half a rep"`, "length", "")}, "cut off", 1},
		{[]answer{completion(`"content":null,"refusal":"I cannot."`, "stop", "")}, "refused: I cannot.", 1},
		{[]answer{completion(`"content":null`, "content_filter", "")}, "content filter", 1},
		{[]answer{completion(`"content":"half"`, "model_length", "")}, "cut off", 1},
		{[]answer{completion(`"content":"half"`, "abort", "")}, `cut off: it ended with "abort"`, 1},
		{[]answer{completion(`"content":"half"`, "error", "")}, "cut off", 1},
		{[]answer{completion(`"content":"half"`, "tool_calls", "")}, "cut off", 1},
		{[]answer{completion(`"content":"whole"`, "eos", "")}, "whole", 1},
		{[]answer{{body: `{"choices":[{"message":{"content":"whole"},"finish_reason":null}],"error":null}`}}, "whole", 1},
		{[]answer{{body: `{"error":{"code":502,"message":"provider is down"}}`}}, "reported an error: provider is down", 1},
		{[]answer{{body: `{"error":"out of memory"}`}}, "reported an error: out of memory", 1},
		{[]answer{{body: `{"object":"error","message":"too long"}`}}, "reported an error: too long", 1},
		{[]answer{{body: `{"choices":[{"message":{"content":"half"},"finish_reason":"stop","error":{"message":"lost"}}]}`}}, "reported an error: lost", 1},
		{[]answer{completion(`"content":[{"type":"thinking","text":"hm"},{"type":"text","text":"so"}]`, "stop", "")}, "so", 1},
		{[]answer{{body: "<html>a login page"}}, "gave no chat completion", 1},
		{[]answer{completion(`"content":"`+strings.Repeat("a", 1<<20)+`"`, "stop", "")}, "passed 1 MiB", 1},
	} {
		url, calls := serve(t, key, c.answers...)
		m := model.Model{URL: url + "/v1", Name: "m", Key: key}
		if got := outcome(m.Complete(t.Context(), "hello")); got != c.want && (!strings.HasPrefix(got, "error: ") || !strings.Contains(got, c.want)) || calls.Load() != c.calls {
			t.Errorf("got %.200q after %d calls, want %q after %d", got, calls.Load(), c.want, c.calls)
		}
	}
}

func TestEndpointHoweverItsURLIsWritten(t *testing.T) {
	url, _ := serve(t, "", fine)
	for _, path := range []string{"", "/", "/v1", "/v1/", "/v1/chat/completions"} {
		reply, err := (&model.Model{URL: url + path, Name: "m"}).Complete(t.Context(), "hello")
		if want := (model.Reply{Text: "a report", Tokens: 77}); reply != want || err != nil {
			t.Errorf("%q: %+v, %v", path, reply, err)
		}
	}
}

func TestAzure(t *testing.T) {
	const deployment, query = "/openai/deployments/gpt", "?api-version=2024-10-21"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.String() != deployment+"/chat/completions"+query || r.Header.Get("Api-Key")+r.Header.Get("Authorization") != "key" && r.Header.Get("Authorization") != "Bearer a.j.wt" {
			http.Error(w, r.URL.String(), http.StatusNotFound)
			return
		}
		_, _ = io.WriteString(w, fine.body)
	}))
	defer server.Close()
	for _, path := range []string{"", "/", "/chat/completions"} {
		for _, key := range []string{"key", "a.j.wt"} {
			m := model.Model{URL: server.URL + deployment + path + query, Name: "m", Key: key}
			if got := outcome(m.Complete(t.Context(), "hello")); got != "a report" {
				t.Errorf("%q with %s: %s", path, key, got)
			}
		}
	}
}

func TestThePromptGoesToNoOtherServer(t *testing.T) {
	other, calls := serve(t, "", fine)
	server := httptest.NewServer(http.RedirectHandler(other+"/v1/chat/completions", http.StatusTemporaryRedirect))
	defer server.Close()
	if got := outcome((&model.Model{URL: server.URL, Name: "m"}).Complete(t.Context(), "hello")); !strings.Contains(got, "307") || calls.Load() != 0 {
		t.Errorf("%s, after %d calls", got, calls.Load())
	}
}

func TestAnswer(t *testing.T) {
	for text, want := range map[string]string{
		"Thinking...\r\nhm\r\n...done thinking.\r\n\r\nso":                                   "so",
		"\x1b[38;5;245m\x1b[1mThinking...\n\x1b[0mhm\n\x1b[1m...done thinking.\n\n\x1b[0mso": "so",
		"pulling\nThinking...\nhm\n...done thinking.\nso":                                    "so",
		"Thinking...\nI end with ...done thinking. and go on\n...done thinking.\nso":         "so",
		"<think>a</think>\n<thinking>b</thinking>so":                                         "so",
		"[THINK]a[/THINK]so":        "so",
		"hm</think>so":              "so",
		"It logs `</think>` twice.": "It logs `</think>` twice.",
		"Thinking... is hard.":      "Thinking... is hard.",
		"| 1,2\x1b[3D\x1b[K\n1,234 | Disk\x1b[4D\x1b[K\nDiskFull \x1b[K\n|": "| 1,234 | DiskFull |",
	} {
		if got := model.Answer(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("Thinking...\na\x1b[9D\x1b[K\n...done thinking.\n<think></think>```md\nb\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if got := model.Answer(text); len(got) > len(text) || strings.HasPrefix(got, "<think>") {
			t.Errorf("%q gave %q", text, got)
		}
	})
}

func TestEndpointThatHangsOrHangsUp(t *testing.T) {
	for want, handle := range map[string]http.HandlerFunc{
		"the model timed out": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server see the client leave
			<-r.Context().Done()
		},
		"cannot reach the model endpoint": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(handle)
		m := model.Model{URL: server.URL, Name: "m", Timeout: 450 * time.Millisecond} // too short for a retry
		if got := outcome(m.Complete(t.Context(), "hello")); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		server.Close()
	}
}

func TestValidate(t *testing.T) {
	for _, m := range []model.Model{
		{}, {Name: "m"}, {URL: "http://localhost"}, {URL: "localhost:11434", Name: "m"}, {Command: "cat", URL: "http://localhost"}, {Command: "cat", Timeout: -1},
	} {
		if m.Validate() == nil {
			t.Errorf("%+v was accepted", m)
		}
	}
}
