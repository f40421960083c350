package lexicon

import (
	"slices"
	"sync"

	"github.com/logtriage/logtriage/ingest"
)

// gauges lists the names of numbers that stay level in a healthy process.
var gauges = sync.OnceValue(func() phrasebook {
	b := phrasebook{}
	b.add(0, `heap*, rss, mem, memory, fds, fd, descriptors, open, goroutines, threads, conns, connections, sockets, handles, in use, checked out, disk, cached, cache size`)
	b.add(1, `lag, backlog, queue*, pending, waiting, depth, behind, unacked`)
	return b
})

// GaugeOf returns the symptom that a number of this name leads to if it climbs, or None.
func GaugeOf(words []string) Symptom {
	return [...]Symptom{None, Exhausted, Saturated}[gauges().first(words)+1]
}

var outcomes = sync.OnceValue(func() phrasebook {
	b := phrasebook{}
	b.add(0, `status, code, errno, err, error, exception, stack, reason, bytes, size, length, method, url, uri, path, route, router, caller, file, line, lineno, func, function,
		logger, module, stream, attempt*, retry, retries, level, time, duration, latency, state, protocol, upstream, service addr, service name, backend, pid, thread*,
		boot id, machine id, invocation id, cursor, content type, accept*, resp, response`)
	return b
})

// TellsOutcome reports whether a field of this name says how a request went or where it was logged, and not whose it was.
func TellsOutcome(key string) bool { return outcomes().first(Words(key)) >= 0 }

// IsTenant reports whether a field of this name says which customer a record is about.
func IsTenant(key string) bool {
	return slices.ContainsFunc(Words(key), func(w string) bool { return slices.Contains(ingest.TenantWords, w) })
}

// IsOwnAddress reports whether a field of this name gives the address of whoever wrote the record.
func IsOwnAddress(key string) bool {
	words := Words(key)
	n := len(words)
	return n >= 2 && words[n-1] == "ip" && (words[n-2] == "pod" || words[n-2] == "container")
}

var explanations = sync.OnceValue(func() phrasebook {
	b := phrasebook{}
	b.add(0, `id, uuid, hash, trace, span, stack, stacktrace, caller, file, logger, thread*, ctx, stream, time, timestamp, host, hostname, pod, container, remote, syscall, method, url, uri`)
	b.add(1, `err, error, errmsg, reason, cause, panic, exception, detail, hint, plan, statement, query, sql, flag*, index*`)
	return b
})

// Explains says how likely a field of this name is to tell why something failed: 2 if it is, 0 if it only says where, and else 1.
func Explains(key string) int { return [...]int{1, 0, 2}[explanations().first(Words(key))+1] }
