//go:build unix

package main

import "fmt"

// A row compares a command with the fastest of some others.
type row struct {
	name, about string
	inputs      []string // each may be made from those before it; the first is the command's
	command     string
	against     []rival
	conclude    func(ours, theirs result) string
}

type rival struct {
	name, command string
	input         string // if it is not the row's first
}

// A result is a command's median cost, and the size of its input.
type result struct {
	cost
	bytes int64
}

const scanPlain = "logtriage plain.jsonl"

var (
	plain     = []string{"plain.jsonl"}
	firstRow  = []rival{{"the first row", scanPlain, "plain.jsonl"}}
	otherName = "other" // the row that needs --other
)

var rows = []row{
	{"plain", "one layout", plain, scanPlain, peers("plain", "plain.jsonl"), timesAsFast},
	// Spelled differently, so that it is measured again, in turn with the other.
	{otherName, "one layout", plain, "logtriage ./plain.jsonl", []rival{{name: "another build", command: `"$OTHER" plain.jsonl`}}, timesAsFast},
	{"interleaved", "four loggers", []string{"interleaved.jsonl"}, "logtriage interleaved.jsonl", peers("interleaved", "interleaved.jsonl"), timesAsFast},
	{"media", "`media`: JSON in a shipper's JSON", []string{"media"}, "logtriage media", peers("media", "media/all.jsonl"), timesAsFast},
	{"shop", "`shop`: a folder of text and JSON", []string{"shop", "plain.jsonl"}, "logtriage shop", firstRow, func(ours, theirs result) string {
		return fmt.Sprintf("%.2f of its bytes a CPU-second", float64(ours.bytes)/ours.cpu.Seconds()*theirs.cpu.Seconds()/float64(theirs.bytes))
	}},
	{"tenth", "a tenth of the size, with the full second read", []string{"tenth.jsonl"}, "logtriage --verify tenth.jsonl", peers("plain", "tenth.jsonl"), timesAsFast},
	// The setting reaches the kernels through golang.org/x/sys/cpu.
	{"portable", "one layout, vector kernels off", plain, "GODEBUG=cpu.avx2=off " + scanPlain, peers("plain", "plain.jsonl"), timesAsFast},
	// With one thread, the collector cannot help the lone worker from another core.
	{"two", "two workers", plain, "GOMAXPROCS=2 " + scanPlain, []rival{{name: "one worker", command: "GOMAXPROCS=1 " + scanPlain}}, timesAsFast},
	{"sixteen", "16 workers", plain, "logtriage --workers 16 plain.jsonl", firstRow, timesTheTime},
	{"gzip", "one gzip file", []string{"plain.jsonl", "plain.jsonl.gz"}, "logtriage plain.jsonl.gz",
		[]rival{{name: "our decompressor alone", command: "speed --gunzip plain.jsonl.gz"}}, timesTheTime},
	{"snapshots", "1,000 snapshots", []string{"snapshots"}, "logtriage snapshots",
		[]rival{{name: "one core", command: "GOMAXPROCS=1 logtriage snapshots"}}, timesAsFast},
	{"tenfold", "the first row's log ten times over", []string{"plain.jsonl", "tenfold.jsonl"}, "logtriage tenfold.jsonl", firstRow, timesTheTime},
}

// peers do the job on a log whose schema they are told.
func peers(schema, log string) []rival {
	return []rival{
		{name: "DuckDB", command: fmt.Sprintf(`cat "$SQL/%s.sql" "$SQL/triage.sql" | LOG=%s duckdb -bail`, schema, log)},
		{name: "Polars", command: fmt.Sprintf(`python "$SQL/triage.py" %s %s`, schema, log)},
	}
}

func timesAsFast(ours, theirs result) string {
	return fmt.Sprintf("**%.2f** times as fast", theirs.wall.Seconds()/ours.wall.Seconds())
}

func timesTheTime(ours, theirs result) string {
	return fmt.Sprintf("%.2f times the time", ours.wall.Seconds()/theirs.wall.Seconds())
}
