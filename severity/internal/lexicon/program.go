package lexicon

import (
	"slices"
	"strings"
	"sync"
)

// A Role is a program's place in a system.
type Role string

// The roles. Proxies call, stores are called, and supervisors report on other programs.
const (
	App        Role = "app"
	Proxy      Role = "proxy"
	Store      Role = "store"
	Supervisor Role = "supervisor"
)

const (
	// Pooler is the kind that stands between SQL stores and their clients, who cannot tell it from them.
	Pooler = "pooler"
	// Worker is the kind that takes its work from a queue or a clock, so nobody calls it.
	Worker = "worker"
)

// A Program is a well-known server, or a kind of one.
type Program struct {
	Name string // "" for a kind
	Role Role
	Kind string // of a store: "sql", "cache", "broker", Pooler, or "" for any other; of an app: Worker

	names   string // as services are called
	ports   string
	own     string // phrases of its own log
	clients string // phrases of its clients' errors, beside its names
}

var programs = []Program{
	{"pgbouncer", Store, Pooler, "pgbouncer, pgpool, proxysql, maxscale", "6432 6033", "login attempt db", ""},
	{"postgresql", Store, "sql", "postgres*, postgre sql, pg, pgsql", "5432", "database system is, checkpoint starting, checkpoint complete, autovacuum",
		"psql, psycopg*, pq, pgx, pgconn, npgsql, asyncpg, due to administrator command, canceling statement, database system is, connection slots are reserved, too many clients already"},
	{"mysql", Store, "sql", "mysql*, my sql, mariadb*, maria db, percona, galera", "3306", "inno db, mysqld, mariadbd, aborted connection _ to db",
		"pymysql, py my sql, trilogy, lock wait timeout exceeded, access denied for user, duplicate entry, communications link failure, read only option, lost connection to server, connect to server on"},
	{"redis", Store, "cache", "redis*, valkey*, keydb, dragonfly", "6379", "background saving, db saved on disk, ready to accept connections tcp",
		"ioredis, jedis, lettuce, predis, oom command, misconf, readonly you, wrongpass, noauth, wrongtype"},
	{"memcached", Store, "cache", "memcache*", "11211", "", "dalli, pymemcache, pylibmc, out of memory storing"},
	{"mongodb", Store, "", "mongo*", "27017", "wired tiger", "pymongo, e11000, server selection"},
	{"elasticsearch", Store, "", "elastic*, opensearch, solr", "9200 8983", "", "cluster block exception"},
	{"cassandra", Store, "", "cassandra, scylla*", "9042", "", "gocql"},
	{"clickhouse", Store, "", "clickhouse, click house", "8123", "", ""},
	{"influxdb", Store, "", "influx*", "8086", "", ""},
	{"couchdb", Store, "", "couchdb, couchbase", "5984", "", ""},
	{"etcd", Store, "", "etcd*", "2379", "", "mvcc"},
	{"consul", Store, "", "consul", "8500", "", ""},
	{"zookeeper", Store, "", "zookeeper", "2181", "", ""},
	{"ldap", Store, "", "ldap*, openldap, slapd", "389 636", "slapd starting", ""},
	{"smtp", Store, "", "smtp*, postfix, exim*, sendmail", "25 465 587", "", ""},
	{"dns", Store, "", "dnsmasq, coredns, unbound, named $, bind9", "53", "", ""},
	{"vault", Store, "", "vault $", "8200", "", ""},
	{"neo4j", Store, "", "neo4j", "7687", "", ""},
	{"search", Store, "", "meilisearch, typesense, searchd, manticore, sphinxsearch", "7700 8108 9306", "", ""},
	{"sqlserver", Store, "sql", "mssql, sqlserver, sql server", "1433", "", ""},
	{"oracle", Store, "sql", "oracle, oracledb", "1521", "", "ora #"},
	{"cockroach", Store, "sql", "cockroach*", "26257", "", ""},
	{"activemq", Store, "broker", "activemq, active mq, artemis, pulsar, nsqd, gearman*", "61616 6650 4150 4730", "", ""},
	{"minio", Store, "", "minio, min io, s3, seaweed*", "", "", "bucket, put object, get object"},
	{"kafka", Store, "broker", "kafka*, redpanda", "9092", "", "sarama"},
	{"rabbitmq", Store, "broker", "rabbit*", "5672", "", "amqp*, pika, bunny"},
	{"nats", Store, "broker", "nats*", "4222", "", "jet stream, jetstream"},
	{"mosquitto", Store, "broker", "mosquitto, mqtt, emqx", "1883", "", "paho"},
	{"beanstalkd", Store, "broker", "beanstalk*", "11300", "", "beaneater, greenstalk, pheanstalk"},
	{"", Store, "sql", "db $, database $, sql $", "", "", "sql, sqlstate, jdbc, hikari*, sequelize*, sqlalchemy, prisma, gorm, knex, typeorm, hibernate, ecto, django db"},
	{"", Store, "cache", "cache $", "", "", ""},
	{"", Store, "broker", "broker $, queue $, mq $", "", "", ""},
	{"", Proxy, "", "nginx, haproxy, traefik, envoy, caddy, varnish*, apache*, httpd, lighttpd, squid, kong, ingress, proxy $, lb $, balancer $, edge $",
		"", "connecting to upstream, from upstream, has no server available", ""},
	{"", App, Worker, "celery*, sidekiq, resque, rq, worker $, workers $, consumer $, consumers $, job $, jobs $, batch $, scheduler $", "", "", ""},
	{"", Supervisor, "", "systemd, supervisor*, kernel, kern, kubelet, dockerd, containerd, runit, runsv*, monit, pm2, init, cron, crond, deploy, deployer, ansible*, puppet*, chef*, salt*, helm, capistrano, argocd, events $, syslog, messages",
		"", "", ""},
}

type programBooks struct{ names, own, clients phrasebook }

var programBook = sync.OnceValue(func() programBooks {
	b := programBooks{phrasebook{}, phrasebook{}, phrasebook{}}
	for row, p := range programs {
		b.names.add(row, p.names)
		b.own.add(row, p.own)
		if b.clients.add(row, p.clients); p.Role == Store {
			b.clients.add(row, strings.ReplaceAll(p.names, " $", ""))
		}
	}
	return b
})

func programAt(row int) *Program {
	if row < 0 {
		return nil
	}
	return &programs[row]
}

// ProgramNamed returns the program that a service or host of this name is, or nil.
func ProgramNamed(name string) *Program {
	words := Words(name)
	for i, w := range words {
		if stem := strings.TrimRight(w, "0123456789"); len(stem) > 1 && w != "pm2" {
			words[i] = stem
		}
	}
	return programAt(programBook().names.first(slices.DeleteFunc(words, func(w string) bool { return strings.Trim(w, "0123456789") == "" })))
}

// ProgramThatLogs returns the program in whose own log these words stand, or nil.
func ProgramThatLogs(words []string) *Program { return programAt(programBook().own.first(words)) }

// StoreBehind returns the store that a client's error points to, or nil.
func StoreBehind(words []string) *Program { return programAt(programBook().clients.first(words)) }

// ProgramAt returns the program that usually listens on a port, or nil.
func ProgramAt(port string) *Program {
	return programAt(slices.IndexFunc(programs, func(p Program) bool { return slices.Contains(strings.Fields(p.ports), port) }))
}

// MayBe reports whether p and q are one program, or one is the kind of the other, or q answers for p.
func (p *Program) MayBe(q *Program) bool {
	return p != nil && q != nil && (p == q || (p.Name == "" || q.Name == "") && p.Role == q.Role && p.Kind == q.Kind || q.Pools(p))
}

// Pools reports whether p passes its clients on to such a store as q.
func (p *Program) Pools(q *Program) bool { return p.Is(Pooler) && q.Is("sql") }

// Is reports whether p, which may be nil, is of a kind.
func (p *Program) Is(kind string) bool { return p != nil && p.Kind == kind }
