package lexicon

import "sync"

// A Symptom is what a message says went wrong.
type Symptom string

// The symptoms.
const (
	None        Symptom = ""
	Missing     Symptom = "missing"     // a client asked for what is not there
	Abandoned   Symptom = "abandoned"   // the client went away
	Refused     Symptom = "refused"     // a store turned work away: it is full, read-only or out of connections
	Exhausted   Symptom = "exhausted"   // this process lacks disk, memory, descriptors or a name server
	Bug         Symptom = "bug"         // an exception that only faulty code or data raises
	Crash       Symptom = "crash"       // a process died
	Locked      Symptom = "locked"      // work waits for a lock in a store
	Saturated   Symptom = "saturated"   // a pool or queue is full
	SlowWork    Symptom = "slow"        // a store or server reports its own slow work
	Denied      Symptom = "denied"      // credentials were rejected
	Schema      Symptom = "schema"      // a store rejected a statement or its data
	Unreachable Symptom = "unreachable" // no connection to a peer
	Timeout     Symptom = "timeout"     // no answer from a peer
	Relayed     Symptom = "relayed"     // a peer answered with a failure
	Failure     Symptom = "failure"     // something failed, and the words say no more

	// These two are told by a record's status, not by its words.
	Failed   Symptom = "5xx"
	Rejected Symptom = "4xx"
)

// symptoms lists the phrases of each symptom. Of several in one message, the first row wins.
var symptoms = []struct {
	symptom Symptom
	phrases string
}{
	{None, `alarm cleared`},
	{Refused, `oom command not allowed, maxmemory, misconf, read only replica, readonly you, read only option, read only transaction, read only mode,
		readonly database, table _ is full, database or disk is full, database space exceeded, too many connections, too many clients, max user connections,
		max connections, no more connections, connection slots are reserved, max number of clients, maximum connections, too many open connections, out of memory storing,
		not writable primary, not master, no leader, noreplicas, clusterdown, cluster block*, loading the dataset, could not extend file, resource limit alarm,
		memory alarm, disk alarm, insufficient resources, insufficient storage, maximum messages exceeded, maximum bytes exceeded, disk got full, is read only, super read only, in recovery mode,
		not enough replicas, leader not available, not leader, flood stage, minimum free, connection blocked, broker blocked`},
	{Unreachable, `conn crashed, connection crashed, server login has been failing, certificate has expired, certificate verify failed`},
	{Crash, `oom kill*, oomkilled, out of memory kill*, killed process, killed by _ oom`},
	{Exhausted, `no space left, enospc, disk full, disk is full, errcode 28, disk quota, quota exceeded, over quota, too many open files, emfile, out of memory, enomem,
		cannot allocate memory, memory error, heap space, gc overhead, allowed memory size, read only file system, erofs, file too large, input output error,
		unable to create _ thread, can t start new thread, cannot assign requested address, address already in use, eaddrinuse,
		lookup _ _ _ 53 read udp, lookup _ _ _ 53 dial udp`},
	{Bug, `panic recovered, recovered from panic, panic serving, recovery _ panic`},
	{Crash, `^panic, panicked, segfault, segmentation fault, core dumped, sigsegv, sigabrt, sigkill, sigbus, signal 9, signal 11, signal 6, signal kill*, code killed,
		code dumped, status 9 kill, exited with code #, exited with status #, exit status #, exited on signal, exited unexpectedly, main process exited code exited status #,
		failed with result, entered fatal state, crashed, crash loop, back off restarting, application run failed, application failed to start, application startup failed,
		failed to boot, failed to start _ service, failed to start - server, failed to start app*, worker _ died, process died, ^fatal error, ^killed $, terminated abnormally,
		terminated by signal, fatal signal, exit code 137, exit code 139`},
	{Locked, `still waiting for _ lock, lock wait, lock timeout, waiting for _ lock, deadlock*, database is locked, table is locked, could not obtain lock, metadata lock,
		holding the lock, lock not available, busy _ running a script, sqlite busy, database is busy, database busy, acquir* - lock, fsync lock`},
	{Saturated, `pool exhausted, pool _ exhausted, pool is _ full, pool limit, pool timeout, pool timed out, pool timeout error, connection is not available,
		timeout exceeded when trying to connect, could not obtain a connection, couldn t get a connection, acquir* _ connection, waiting for _ connection, no _ connection free,
		no free connection*, no connection available, failed getting connection, connection pool timeout, queue is full, queue full, max children, max request workers,
		worker connections are not enough, seems busy, rejected execution, overloaded, too many, status 429, code 429, returned 429, success 429, rate limit*, limiting requests, limiting connections,
		slow consumer, backlog is, queue depth, is lagging, falling behind, load shed*, query wait timeout, thread starvation`},
	{SlowWork, `slow query, slow sql, slow request, slow operation, slow log, slowlog, duration _ ms statement, duration _ ms execute, query time _ lock time, took too long,
		statement timeout, max statement time, max execution time, maximum execution time, maximum statement execution time, executing too slow, slow fdatasync,
		fsync is taking too long, worker timeout, execution timed out, long running query`},
	{Abandoned, `context canceled, context cancelled, client closed, client disconnected, client prematurely closed, client aborted, client abort exception, client has gone,
		aborted connection, connection to client lost, could not send data to client, could not receive data from client, eof on client connection, client unexpected eof, socket error on client,
		underlying socket, request aborted, due to user request, ignoring epipe`},
	{Denied, `authentication failed, authentication failure, authentication error, authentication required, auth failed, access denied, permission denied, unauthorized,
		unauthenticated, not authorized, not authorised, forbidden, wrongpass, noauth, invalid password, invalid credentials, bad credentials, authorization violation,
		access refused, database - does not exist, unknown database, role - does not exist, vhost - not found, invalid _ key, unknown - key, unknown - token, wrong - key, invalid _ token, token rejected, bad signature, invalid signature, signature mismatch, signature does not match,
		signature verification, certificate _ expired, expired certificate, unknown authority, x509, status 401, status 403, code 401,
		code 403, http 401, http 403, error 401, error 403, returned 401, returned 403, success 401, success 403, unexpected status 401`},
	{Schema, `duplicate key, duplicate entry, unique constraint, violates _ constraint, constraint failed, constraint violation, integrity error, unknown column, no such column,
		no such table, undefined column, undefined table, column _ does not exist, relation _ does not exist, table _ doesn t exist, doesn t have a default value,
		data too long, wrongtype, sql syntax, marked as crashed, no such index, index not found, mapper parsing, invalid input syntax, null value in column, invalid column, unknown topic`},
	{Unreachable, `connection refused, econnrefused, actively refused, connection reset, econnreset, no route to host, ehostunreach, unreachable, no such host, enotfound,
		eai again, name or service not known, name resolution, unknown host, could not resolve, cannot resolve, could not translate host, getaddrinfo, broken pipe, epipe,
		no live upstream*, no healthy upstream*, no server* available, no available server*, no backend*, no instances available, no endpoints, no responders, nosrv, is down,
		went sick, marked _ down, temporarily disabled, disabling worker, health check failed, probe failed, gone away, lost - connection, connection - lost, not - connected, connection _ closed unexpectedly,
		server closed, prematurely closed, other side closed, remote end closed, socket hang up, connection was closed, connection is closed, connection closed by,
		server selection, can t connect, can t contact, cannot contact, cannot connect, could not connect, couldn t connect, unable to connect, failed to connect, failed to make connection, error connecting,
		connect failed, connection failed, connection error, connection failure, connect exception, failed to open tcp, failed to establish, communications link failure,
		code unavailable, unexpected eof, eof error, end of file reached, terminating connection, shutdown in progress, system is shutting down, system is starting up,
		invalid connection, bad connection, disconnected from, backend fetch failed, all workers are in error state, all handlers _ are down,
		connection terminated, connection aborted, connection has been closed, upstream connect error, broker may not be available, transport is closing, host not found,
		nxdomain, servfail, fetch failed, stream isn t writeable, max retries per request, eof $, empty reply, connection dropped, all _ brokers _ down, no _ nodes available`},
	{Timeout, `timed out, timeout, timeouts, etimedout, deadline exceeded, no answer, no response, not responding, execution expired, etimeout, econnaborted, was aborted due to, took longer than`},
	{Relayed, `status 5xx, success 5xx, code 5xx, returned 5xx, http 5xx, error 5xx, responded _ 5xx, answered 5xx, got 5xx, status 404, answered 404, returned 404, code 404, bad gateway, service unavailable, gateway time*,
		server error for url, breaker, circuit open*, circuit is open, status deferred, upstream _ failed, upstream error, retrying, giving up, max retries`},
	{Bug, `null pointer, nil pointer, null reference, nil class, none type, for nil, on null, of undefined, of null, undefined method, undefined function, undefined variable,
		undefined array key, undefined index, undefined subroutine, is not a function, is not defined, type error, key error, attribute error, name error, index error, value error,
		no method error, argument error, reference error, import error, module not found, class not found, no class def, class cast, number format, illegal argument,
		illegal state, out of range, out of bounds, division by zero, divided by 0, zero division, arithmetic exception, assertion, stack overflow, recursion error,
		stack level too deep, call stack size, syntax error, unbound local, decode error, parser error, unexpected token, unexpected end of json`},
	{Missing, `open _ failed 2 no such file, file does not exist, script _ not found, primary script unknown, no route matches, routing error, ^not found, directory index _ forbidden`},
	{Failure, `fail*, error, exception, cannot, can t, could not, couldn t, unable, fatal, rejected, dropped, dropping`},
}

var symptomBook = sync.OnceValue(func() phrasebook {
	b := phrasebook{}
	for row, s := range symptoms {
		b.add(row, s.phrases)
	}
	return b
})

// SymptomOf returns what words say went wrong.
func SymptomOf(words []string) Symptom {
	if row := symptomBook().first(words); row >= 0 {
		return symptoms[row].symptom
	}
	return None
}

// OfPeer reports whether s is about a call to another part.
func (s Symptom) OfPeer() bool {
	return s == Unreachable || s == Timeout || s == Relayed || s == Failed
}

// OfStore reports whether s is a store's verdict, whoever logs it.
func (s Symptom) OfStore() bool { return s == Refused || s == Locked || s == Schema }

// Grave reports whether one line with s is informative, however many strays a log has.
func (s Symptom) Grave() bool { return s == Exhausted || s == Refused || s == Crash || s == Locked }

// OfLoad reports whether too much work, or work that is stuck, brings s on.
func (s Symptom) OfLoad() bool {
	return s == Saturated || s == SlowWork || s == Timeout || s == Locked || s == Refused || s == Exhausted
}
