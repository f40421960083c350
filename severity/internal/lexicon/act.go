package lexicon

import "sync"

// An Act is something that was done to a system.
type Act string

// The acts. A message alone never shows Restarted.
const (
	Started    Act = "started"
	Stopped    Act = "stopped"
	Restarted  Act = "restarted"
	Deployed   Act = "deployed"
	Configured Act = "configured"
	Other      Act = "other" // a migration, a change of data, or a job
)

// acts lists the phrases of each act. Of several in one message, the first row wins.
var acts = []struct {
	act     Act
	phrases string
}{
	{"", `reopen*, log rotat*, logrotate, rotating log*, background saving, checkpoint*, start* request, request start*, started get, started post, started put,
		started patch, started delete, session`},
	{Other, `migration*, migrating, migrate, alter table, alter user, alter role, alter database, drop index*, drop table, drop column, create index*, create unique index,
		index build, truncate, lock table*, flush tables, flushall, flushdb, vacuum full, reindex*, backfill*, bulk, revoke, failover, promoted`},
	{Deployed, `deploy*, rollout, rolling out, rolling update, rolled out, rolled back to, rolling back to, rollback to, releasing, upgrading, upgraded, canary, pulled image,
		scaled up replica set`},
	{Configured, `reload*, reconfigur*, sighup, signal hup, graceful restart, config* _ changed, config* _ updated, config* _ applied, applied _ config*, applying _ config*,
		new config*, feature flag*, flag _ enabled, flag _ changed, flag _ set, setting* _ changed, parameter _ changed, set global, config set, alter system,
		secret _ rotated, key _ rotated, credentials _ rotated, token _ rotated, password _ rotated, password _ changed, rotated _ key*, rotated _ secret*, rotated _ credential*,
		replicaof, slaveof, connecting to master, set read only, maintenance mode`},
	{Stopped, `shutting down, shut down, shutdown, sigterm, sigint, sigquit, signal term, signal int, signal quit, signal 15, draining, ^stopping, ^stopped, server stopped,
		gracefully stopping, stopping _ server, exiting, terminating $, ready to exit, goodbye, stopping container, killing container`},
	{Started, `listening, listen on, listen at, ready to accept, ready for connections, ready to handle, ready to serve, server is ready, server ready, server started,
		server starting, starting _ server, starting _ service, starting gunicorn, starting up, startup complete, started _ in _ seconds, started on port, started server process,
		booting, resuming normal operations, running on http, serving on, serving at, puma starting, ^starting $, ^started $, starting $, worker started, worker starting,
		worker ready, worker _ booted, service started, started _ service, start worker process*, ^spawned, started container, starting version, starting v*, version _ starting,
		version _ running, waiting for connections`},
	{Other, `import* _ start*, export* _ start*, backup _ start*, job _ start*, batch _ start*, report _ start*, sync _ start*, rebuild*, start* _ import*, start* _ export*,
		start* _ backup, start* _ job, start* _ batch, start* _ report, running _ job, importing, purging, cron _ cmd`},
}

var actBook = sync.OnceValue(func() phrasebook {
	b := phrasebook{}
	for row, a := range acts {
		b.add(row, a.phrases)
	}
	return b
})

// ActOf returns what words say was done, or "".
func ActOf(words []string) Act {
	if row := actBook().first(words); row >= 0 {
		return acts[row].act
	}
	return ""
}
