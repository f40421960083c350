// Package storetest tests the stores together: against fakes on loopback, and
// with LOGTRIAGE_SERVERS set, as make test-stores does, against the real servers.
package storetest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/triage"
)

type object = map[string]any

// scratch is a folder that lasts as long as the tests.
var scratch string

func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "kubectl" || name == "journalctl" {
		os.Exit(relay())
	}
	// No test may reach the user's own stores, or AWS's metadata service.
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if prefix, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"AWS", "LOKI", "OPENSEARCH", "ELASTICSEARCH"}, prefix) {
			check(os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy-id", "AWS_SECRET_ACCESS_KEY": "dummy-secret", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ENDPOINT_URL": "http://" + freeAddress(), "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		check(os.Setenv(name, value))
	}
	scratch = must(os.MkdirTemp("", "storetest"))
	m.Run()
	check(os.RemoveAll(scratch))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// freeAddress returns a loopback port that has just been released.
func freeAddress() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	check(l.Close())
	return l.Addr().String()
}

// serve starts a fake, and puts its address in a variable.
func serve(t testing.TB, variable string, h http.Handler) {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	t.Setenv(variable, server.URL)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

// fakeProgram makes run the only program in PATH. What it returns is the program's error.
func fakeProgram(t *testing.T, name string, run func(ctx context.Context, out io.Writer, args []string) (stderr string)) {
	dir := t.TempDir()
	if err := os.Symlink(must(os.Executable()), filepath.Join(dir, name)); err != nil {
		t.Skip(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	serve(t, "FAKE_PROGRAM", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Trailer", "Stderr")
		w.Header().Set("Stderr", run(r.Context(), flushing{w}, r.URL.Query()["arg"]))
	}))
}

type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(text []byte) (int, error) {
	defer f.w.(http.Flusher).Flush()
	return f.w.Write(text)
}

// relay is this binary as a fake program.
func relay() (status int) {
	r, err := http.Get(os.Getenv("FAKE_PROGRAM") + "?" + url.Values{"arg": os.Args[1:]}.Encode())
	check(err)
	must(io.Copy(os.Stdout, r.Body))
	check(r.Body.Close())
	if said := r.Trailer.Get("Stderr") + r.Header.Get("Stderr"); said != "" {
		fmt.Fprintln(os.Stderr, said)
		return 1
	}
	return 0
}

func flagValue(args []string, name string) string {
	for _, arg := range args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		}
	}
	return ""
}

// A line is what a container wrote, as the recorded systems hold it.
type line struct {
	Time       time.Time `json:"time"`
	Stream     string    `json:"stream"`
	Log        string    `json:"log"`
	Kubernetes struct {
		Pod       string `json:"pod_name"`
		Container string `json:"container_name"`
		Host      string `json:"host"`
	} `json:"kubernetes"`
}

func newLine(t time.Time, pod, text string) line {
	l := line{Time: t, Stream: "stdout", Log: text}
	l.Kubernetes.Pod, l.Kubernetes.Host = pod, "node-1"
	l.Kubernetes.Container, _, _ = strings.Cut(pod, "-")
	return l
}

// lines is what a fake holds, in time order.
type lines struct {
	mu  sync.Mutex
	all []line
}

func (l *lines) add(more ...line) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.Concat(l.all, more)
	slices.SortStableFunc(l.all, func(a, b line) int { return a.Time.Compare(b.Time) })
}

// between returns those from one Unix nanosecond up to another, and the index of the first.
func (l *lines) between(from, to int64) (found []line, first int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := func(t int64) int {
		i, _ := slices.BinarySearchFunc(l.all, time.Unix(0, t), func(l line, t time.Time) int { return l.Time.Compare(t) })
		return i
	}
	return l.all[at(from):max(at(from), at(to))], at(from)
}

func mediaPath(name string) string {
	return "../../../testdata/systems/media/" + name + "/logs/all.jsonl.zst"
}

func jsonLines(all []line) []byte {
	var text bytes.Buffer
	for _, l := range all {
		check(json.NewEncoder(&text).Encode(l))
	}
	return text.Bytes()
}

// shipped returns lines whose text is the collector's whole record, as Container Insights sends it.
func shipped(all []line) (records []line) {
	for _, l := range all {
		l.Log = string(must(json.Marshal(l)))
		records = append(records, l)
	}
	return records
}

func media(name string) (all []line) {
	text := must(ingest.OpenText(bytes.NewReader(must(os.ReadFile(mediaPath(name))))))
	for d := json.NewDecoder(text); d.More(); {
		all = append(all, line{})
		check(d.Decode(&all[len(all)-1]))
	}
	return all
}

// A summary is the part of the JSON that must not depend on where logs are kept.
type summary struct {
	Input    struct{ Records, Malformed int }
	Levels   map[string]int
	Classes  map[string]any
	Services map[string]struct{ Records, Errors int }
	Causes   []cause
}

type cause struct {
	Kind, Service, Instance string
	Evidence                struct {
		File string
		Line int
		Time time.Time
	}
}

func around(all []line) report.Flags {
	return report.Flags{Since: all[0].Time.Add(-time.Minute).Format(time.RFC3339), Until: all[len(all)-1].Time.Add(time.Minute).Format(time.RFC3339)}
}

func run(t testing.TB, flags report.Flags, inputs ...string) *triage.Session {
	t.Helper()
	s, err := triage.New(triage.Config{Inputs: inputs, Flags: flags, Reread: true})
	if err == nil {
		t.Cleanup(s.Close)
		err = s.Run(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func summarise(t testing.TB, s *triage.Session) (parsed summary, text string) {
	t.Helper()
	if len(s.Problems()) > 0 {
		t.Fatalf("not read in full: %v", s.Problems())
	}
	var out strings.Builder
	check(s.Summarise(&out, triage.Summary{Style: triage.Style{Format: report.JSON}, All: true}, nil))
	check(json.Unmarshal([]byte(out.String()), &parsed))
	return parsed, out.String()
}

// sameAsFile checks that a store that holds a case of media gives its file's counts and cause, and that a second read agrees.
func sameAsFile(t *testing.T, name, input string) {
	t.Helper()
	sameAs(t, mediaPath(name), name, input)
}

// sameAs is sameAsFile for a copy of the file.
func sameAs(t *testing.T, path, name, input string) {
	t.Helper()
	session := run(t, around(media(name)), input)
	got, _ := summarise(t, session)
	want, _ := summarise(t, run(t, report.Flags{}, path))
	if second := must(session.SecondRead(t.Context(), new(true))); !second.Agrees() {
		t.Error(second.Disagreements)
	}
	if want.Input.Records == 0 || len(want.Causes) == 0 && name == "mongodb-killed" {
		t.Fatalf("nothing to compare with: %+v", want)
	}
	if len(got.Causes) > 0 && len(want.Causes) > 0 {
		if e := got.Causes[0].Evidence; e.Time.IsZero() || !strings.HasPrefix(e.File, input[:3]) {
			t.Errorf("evidence %+v does not name a stream and a time", e)
		}
		got.Causes, want.Causes = got.Causes[:1], want.Causes[:1]
		got.Causes[0].Evidence = want.Causes[0].Evidence
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s of %s:\n got %+v\nwant %+v", input, name, got, want)
	}
}

// texts returns the lines that s holds, in order.
func texts(t *testing.T, s *triage.Session) (all []string) {
	var q triage.Query
	q.AtMost(1<<30, 0)
	q.Limit = 1 << 30
	must(s.Show(t.Context(), q, func(r triage.Record) error {
		all = append(all, r.Message)
		return nil
	}))
	return all
}

// refused checks that input gives one problem, with a hint, and returns both.
func refused(t *testing.T, input, words, hint string) string {
	t.Helper()
	problems := run(t, report.Flags{}, input).Problems()
	if len(problems) != 1 || !strings.Contains(problems[0].Message, words) || !strings.Contains(problems[0].Hint, hint) || strings.Contains(problems[0].Message, "\n") {
		t.Fatalf("%s: got %q, want one line with %q and a hint with %q", input, problems, words, hint)
	}
	return fmt.Sprint(problems)
}

// follow returns a function that checks which lines a store gives next, in any order.
func follow(t *testing.T, store source.Store) (expect func(texts ...string)) {
	ctx, stop := context.WithCancel(t.Context())
	arrived := make(chan string)
	var group sync.WaitGroup
	t.Cleanup(func() { stop(); group.Wait() })
	send := func(text string) {
		select {
		case arrived <- text:
		case <-ctx.Done():
		}
	}
	read := func(s source.Stream) {
		r, err := s.Open(ctx)
		if err != nil {
			send(err.Error())
			return
		}
		scanner := bufio.NewScanner(r)
		for scanner.Scan() {
			var record struct{ Log, Message string }
			check(json.Unmarshal(scanner.Bytes(), &record))
			send(record.Log + record.Message)
		}
		if check(r.Close()); scanner.Err() != nil {
			send(scanner.Err().Error())
		}
	}
	group.Go(func() {
		store.Follow(ctx, func(streams ...source.Stream) {
			for _, s := range streams {
				group.Go(func() { read(s) })
			}
		})
	})
	return func(want ...string) {
		t.Helper()
		var got []string
		for range want {
			select {
			case text := <-arrived:
				got = append(got, text)
			case <-time.After(time.Minute):
				t.Fatalf("got only %q of %q", got, want)
			}
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
