package storetest

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/cloudwatch"
	"github.com/logtriage/logtriage/ingest/source/loki"
	"github.com/logtriage/logtriage/ingest/source/opensearch"
	"github.com/logtriage/logtriage/ingest/source/s3"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/triage"
)

const lokiInput = `loki:{namespace="media"}`

type pagedStore struct {
	input, variable string
	api             func(*fake, http.ResponseWriter, *http.Request)
	open            func(source.Query) source.Store
}

var pagedStores = []pagedStore{
	{lokiInput, "LOKI_ADDR", (*fake).loki, loki.New},
	{"opensearch:logs-*", "OPENSEARCH_URL", (*fake).openSearch, opensearch.New},
	{"elastic:logs-*", "ELASTICSEARCH_URL", (*fake).openSearch, opensearch.NewElastic},
	{"cloudwatch:/media/*", "AWS_ENDPOINT_URL", (*fake).cloudWatch, cloudwatch.New},
}

func (s pagedStore) serve(t testing.TB, f *fake, all ...line) *fake {
	f.add(all...)
	serve(t, s.variable, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.api(f, w, r) }))
	return f
}

func eachPagedStore(t *testing.T, test func(*testing.T, pagedStore)) {
	for _, s := range pagedStores {
		t.Run(strings.Split(s.input, ":")[0], func(t *testing.T) { test(t, s) })
	}
}

func query(input string, since time.Time) source.Query {
	_, target := source.Cut(input)
	return source.Query{Input: input, Target: target, Since: since}
}

func TestMediaGivesWhatItsFileDoes(t *testing.T) {
	eachPagedStore(t, func(t *testing.T, s pagedStore) {
		s.serve(t, &fake{pageSize: 1000}, media("mongodb-killed")...)
		sameAsFile(t, "mongodb-killed", s.input)
	})
}

func TestACollectorsRecordIsReadAsInItsFile(t *testing.T) {
	for _, s := range []pagedStore{pagedStores[0], pagedStores[3]} {
		s.serve(t, &fake{pageSize: 1000}, shipped(media("mongodb-killed"))...)
		sameAsFile(t, "mongodb-killed", s.input)
	}
}

// crowded returns lines of three pods, with repeats, and with ties that straddle and fill pages.
func crowded(start time.Time) (all []line, texts []string) {
	for i, ties := range []int{1, 7, 1, 1, 30, 2, 11, 1, 45, 3} {
		for j := range ties {
			text := fmt.Sprintf("line %d.%d", i, j)
			if ties < 10 {
				text = "the same again"
			}
			all, texts = append(all, newLine(start.Add(time.Duration(i)*time.Millisecond), fmt.Sprint("api-", j%3), text)), append(texts, text)
		}
	}
	return all, slices.Sorted(slices.Values(texts))
}

func TestCountsDoNotDependOnThePageSize(t *testing.T) {
	all, want := crowded(time.Now().Add(-time.Minute).Truncate(time.Second))
	eachPagedStore(t, func(t *testing.T, s pagedStore) {
		var first []string
		for _, size := range []int{5000, 10, 16, 31} {
			f := s.serve(t, &fake{pageSize: size, busy: true, oldServer: size == 16}, all...)
			session := run(t, report.Flags{}, s.input)
			calls, got := f.calls.Load(), texts(t, session)
			if first == nil {
				first = got
			}
			if !slices.Equal(got, first) || !slices.Equal(slices.Sorted(slices.Values(got)), want) || len(session.Problems()) > 0 {
				t.Errorf("pages of %d: %d records of %d, problems %v:\n%q", size, len(got), len(want), session.Problems(), got)
			}
			if f.calls.Load() != calls || f.pits.Load() != 0 {
				t.Errorf("pages of %d: the second read went to the store, or %d points in time are left", size, f.pits.Load())
			}
		}
	})
}

func TestThePeriodHasItsStartAndNotItsEnd(t *testing.T) {
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	all, _ := crowded(start)
	flags := report.Flags{Since: "2026-03-01T12:00:00.001Z", Until: "2026-03-01T12:00:00.004Z"}
	eachPagedStore(t, func(t *testing.T, s pagedStore) {
		s.serve(t, &fake{pageSize: 5000}, all...)
		if got := texts(t, run(t, flags, s.input)); len(got) != 7+1+1 {
			t.Errorf("got %q", got)
		}
	})
}

func TestASummaryIsVerifiedAfterTheStoreHasGrown(t *testing.T) {
	f := pagedStores[0].serve(t, &fake{pageSize: 5000}, newLine(time.Now().Add(-time.Minute), "api-1", "ERROR disk full"),
		newLine(time.Now().Add(-90*time.Minute), "api-1", "ERROR of the hour before"))
	got, text := summarise(t, run(t, report.Flags{}, lokiInput))
	f.add(newLine(time.Now().Add(time.Millisecond), "api-1", "ERROR disk full"))
	time.Sleep(2 * time.Millisecond)
	claim, config := must(triage.ParseReport(text)), triage.Config{}
	config.Inherit(claim)
	if verdict := must(run(t, config.Flags, lokiInput).Verify(t.Context(), claim)); got.Input.Records != 1 || !verdict.Approved() {
		t.Errorf("%d records, and %v", got.Input.Records, verdict)
	}
	if past := run(t, report.Flags{Baseline: []string{lokiInput}}, lokiInput).Findings().Baseline; past.Records != 1 || past.Signatures[0].Template != "of the hour before" {
		t.Errorf("the baseline is not the hour before: %+v", past)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	all, _ := crowded(time.Now().Add(-time.Minute))
	pagedStores[0].serve(t, &fake{pageSize: 6}, all...)
	refused(t, lokiInput, "some are missing", "max_entries_limit")
	refused(t, "loki:rate({a=1}[1m])", "not a LogQL query", "quote it")
	pagedStores[1].serve(t, &fake{pageSize: 5000, failedShards: 1}, all...)
	refused(t, "opensearch:logs-*", "1 of 2 shards failed", "_cluster/health")
	refused(t, "opensearch:lgos-*", "no index", "_cat/indices")
	refused(t, "opensearch:logs-*/_delete_by_query", "not the name of an index", "opensearch:logs-*")
	pagedStores[3].serve(t, &fake{pageSize: 5000}, all...)
	refused(t, "cloudwatch:/media/apo", "no log group in us-east-1", "describe-log-groups")

	f := &fake{pageSize: 50}
	f.add(all...)
	serve(t, "LOKI_ADDR", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.calls.Load() < 2 {
			f.loki(w, r)
		} else {
			http.Error(w, "token expired", http.StatusUnauthorized)
		}
	}))
	refused(t, lokiInput, "not read from", "expired")
}

func TestAWrongAddressGetsOneLine(t *testing.T) {
	refused(t, lokiInput, "LOKI_ADDR is not set", "export LOKI_ADDR=")
	for _, s := range append(slices.Clip(pagedStores), pagedStore{input: "s3://logs/", variable: "AWS_ENDPOINT_URL"}) {
		t.Setenv(s.variable, "http://kim:hunter2@"+freeAddress())
		said := refused(t, s.input, "cannot reach 127.0.0.1", s.variable)
		t.Setenv(s.variable, "kim:hunter2@nowhere")
		if said += refused(t, s.input, "not an http or https address", s.variable); strings.Contains(said, "hunter2") {
			t.Errorf("the password is in %s", said)
		}
		serve(t, s.variable, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") }))
		refused(t, s.input, "not that of this kind of store", s.variable)
	}
}

func TestCredentialsGoNowhereElse(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for name, value := range map[string]string{"LOKI_BEARER_TOKEN": "open-sesame", "OPENSEARCH_PASSWORD": "open-sesame", "ELASTICSEARCH_API_KEY": "open-sesame", "AWS_SESSION_TOKEN": "open-sesame"} {
		t.Setenv(name, value)
	}
	eachPagedStore(t, func(t *testing.T, s pagedStore) {
		serve(t, s.variable, http.RedirectHandler(elsewhere.URL+"/login", http.StatusTemporaryRedirect))
		refused(t, s.input, "is not followed", s.variable)
		serve(t, s.variable, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			if !strings.Contains(fmt.Sprint(r.Header, password), "open-sesame") {
				t.Errorf("no login in %v", r.Header)
			}
			http.Error(w, "open-sesame is no good", http.StatusUnauthorized)
		}))
		if said := refused(t, s.input, "401", "expired"); strings.Contains(said, "sesame") {
			t.Errorf("the secret is in %s", said)
		}
	})
}

func TestCertificatesAreChecked(t *testing.T) {
	f, objects := &fake{pageSize: 5000}, new(bucket)
	objects.objects.Store("a.log", "ERROR disk full\n")
	f.add(newLine(time.Now().Add(-time.Minute), "api-1", "ERROR disk full"))
	for _, c := range []struct {
		input, address, authority string
		api                       http.Handler
	}{{lokiInput, "LOKI_ADDR", "LOKI_CA_CERT_PATH", http.HandlerFunc(f.loki)}, {"s3://logs", "AWS_ENDPOINT_URL", "AWS_CA_BUNDLE", objects}} {
		server := httptest.NewUnstartedServer(c.api)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		t.Setenv(c.address, server.URL)
		refused(t, c.input, "is not trusted", c.authority)
		path := filepath.Join(t.TempDir(), "ca.pem")
		check(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
		t.Setenv(c.authority, path)
		if got, _ := summarise(t, run(t, report.Flags{}, c.input)); got.Input.Records != 1 {
			t.Errorf("%s: %+v", c.input, got)
		}
	}
}

func TestPollingGivesEachLineOnceEvenIfItIsLate(t *testing.T) {
	now := time.Now()
	var fakes []*fake
	var expects []func(...string)
	for _, s := range pagedStores {
		fakes = append(fakes, s.serve(t, &fake{pageSize: 5000, busy: true}, newLine(now.Add(-2*time.Hour), "api-1", "too old"),
			newLine(now.Add(-time.Hour/2), "api-1", "old"), newLine(now, "api-1", "twice")))
		expect := follow(t, s.open(query(s.input, now.Add(-time.Hour))))
		expect("old", "twice")
		expects = append(expects, expect)
	}
	for _, round := range [][]line{{newLine(now, "api-1", "twice"), newLine(now.Add(-time.Minute), "api-2", "late")}, {newLine(now.Add(time.Second), "api-1", "last")}} {
		var want []string
		for _, l := range round {
			want = append(want, l.Log)
		}
		for _, f := range fakes {
			f.add(round...)
		}
		for _, expect := range expects {
			expect(want...)
		}
	}
}

func TestObjectsAreReadAsFiles(t *testing.T) {
	b := new(bucket)
	serve(t, "AWS_ENDPOINT_URL", b)
	b.objects.Store("media/a b+c/ü.zst", string(must(os.ReadFile(mediaPath("bad-canary")))))
	b.objects.Store("media/", "")
	sameAsFile(t, "bad-canary", "s3://logs/media/")
	if b.gets.Load() != 2 {
		t.Errorf("%d downloads, want one and the rest of it", b.gets.Load())
	}
	refused(t, "s3://logs/other", "no object", "aws s3 ls")
	refused(t, "s3://lgos/", "no bucket", "aws s3 ls")

	b.objects.Store("live/1", `{"log":"one"}`+"\n")
	expect := follow(t, s3.New(query("s3://logs/live/", time.Now())))
	expect("one")
	b.objects.Store("live/0", `{"log":"two"}`+"\n")
	expect("two")
}

func TestAFileOfTheSameNameWins(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("journal:", []byte("from the file\n"), 0o600); err != nil {
		t.Skip(err)
	}
	if got := texts(t, run(t, report.Flags{}, "journal:")); !slices.Equal(got, []string{"from the file"}) {
		t.Errorf("got %q", got)
	}
}
