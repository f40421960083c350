package lexicon

import (
	"slices"
	"sync"
)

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
	{"", `reopen*, re opened, log rotat*, logrotate, rotating log*, background saving, checkpoint*, start* request, request start*, started get, started post, started put,
		started patch, started delete, session, unclean shutdown, not properly shut down, was shut down at, configuration state`},
	{Started, `ctrl c`},
	{Other, `migration*, migrating, migrate, alter table, alter user, alter role, alter database, drop index*, drop table, drop column, create index*, create unique index,
		index build, truncate, lock table*, flush tables, flushall, flushdb, vacuum full, reindex*, backfill*, bulk, revoke, failover, promoted, cache cleared, cache flushed, clear* - cache, flush* - cache, rename column, kill query`},
	{Deployed, `deploy, deploying, deployed, deployment - start*, deployment - complete*, deployment - finished, start* deployment, rollout, rolling out, rolling update, rolled out, rolled back to, rolling back to, rollback to, upgrading, upgraded, canary, pulled image,
		scaled up replica set`},
	{Configured, `reload*, reconfigur*, sighup, signal hup, graceful restart, proxy - stopped cumulated, stopped previous server, loading success, config* - changed, config* updated, config* - applied, applied - config*, applying - config*,
		new config*, feature flag*, flag - enabled, flag - changed, flag - set, setting* - changed, parameter - changed, set global, config set, alter system,
		secret - rotated, key - rotated, credentials - rotated, token - rotated, password - rotated, password - changed, rotated - key*, rotated - secret*, rotated - credential*,
		replicaof, slaveof, connecting to master, set read only, maintenance mode, pause _ command, client pause, paused, pausing,
		config* - loaded, loaded - config*, feature - enabled, enabled - feature, toggle*, switched to, switching to, cutover`},
	{Stopped, `shutting down, shut down, shutdown, sigterm, sigint, sigquit, signal term, signal int, signal quit, signal 15, draining, ^stopping - $, ^stopped - $, ^stopp* _ service, ^stopped - exit status, ^stopped - terminated, server stopped, ^service stopp*, consumer stopp*,
		gracefully stopping, stopping - server, exiting, terminating $, ready to exit, goodbye, stopping container, killing container`},
	{Started, `listening, listen on, listen at, ready to accept, ready for connections, ready to handle, ready to serve, server is ready, server ready, server started,
		server starting, starting - server, starting - service, starting gunicorn, starting up, startup complete, started _ in - seconds, started on port, started server process,
		booting, resuming normal operations, running on http, serving on, serving at, puma starting, ^starting $, ^started $, starting $, worker started, worker starting,
		server running, server is running, up and running, running at http, ^ready, ^serving $, ^startup $, ^booted, ^service ready,
		^service start*, ^service up $, ^service running, ^start* service, consumer start*, daemon start*, application start*, app start*, worker ready, ready $, worker - booted, service started, started - service, start worker process*, ^spawned, started container, starting version, starting - v*, version - starting,
		version - running, waiting for connections`},
	{Other, `import* - start*, export* - start*, backup - start*, job - start*, batch - start*, report - start*, sync - start*, rebuild*, start* - import*, start* - export*,
		start* - backup, start* - job, start* - batch, start* - report, running - job, importing, purging, ^- cmd, ^applying, taking - snapshot, taking - backup, flushed and locked`},
}

var actBook = sync.OnceValue(func() phrasebook {
	b := phrasebook{}
	for row, a := range acts {
		b.add(row, a.phrases)
	}
	return b
})

// ActOf returns what words say was done, or "". A program may call itself by its name.
func ActOf(words []string, name string) Act {
	if own := Words(name); len(own) > 0 {
		for i := 0; i < 2 && i+len(own) <= len(words); i++ {
			if slices.Equal(words[i:i+len(own)], own) {
				words = slices.Concat(words[:i], []string{"service"}, words[i+len(own):])
			}
		}
	}
	if row := actBook().first(words); row >= 0 {
		return acts[row].act
	}
	return ""
}
