package aggregate_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/internal/wire"
	"github.com/logtriage/logtriage/ingest"
)

var fewEntries = []entry{
	{at: second(0), level: "info", service: "api", message: "listening", trace: "t1"},
	{at: second(1), level: "error", service: "api", class: "Timeout", message: "order 7 failed", trace: "t1", tenant: "a"},
	{at: second(2), level: "error", service: "db", class: "Timeout", message: "order 8 failed", tenant: "b"},
}

func snapshotOf(t *testing.T, opts aggregate.Options, entries []entry) []byte {
	t.Helper()
	return save(t, scan(t, opts, writeLog(t, t.TempDir(), "app.jsonl", entries)))
}

func records(tally *aggregate.Tally) int64 {
	now, _ := aggregate.Group(tally, nil)
	return now.Records
}

func requireProblem(t *testing.T, tally *aggregate.Tally, want string) {
	t.Helper()
	if problems := tally.Stats().Problems; len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
		t.Errorf("problems %q, want one with %q", problems, want)
	}
}

func TestEachLogIsCountedOnce(t *testing.T) {
	var many []entry
	for i := range 40 {
		many = append(many, entry{at: second(i), level: "info", message: "served " + word(i)})
	}
	for name, entries := range map[string][]entry{"short": fewEntries, "long": many} {
		dir := t.TempDir()
		n := int64(len(entries))
		saved := func(name, label string, filter ingest.Filter, inputs ...string) string {
			return writeFile(t, t.TempDir(), name, save(t, scan(t, aggregate.Options{Label: label, Filter: filter}, inputs...)))
		}
		early := saved("early", "web-1", ingest.Filter{}, writeLog(t, dir, "app.jsonl", entries[:n-1]))
		log, other := writeLog(t, dir, "app.jsonl", entries), writeLog(t, dir, "db.jsonl", []entry{{at: second(-9), message: "up"}})
		a, b := saved("a", "web-1", ingest.Filter{}, log), saved("b", "web-2", ingest.Filter{}, log)
		head, tail := saved("head", "web-1", ingest.Filter{Until: second(1)}, log), saved("tail", "web-1", ingest.Filter{Since: second(1)}, log)
		for what, c := range map[string]struct {
			inputs  []string
			records int64
			repeats bool
		}{
			"another spelling":    {[]string{a, saved("spelled", "web-1", ingest.Filter{}, dir+"/./app.jsonl")}, n, true},
			"before it grew":      {[]string{early, a}, n, true},
			"beside its log":      {[]string{early, log}, n, true},
			"inside another":      {[]string{b, saved("both", "", ingest.Filter{}, a, b)}, 2 * n, true},
			"two machines":        {[]string{a, b}, 2 * n, false},
			"two ranges of a log": {[]string{head, tail}, n, false},
			"a range and all":     {[]string{a, tail}, n, true},
		} {
			tally := scan(t, aggregate.Options{}, c.inputs...)
			said := slices.ContainsFunc(tally.Warnings(), func(w string) bool { return strings.HasPrefix(w, "counted once") })
			if got := records(tally); got != c.records || said != c.repeats || len(tally.Stats().Problems) > 0 {
				t.Errorf("%s, %s: %d records, want %d; warnings %q, problems %q", name, what, got, c.records, tally.Warnings(), tally.Stats().Problems)
			}
		}
		requireProblem(t, scan(t, aggregate.Options{}, log, saved("wider", "web-1", ingest.Filter{}, log, other)), "so as not to count records twice")
	}
}

func TestVersion1SnapshotBesideItsLogIsCountedOnce(t *testing.T) {
	const snapshot = "../testdata/snapshots/v1.snap"
	copied, err := os.ReadFile(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	for _, other := range []string{"../testdata/incident.jsonl", writeFile(t, t.TempDir(), "copy", copied)} {
		if tally := scan(t, aggregate.Options{}, snapshot, other); records(tally) != 2960 || len(tally.Stats().Problems) > 0 {
			t.Errorf("beside %s: %d records, problems %q", other, records(tally), tally.Stats().Problems)
		}
	}
}

func TestPathsNameServicesAndInstancesAcrossSnapshots(t *testing.T) {
	dir := t.TempDir()
	var logs, snapshots []string
	for i, name := range []string{"api-1.log", "api-2.log", "postgresql.log"} {
		logs = append(logs, writeLog(t, dir, name, []entry{{at: second(i), level: "error", message: "failed"}}))
		snapshots = append(snapshots, writeFile(t, t.TempDir(), "snap", save(t, scan(t, aggregate.Options{}, logs[i]))))
	}
	merged := scan(t, aggregate.Options{}, snapshots...)
	requireSame(t, "merged snapshots", dump(merged), dump(scan(t, aggregate.Options{}, logs...)))
	p, _ := aggregate.Group(merged, nil)
	if api := p.Services[0]; len(p.Services) != 2 || api.Name != "api" || len(api.Instances) != 2 || api.Instances[1].Name != "api-2" {
		t.Errorf("got\n%s", dump(merged))
	}
	if n := records(scan(t, aggregate.Options{Filter: ingest.Filter{Services: []string{"api"}}}, snapshots...)); n != 2 {
		t.Errorf("--service api keeps %d records, want 2", n)
	}
}

func TestMergeLeavesItsInputsAlone(t *testing.T) {
	dir := t.TempDir()
	logs := []string{writeLog(t, dir, "a.log", fewEntries[:2]), writeLog(t, dir, "b.log", fewEntries[2:])}
	a, b := scan(t, aggregate.Options{}, logs[0]), scan(t, aggregate.Options{}, logs[1])
	before := dump(a)
	for range 2 {
		requireSame(t, "the sum", dump(aggregate.Merge(a, b)), dump(scan(t, aggregate.Options{}, logs...)))
	}
	requireSame(t, "a part", dump(a), before)
}

func TestConcatenatedSnapshotsAreMerged(t *testing.T) {
	joined := slices.Concat(snapshotOf(t, aggregate.Options{Label: "a"}, fewEntries), snapshotOf(t, aggregate.Options{Label: "b"}, fewEntries[1:]))
	now, _ := aggregate.Group(scan(t, aggregate.Options{}, writeFile(t, t.TempDir(), "joined", joined)), nil)
	if label := signatureWith(t, now, "Timeout").Evidence.Label; now.Records != 5 || label != "a" {
		t.Errorf("%d records, evidence from %q", now.Records, label)
	}
}

func TestBadSnapshotsAreNamedAndLeftOut(t *testing.T) {
	good := snapshotOf(t, aggregate.Options{}, fewEntries)
	changed := func(at int) []byte {
		b := bytes.Clone(good)
		b[at]++
		return b
	}
	for want, content := range map[string][]byte{
		"checksum":         changed(len(good) / 2),
		"cut short":        good[:len(good)-1],
		"format version 3": changed(len(ingest.SnapshotMagic)),
	} {
		tally := scan(t, aggregate.Options{}, writeFile(t, t.TempDir(), "bad", content))
		requireProblem(t, tally, want)
		if n := records(tally); n != 0 {
			t.Errorf("%s: %d records were counted", want, n)
		}
	}
}

func TestFiltersOnSnapshots(t *testing.T) {
	path := writeFile(t, t.TempDir(), "snap", snapshotOf(t, aggregate.Options{}, fewEntries))
	now, _ := aggregate.Group(scan(t, aggregate.Options{Filter: ingest.Filter{Level: ingest.Error, Services: []string{"api"}}}, path), nil)
	if now.Records != 1 || now.Filtered != 2 || len(now.Traces[0].Events) != 1 {
		t.Errorf("%d records, %d filtered, traces %v", now.Records, now.Filtered, now.Traces)
	}
	for flag, opts := range map[string]aggregate.Options{
		"--since":     {Filter: ingest.Filter{Since: start}},
		"--where":     {Filter: ingest.Filter{Where: []string{"tenant=a"}}},
		"--grep":      {Filter: ingest.Filter{Grep: []string{"order"}}},
		"--by tenant": {By: "tenant"},
	} {
		if _, err := tryScan(opts, path); err == nil || !strings.Contains(err.Error(), flag+" needs the raw records") {
			t.Errorf("%s: %v", flag, err)
		}
	}

	filtered := snapshotOf(t, aggregate.Options{Filter: ingest.Filter{Level: ingest.Error}}, fewEntries)
	warnings := scan(t, aggregate.Options{}, writeFile(t, t.TempDir(), "snap", filtered)).Warnings()
	if len(warnings) != 1 || !strings.Contains(warnings[0], "--level") {
		t.Errorf("warnings %q", warnings)
	}
}

func TestSnapshotIsRedactedEvenWithNoRedact(t *testing.T) {
	const secret = "password=" + "opensesame"
	log := writeLog(t, t.TempDir(), "app.jsonl", []entry{{at: start, level: "error", service: secret, message: secret, tenant: secret, trace: secret}})
	tally := scan(t, aggregate.Options{NoRedact: true, By: "tenant"}, log)
	frame, err := wire.ReadFrame(bytes.NewReader(save(t, tally)))
	if err != nil {
		t.Fatal(err)
	}
	body, err := frame.Body()
	if err != nil || bytes.Contains(body, []byte("opensesame")) {
		t.Errorf("error %v, body %q", err, body)
	}
	if !strings.Contains(dump(tally), secret) {
		t.Error("saving redacted the tally itself")
	}
}

// The file was saved by the first release, and must never be saved again.
func TestVersion1SnapshotOpensWhole(t *testing.T) {
	tally := scan(t, aggregate.Options{By: "host"}, "../testdata/snapshots/v1.snap")
	now, _ := aggregate.Group(tally, nil)
	if problems := now.Stats.Problems; len(problems) > 0 || now.Records != 2960 || now.To.Sub(now.From).Seconds() != 2395 {
		t.Fatalf("problems %q, %d records from %v to %v", problems, now.Records, now.From, now.To)
	}
	if len(now.Services) != 6 || len(now.By.Values) != 14 || len(now.Traces) != 1197 || len(now.Failures) != 719 {
		t.Errorf("%d services, %d hosts, %d traces, %d failing ones", len(now.Services), len(now.By.Values), len(now.Traces), len(now.Failures))
	}
	sig := signatureWith(t, now, "PoolExhausted")
	samples, evidence := sig.Streams[0].Samples, ingest.Place{Label: "shop-1", File: "testdata/incident.jsonl", Line: 1808}
	if sig.Count != 46 || sig.Evidence != evidence || len(samples) != 46 || !slices.Contains(samples[0].Fields, ingest.Field{Key: "host", Value: "ledger-2"}) {
		t.Errorf("%d records from %v, with the samples %v", sig.Count, sig.Evidence, samples)
	}
}
