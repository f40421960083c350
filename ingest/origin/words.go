package origin

import "strings"

var (
	// filing words say where or how logs are kept, and nothing of who wrote them.
	filing = set("var log logs logfiles tmp temp opt srv mnt usr local home dev fd old archive archived archives rotated " +
		"current latest previous all combined part chunk export dump")

	// channels are the several logs that one process writes.
	channels = set("access error errors err out output stdout stderr console debug info warn warning fatal " +
		"gc slow slowlog ssl")

	// vague names suit any program, so a folder's name beats them.
	vague = set("app application server service main default production development catalina laravel spring nohup container")

	// machines are what hosts are called, before their number.
	machines = set("host node server srv vm ip i machine instance box web www prod pod replica")

	// copies are the places of a store's instances.
	copies = set("primary master leader replica slave standby secondary follower sentinel")

	// programs are known by name. A folder named for one holds that program's
	// logs, and any other folder around a file named for one is a host.
	programs = set("nginx apache httpd haproxy caddy traefik varnish squid tomcat gunicorn uwsgi php-fpm " +
		"postgresql postgres pgbouncer mysql mysqld mariadb mongodb mongod redis redis-server memcached " +
		"elasticsearch opensearch cassandra clickhouse-server rabbitmq kafka zookeeper etcd minio " +
		"kubelet containerd dockerd sshd syslog messages kern dmesg")

	// lodgers are programs whose logs are kept in another's folder.
	lodgers = set("pgbouncer pgpool patroni")

	// extensions end a file's name, as do the numbers and dates that rotation adds.
	extensions = set("log txt text json jsonl ndjson csv tsv yaml yml gz gzip zst zstd xz bz2 lz4 " +
		"tar tgz tzst txz tbz tbz2 zip old bak backup copy prev previous")
)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}
