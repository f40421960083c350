package main

import "slices"

// tools lists what the server offers. The descriptions are all that an agent has to go by.
func tools() []tool {
	reading := []param{
		{name: "paths", kind: "array", operand: true, description: "Log files (JSON lines or text; plain, gzip or zstd) or directories, under the server's roots."},
		{name: "since", kind: "string", description: "Only records from this time on: 2026-03-10T02:30:00Z, 02:30 (the latest one past) or 30m (ago)."},
		{name: "until", kind: "string", description: "Only records before this time."},
		{name: "level", kind: "string", description: "Only this level and above: debug, info, warn, error or fatal."},
		{name: "service", kind: "array", description: "Only these services."},
		{name: "where", kind: "array", description: "Conditions such as tenant=t-481 or region!=eu. A bare key matches at any depth."},
		{name: "grep", kind: "array", description: "Regular expressions (RE2) that a record must all match."},
		{name: "baseline", kind: "array", description: "Logs of a healthy period to compare with."},
		{name: "field", kind: "array", description: "ROLE=PATH, where detection fails. Roles: time, level, service, class, message, error, trace, duration."},
		{name: "tz", kind: "string", description: "The zone of times that name none, such as Europe/Paris. Default UTC."},
		{name: "workers", kind: "integer", description: "How many cores to read with. It never changes a result."},
		{name: "no-mmap", kind: "boolean", description: "Read files as streams. It never changes a result."},
	}
	return []tool{{
		name: "triage",
		description: "Summarise logs of any size in a few KB of JSON: the likely causes with reasons and evidence, every error class with " +
			"its exact count, and signatures (a class and a message template) ranked by severity, which follows change and not volume. " +
			"Start here. Later calls with the same paths and filters reuse the scan.",
		params: slices.Concat(reading, []param{
			{name: "by", kind: "string", description: "Count records and errors by the value of this key, such as tenant."},
			{name: "budget", kind: "integer", description: "The most bytes to return, up to 65536. Default: about 8192, or what it takes to list every class."},
			{name: "all", kind: "boolean", description: "List every signature, with time series, as far as the budget allows."},
			{name: "bucket", kind: "string", description: "The timeline's resolution, such as 1m."},
			{name: "verify", kind: "boolean", description: "Check the counts by a second read. Default: on up to 256 MiB of logs."},
			{name: "format", kind: "string", description: "json (the default), markdown or text."},
		}),
		call: (*toolServer).triage,
	}, {
		name: "show",
		description: "Return the redacted records behind a signature, class or trace, one JSON object a line with file and line number. " +
			"With no selector, any records that pass the filters. Give the paths and filters that triage had, so that ids match.",
		params: slices.Concat(reading, []param{
			{name: "signature", kind: "string", description: "A signature's id from triage, or its first six digits."},
			{name: "class", kind: "string", description: "An error class's name."},
			{name: "trace", kind: "string", description: "A trace or request id. Its records come in time order."},
			{name: "limit", kind: "integer", description: "How many records: default 20, at most 200."},
			{name: "offset", kind: "integer", description: "How many to skip, for the next page."},
			{name: "tail", kind: "boolean", description: "The last records instead of the first."},
			{name: "context", kind: "integer", description: "How many neighbouring records to add on each side, at most 10."},
			{name: "full", kind: "boolean", description: "Clip long values, such as stack traces, at 8 KB instead of 2."},
		}),
		call: (*toolServer).show,
	}, {
		name: "verify",
		description: "Check a report against the raw logs. Returns verdict (approved or rejected), completeness (0 to 1) and reasons with the " +
			"right figures: mend those and call again. Prose is approved when it (1) names every class with its exact count in the same " +
			"sentence, list item or table row, (2) does so by id for each error signature without a class that triage lists, (3) cites no " +
			"class, signature id or line that does not exist, and (4) has a cause or a critical signature among the first three it names.",
		params: slices.Concat([]param{
			{name: "report", kind: "string", operand: true, description: "The report's text (Markdown, plain text or a JSON summary), or the path of a file that holds it."},
		}, reading),
		call: (*toolServer).verify,
	}, buildTool()}
}
