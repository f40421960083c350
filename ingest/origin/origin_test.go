package origin

import (
	"slices"
	"strings"
	"testing"
)

const (
	id  = "3f9a1c0b7d2e4f6a8b9c0d1e2f3a4b5c6d7e8f9a0b1c2d3e4f5a6b7c8d9e0f1a"
	uid = "0b7d2e4f-6a8b-4c0d-9e2f-3a4b5c6d7e8f"
)

// Each row is a path, its service and its instance.
var layouts = map[string]string{
	"a lone log and its rotations": `
		app.log
		app.log.1
		app.log.2.gz
		app.log-20260310.zst
		app.1.log
		app-2026-03-10T02-24-00.000.log.gz
		app.2026-03-10.0.log`,
	"names that tools and people add to": `
		api-stderr---supervisor-q9zt11.log api api
		cron.service.log cron cron
		logs-redis.txt redis redis
		worker_logs.txt worker worker`,
	"hosts in files' names": `
		web1_nginx.log nginx web1
		db1-postgres.log postgres db1
		api.h1.root.log.ERROR.20260310-020000.123 api h1`,
	"partitions": `
		service=api/dt=2026-03-10/part-0000.log api api
		service=worker/dt=2026-03-10/hour=02/part-0000.log worker worker`,
	"Laravel": `
		admin/storage/logs/laravel.log admin admin
		shop/storage/logs/laravel-2026-03-10.log shop shop`,
	"days": `
		2026/03/10/api.log
		2026/03/11/api.log`,
	"one folder": `
		api-1.log.zst api api-1
		api-2.log api api-2
		worker1.log worker worker1
		worker2.log worker worker2
		s3.log s3 s3
		nginx/access.log nginx nginx
		nginx/error.log.1 nginx nginx
		nginx/shop.example.com.access.log nginx shop.example.com
		apache2/other_vhosts_access.log apache2 apache2
		postgresql-15-main.log postgresql postgresql-15-main
		postgresql-Mon.log postgresql postgresql
		app.out app app
		app.err app app
		gunicorn-access.log gunicorn gunicorn
		gunicorn-error.log gunicorn gunicorn
		mailer-out-0.log mailer mailer-0
		access-control.log access-control access-control
		cart-7d9f8b6c5-x2k4p.log cart cart-7d9f8b6c5-x2k4p
		syslog.2.gz syslog syslog
		access_log access access`,
	"hosts": `
		host1/app.log app host1
		host2/app.log app host2
		db01/var/log/postgresql/postgresql-15-main.log postgresql db01/postgresql-15-main
		web-a.tar.gz/nginx/error.log nginx web-a
		web-b.tar.gz/nginx/error.log nginx web-b
		10.0.0.7/billing.log billing 10.0.0.7
		eu-1/billing.log billing eu-1
		alpha/redis.log redis alpha
		beta/search.log search beta
		gamma/search.log search gamma`,
	"a folder for each program": `
		api/web01.log api web01
		api/10.0.0.7.log api 10.0.0.7
		orders/app.log orders orders
		users/app.log users users
		cart-1/stdout.log cart cart-1
		cart-2/stdout.log cart cart-2
		redis/6379.log redis redis-6379
		postgresql/db-primary.log postgresql db-primary
		postgresql/db-replica.log postgresql db-replica
		postgresql/pgbouncer.log pgbouncer pgbouncer
		mysql/mysqld.log mysql mysql
		pay/pay.log pay pay
		pay/proxy.log pay/proxy pay/proxy
		store/api.log store/api store/api
		store/volume.log store/volume store/volume
		images/api.log images images`,
	"containers": `
		var/log/pods/shop_cart-7d9f8b6c5-x2k4p_` + uid + `/server/0.log cart cart-7d9f8b6c5-x2k4p
		var/log/pods/shop_cart-7d9f8b6c5-x2k4p_` + uid + `/envoy/1.log.20260310-022400.gz cart/envoy cart-7d9f8b6c5-x2k4p
		var/log/pods/shop_db-0_` + uid + `/postgres/0.log db db-0
		var/log/containers/agent-xkcdz_infra_agent-` + id + `.log agent agent-xkcdz
		containers/` + id + `/` + id + `-json.log.1 3f9a1c0b7d2e 3f9a1c0b7d2e`,
}

func TestLayouts(t *testing.T) {
	for name, rows := range layouts {
		for _, prefix := range []string{"", "./", "/home/ann/incident-7/logs/", "../bundle.tar.gz/"} {
			var paths []string
			want := map[string]Name{}
			for row := range strings.Lines(strings.TrimSpace(rows)) {
				f := append(strings.Fields(row), "", "")
				paths, want[prefix+f[0]] = append(paths, prefix+f[0]), Name{f[1], f[2]}
			}
			for range 2 {
				slices.Reverse(paths)
				for path, got := range Names(paths) {
					if got != want[path] {
						t.Errorf("%s: %s is %q, want %q", name, path, got, want[path])
					}
				}
			}
		}
	}
}

func TestASharedFolderNamesWhatNothingElseDoes(t *testing.T) {
	for path, got := range Names([]string{"/var/log/nginx/access.log", "/var/log/nginx/error.log"}) {
		if got != (Name{"nginx", "nginx"}) {
			t.Errorf("%s is %q", path, got)
		}
	}
}

func TestInstancesAndRotationsShareAGroup(t *testing.T) {
	for _, pair := range [][2]string{
		{"host1/api-1.log", "./host22/api-907.log.3.gz"},
		{"2026-03-10/api.log", "2026-03-11/api-20260311.log"},
		{"cart-7d9f8b6c5-x2k4p.log", "cart-5c6b8f9d7-bbbbb.log"},
		{"pods/a_db-0_1/db/0.log", "pods/a_db-1_2/db/3.log"},
	} {
		if a, b := Group(pair[0]), Group(pair[1]); a != b {
			t.Errorf("%q are in groups %q and %q", pair, a, b)
		}
	}
}

func FuzzAGroupHasOneService(f *testing.F) {
	for _, rows := range layouts {
		f.Add(rows)
	}
	f.Fuzz(func(t *testing.T, text string) {
		services := map[string]string{}
		for path, name := range Names(strings.Fields(text)) {
			if other, ok := services[Group(path)]; ok && other != name.Service {
				t.Fatalf("group %q has services %q and %q", Group(path), other, name.Service)
			}
			services[Group(path)] = name.Service
		}
	})
}
