package aggregate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless the command line says otherwise.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// checkMerges requires that shards, scanned together by many workers or saved
// and merged in a random order and grouping, give what one worker does.
func checkMerges(t fataler, dir string, rng *rand.Rand, shards [][]entry) *aggregate.Tally {
	t.Helper()
	opts := aggregate.Options{By: "tenant", Label: "web-1", Read: ingest.Options{Workers: 1}}
	var logs, snapshots []string
	keep := func(tally *aggregate.Tally) {
		snapshots = append(snapshots, writeFile(t, dir, fmt.Sprint(rng.Uint64(), ".snap"), save(t, tally)))
	}
	for i, entries := range shards {
		logs = append(logs, writeLog(t, dir, fmt.Sprint(i, ".jsonl"), entries))
		keep(scan(t, opts, logs[i]))
	}
	whole := scan(t, opts, logs...)
	want := dump(whole)

	opts.Read = ingest.Options{Workers: 2 + rng.IntN(3), ChunkSize: 1000 + rng.IntN(20_000), NoMmap: rng.IntN(2) == 0}
	requireSame(t, "a parallel scan", dump(scan(t, opts, logs...)), want)

	for len(snapshots) > 1 {
		rng.Shuffle(len(snapshots), func(i, j int) { snapshots[i], snapshots[j] = snapshots[j], snapshots[i] })
		n := 2 + rng.IntN(len(snapshots)-1)
		merged := scan(t, opts, snapshots[:n]...)
		snapshots = snapshots[n:]
		keep(merged)
	}
	requireSame(t, "merged snapshots", dump(scan(t, opts, snapshots[0])), want)
	return whole
}

func TestWorkersThatShareATallyCountTheSame(t *testing.T) {
	var entries []entry
	for i := range 30_000 {
		entries = append(entries, entry{
			at: second(i), level: []string{"error", "info", "debug"}[i%3], service: word(i % 7), message: "job " + word(i%500) + " ended",
			trace: fmt.Sprint("t", i/3), tenant: word(i % 20), pod: word(i % 9),
		})
	}
	log := writeLog(t, t.TempDir(), "app.jsonl", entries)
	opts := aggregate.Options{By: "tenant", EarlierAsBaseline: true, Filter: ingest.Filter{Since: second(5000), Level: ingest.Info}}
	outcome := func(workers int) string {
		opts.Read = ingest.Options{Workers: workers, ChunkSize: 5000}
		tally := scan(t, opts, log)
		_, before := aggregate.Group(tally, nil)
		return fmt.Sprintln(before.Records, len(before.Signatures)) + dump(tally)
	}
	defer func(was int64) { *aggregate.MaxOwnBytes = was }(*aggregate.MaxOwnBytes)
	want := outcome(1)
	for _, *aggregate.MaxOwnBytes = range []int64{0, 3 << 20, 1 << 30} {
		requireSame(t, "a shared tally", outcome(3), want)
	}
}

func TestMergeEqualsOneScan(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		span := rapid.SampledFrom([]time.Duration{time.Second, time.Hour, 90 * 24 * time.Hour}).Draw(t, "span")
		kinds := rapid.SampledFrom([]int{1, 3, 30}).Draw(t, "kinds")
		traces := rapid.SampledFrom([]int{2, 100, 1e6}).Draw(t, "traces")
		shards := make([][]entry, rapid.IntRange(1, 5).Draw(t, "shards"))
		for i := range shards {
			for range rapid.SampledFrom([]int{0, 5, 300, 3000}).Draw(t, "records") {
				e := entry{
					at: start.Add(time.Duration(rng.Int64N(int64(span)))).Truncate(time.Second / 2), level: "error",
					service: word(rng.IntN(min(kinds, 3))), class: strings.Repeat("Boom", rng.IntN(min(kinds, 2))),
					message: fmt.Sprintf("user %s lost %d items", word(rng.IntN(kinds)), rng.IntN(3)),
					trace:   fmt.Sprint("t", rng.IntN(traces)), tenant: word(rng.IntN(20)),
					pod: word(rng.IntN(3 * kinds)), version: fmt.Sprint("1.0.", rng.IntN(12)), millis: fmt.Sprint(rng.IntN(5000)),
				}
				switch rng.IntN(100) {
				case 0:
					e.at = time.Time{}
				case 1:
					e.at = time.Unix(1, 0).UTC()
				case 2:
					e.message = "retry with password=" + word(rng.IntN(1000)) + strings.Repeat(" padding", 400)
				case 3, 4, 5, 6, 7, 8, 9:
					e.level = "info"
				}
				shards[i] = append(shards[i], e)
			}
		}
		checkMerges(t, dir, rng, shards)
	})
}

func TestFloods(t *testing.T) {
	const flood = 26_000
	rare := entry{at: second(9), level: "error", service: "vault", message: "the disk is on fire", tenant: "a"}
	for name, tc := range map[string]struct {
		change    func(e *entry, i int)
		coarsened string // in the period's note
		template  string // of the flood's records

	}{
		"one word":    {func(e *entry, i int) { e.message = "unknown user " + word(i) + " was refused" }, "templates", "unknown user <*> was refused"},
		"first words": {func(e *entry, i int) { e.message = word(i) + " logged in" }, "templates", "<*> logged in"},
		"all words":   {func(e *entry, i int) { e.class, e.message = "Noise", strings.Repeat(word(i)+" ", 1+i%40) }, "templates", "<*>"},
		"many classes' words": {func(e *entry, i int) {
			e.class, e.message = word(i%300), "job "+word(i)+" failed"
		}, "templates", "job <*> failed"},
		"services": {func(e *entry, i int) { e.service = word(i) }, "services", "busy"},
		"classes":  {func(e *entry, i int) { e.class = word(i) }, "classes", "busy"},
		"everything": {func(e *entry, i int) {
			e.class, e.service, e.message = word(i%12_000), word(i%700), word(i)+" broke"
		}, "classes", "<*> broke"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(1, 2))
			// One shard floods by itself or nearly does, and two are far from it.
			shards := [][]entry{{rare}, {rare}, {rare}}
			classes := map[string]int64{}
			for _, i := range rng.Perm(flood) {
				e := entry{at: second(i), level: "error", service: "api", message: "busy", trace: fmt.Sprint("t", i%50)}
				tc.change(&e, i)
				shard := min(rng.IntN(10), 2)
				shards[shard] = append(shards[shard], e)
				classes[e.class]++
			}
			classes[""] += 3

			p, _ := aggregate.Group(checkMerges(t, t.TempDir(), rng, shards), nil)
			if !slices.ContainsFunc(p.Coarsened, func(note string) bool { return strings.Contains(note, tc.coarsened) }) {
				t.Errorf("notes %q say nothing of %s", p.Coarsened, tc.coarsened)
			}
			signatureWith(t, p, tc.template)
			if sig := signatureWith(t, p, rare.message); sig.Count != 3 || sig.Streams[0].Service != rare.service {
				t.Errorf("the rare error has %d records from %s", sig.Count, sig.Streams[0].Service)
			}
			checkFloodCounts(t, p, classes, flood+3)
		})
	}
}

func checkFloodCounts(t *testing.T, p *aggregate.Period, classes map[string]int64, records int64) {
	t.Helper()
	got := map[string]int64{}
	var inSignatures, inServices int64
	for _, sig := range p.Signatures {
		got[sig.Class] += sig.Count
		inSignatures += sig.Count
	}
	for _, s := range p.Services {
		inServices += s.Records
	}
	if p.Records != records || inSignatures != records || inServices != records {
		t.Errorf("%d records, %d in signatures and %d in services; want %d", p.Records, inSignatures, inServices, records)
	}
	delete(got, aggregate.Other)
	if want := min(len(classes), aggregate.MaxClasses+1); len(got) != want {
		t.Errorf("%d classes are named, want %d", len(got), want)
	}
	for class, n := range got {
		if n != classes[class] {
			t.Fatalf("class %q has %d records, want %d", class, n, classes[class])
		}
	}
}
