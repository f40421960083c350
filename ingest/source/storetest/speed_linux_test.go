package storetest

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const million = 1_000_000

// scroll exports an index with OpenSearch's Python client, as there is no command for it. It does not sort.
const scroll = `import json, sys, opensearchpy as o
for hit in o.helpers.scan(o.OpenSearch(sys.argv[1], timeout=300), index="logs", size=5000): print(json.dumps(hit["_source"]))`

// manyLines repeats a recorded system until it has a million lines.
func manyLines() (all []line) {
	once := slices.DeleteFunc(media("healthy-quiet-1"), func(l line) bool { return !strings.HasPrefix(l.Log, `{"`) })
	for i := range million {
		l := once[i%len(once)]
		l.Time = once[0].Time.Add(time.Duration(i) * 200 * time.Microsecond)
		all = append(all, l)
	}
	return all
}

// BenchmarkStores sets logtriage STORE against the store's own client piped into logtriage. The CPU time is
// that of all their processes, without the server's. Ratios are ours over theirs.
func BenchmarkStores(b *testing.B) {
	installed(b, "")
	all := manyLines()
	period := around(all)
	compare := func(b *testing.B, input string, client func() *exec.Cmd) {
		var ours, theirs cost
		for b.Loop() {
			ours.add(b, nil, exec.Command(program(), "--json", "--since", period.Since, "--until", period.Until, input))
			theirs.add(b, client(), exec.Command(program(), "--json"))
		}
		if ours.records != theirs.records { // not always a million: the journal's writer repeats an entry when it rotates
			b.Fatalf("%d records, and %d by the client", ours.records, theirs.records)
		}
		b.ReportMetric(ours.wall.Seconds()/float64(b.N), "s")
		b.ReportMetric(ours.cpu.Seconds()/float64(b.N), "cpu-s")
		b.ReportMetric(ours.wall.Seconds()/theirs.wall.Seconds(), "wall-ratio")
		b.ReportMetric(ours.cpu.Seconds()/theirs.cpu.Seconds(), "cpu-ratio")
	}
	b.Run("journal", func(b *testing.B) {
		useJournal(b, all)
		compare(b, "journal:", func() *exec.Cmd { return exec.Command("journalctl", "--output=json", "--all") })
	})
	b.Run("loki", func(b *testing.B) {
		pagedStores[0].serve(b, &fake{pageSize: 5000}, all...)
		compare(b, lokiInput, func() *exec.Cmd { return logcli(b, period, "--output=jsonl") })
	})
	b.Run("k8s", func(b *testing.B) {
		c := new(cluster)
		c.add(all...)
		loadNamespaces(b, startKubernetes(b), map[string]*cluster{"media": c})
		compare(b, "k8s:media", func() *exec.Cmd {
			return exec.Command("kubectl", "logs", "--namespace=media", "--selector=app", "--tail=-1", "--prefix", "--timestamps", "--since-time="+period.Since)
		})
	})
	b.Run("opensearch", func(b *testing.B) {
		url := startOpenSearch(b, "")
		loadIndex("logs", "date", 1, all)
		compare(b, "opensearch:logs", func() *exec.Cmd { return exec.Command(installed(b, "bin/python"), "-c", scroll, url) })
	})
	b.Run("cloudwatch", func(b *testing.B) {
		oneGroup := slices.Clone(all)
		for i := range oneGroup {
			oneGroup[i].Kubernetes.Container = "all"
		}
		pagedStores[3].serve(b, &fake{pageSize: 4000}, oneGroup...) // a page is at most 1 MB
		compare(b, "cloudwatch:/media/all", func() *exec.Cmd {
			return exec.Command(installed(b, "bin/aws"), "logs", "tail", "/media/all", "--since="+period.Since)
		})
	})
	b.Run("s3", func(b *testing.B) {
		startMinIO(b)("all.jsonl", jsonLines(all))
		compare(b, "s3://logs/all.jsonl", func() *exec.Cmd {
			return exec.Command(installed(b, "bin/aws"), "s3", "cp", "s3://logs/all.jsonl", "-")
		})
	})
}

type cost struct {
	wall, cpu time.Duration
	records   int
}

// add runs a scan, of what client writes unless that is nil.
func (c *cost) add(b *testing.B, client, scan *exec.Cmd) {
	began, ran := time.Now(), []*exec.Cmd{scan}
	var pipe io.Reader
	if client != nil {
		pipe, ran = must(client.StdoutPipe()), append(ran, client)
		client.Stderr = os.Stderr
		check(client.Start())
	}
	scan.Stdin, scan.Stderr = pipe, os.Stderr
	var got summary
	if check(json.Unmarshal(must(scan.Output()), &got)); got.Input.Records < million {
		b.Fatalf("%v counted %d records", ran, got.Input.Records)
	}
	if client != nil {
		check(client.Wait())
	}
	c.wall, c.records = c.wall+time.Since(began), got.Input.Records
	for _, cmd := range ran {
		c.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
}
