//go:build unix

package main

import "fmt"

var comparisons = []comparison{
	{
		name: "plain", about: "one layout",
		inputs: []string{"plain.jsonl"},
		commands: []command{
			{name: "logtriage", line: "logtriage plain.jsonl"},
			duckDB("plain"),
			{name: "logtriage --verify", line: "logtriage --verify plain.jsonl"},
			{name: "wc -l, the floor", line: "wc -l plain.jsonl"},
			{name: "jq, counting classes", once: true,
				line: `jq -n 'reduce inputs as $r ({}; .[$r.error_class // ""] += 1)' plain.jsonl`},
		},
		conclude: againstDuckDB,
	},
	{
		name: "interleaved", about: "four loggers, nested and optional keys, escapes, stack traces",
		inputs:   []string{"interleaved.jsonl"},
		commands: []command{{name: "logtriage", line: "logtriage interleaved.jsonl"}, duckDB("interleaved")},
		conclude: againstDuckDB,
	},
	{
		name: "real", about: "the labelled incidents' logs, repeated", needsCorpus: true,
		inputs:   []string{"real.jsonl"},
		commands: []command{{name: "logtriage", line: "logtriage real.jsonl"}, duckDB("real")},
		conclude: againstDuckDB,
	},
	{
		name: "inputs", about: "the plain log, arriving in other ways",
		inputs: []string{"plain.jsonl", "plain.jsonl.gz", "plain.jsonl.zst", "files"},
		commands: []command{
			{name: "file", line: "logtriage plain.jsonl"},
			{name: "pipe", line: "cat plain.jsonl | logtriage"},
			{name: "bare pipe", line: "cat plain.jsonl | cat"},
			{name: "gzip", line: "logtriage --verify=false plain.jsonl.gz"},
			{name: "bare gzip", line: "gzip -dc plain.jsonl.gz"},
			{name: "zstd", line: "logtriage --verify=false plain.jsonl.zst"},
			{name: "bare zstd", line: "zstd -qdc plain.jsonl.zst"},
			{name: "1,000 files", line: "logtriage files"},
			{name: "bare 1,000 files", line: "cat files/*"},
		},
		conclude: func(r results) (lines []string) {
			for _, way := range []string{"pipe", "gzip", "zstd", "1,000 files"} {
				lines = append(lines, fmt.Sprintf("%s: %.2f times the CPU of its bare read and the plain scan together",
					way, r.cpu(way)/(r.cpu("bare "+way)+r.cpu("file"))))
			}
			return lines
		},
	},
	{
		name: "workers", about: "one worker against two",
		inputs: []string{"plain.jsonl"},
		commands: []command{
			// With one thread, the collector cannot help the lone worker from another core.
			{name: "one", line: "GOMAXPROCS=1 logtriage --workers 1 plain.jsonl"},
			{name: "two", line: "GOMAXPROCS=2 logtriage --workers 2 plain.jsonl"},
		},
		conclude: func(r results) []string {
			serial := 2*r.wall("two") - r.cpu("two") // the time in which one core had nothing to do
			return []string{fmt.Sprintf("two are %.2f times as fast; serial work is %.1f%% of the CPU time",
				r.wall("one")/r.wall("two"), 100*serial/r.cpu("two"))}
		},
	},
	{
		name: "tenfold", about: "ten times the plain log (the rates are of that one)",
		inputs:   []string{"tenfold.jsonl", "plain.jsonl"},
		commands: []command{{name: "tenfold", line: "logtriage tenfold.jsonl"}, {name: "plain", line: "logtriage plain.jsonl"}},
		conclude: func(r results) []string {
			return []string{fmt.Sprintf("%.1f times the time", r.wall("tenfold")/r.wall("plain"))}
		},
	},
	{
		name: "small", about: "a 1 MB file, with the second read that runs by default",
		inputs:   []string{"small.jsonl"},
		commands: []command{{name: "logtriage", line: "logtriage small.jsonl"}, {name: "--version", line: "logtriage --version"}},
		conclude: func(r results) []string {
			return []string{fmt.Sprintf("%.0f ms, of which start-up is %.0f ms", 1000*r.wall("logtriage"), 1000*r.wall("--version"))}
		},
	},
	{
		name: "snapshots", about: "merging the snapshots of 1,000 hosts, each with a hundredth of the plain log's size",
		inputs:   []string{"snapshots", "plain.jsonl", "plain.snap"},
		commands: []command{{name: "merge", line: "logtriage snapshots"}},
		conclude: func(r results) []string {
			return []string{fmt.Sprintf("the 1,000 take %.0f MB; the plain log's snapshot takes %.2f MB",
				float64(r.sizes["snapshots"])/1e6, float64(r.sizes["plain.snap"])/1e6)}
		},
	},
}

func duckDB(log string) command {
	return command{name: "DuckDB", line: fmt.Sprintf(`cat "$SQL/%s.sql" "$SQL/triage.sql" | LOG=%[1]s.jsonl duckdb -bail`, log)}
}

func againstDuckDB(r results) []string {
	return []string{fmt.Sprintf("%.1f times DuckDB's speed", r.wall("DuckDB")/r.wall("logtriage"))}
}
