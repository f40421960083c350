package aggregate_test

import (
	"bytes"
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

func TestSnapshotInsideAnotherIsRefused(t *testing.T) {
	dir := t.TempDir()
	log := writeLog(t, dir, "app.jsonl", fewEntries)
	a := writeFile(t, dir, "a", save(t, scan(t, aggregate.Options{Label: "web-1"}, log)))
	b := writeFile(t, dir, "b", save(t, scan(t, aggregate.Options{Label: "web-2"}, log)))
	both := writeFile(t, dir, "both", save(t, scan(t, aggregate.Options{}, a, b)))

	tally := scan(t, aggregate.Options{}, both, b)
	requireProblem(t, tally, `"web-2" in this snapshot is already in `+both)
	if n := records(tally); n != 6 {
		t.Errorf("%d records, want 6", n)
	}
	if _, err := tryScan(aggregate.Options{Label: "web-1"}, both, log); err == nil {
		t.Error("logs were counted beside their own snapshot")
	}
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
		"format version 2": changed(len(ingest.SnapshotMagic)),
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
	body, err := wire.ReadFrame(bytes.NewReader(save(t, tally)))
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
