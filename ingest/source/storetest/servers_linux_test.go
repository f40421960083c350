package storetest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest/source/internal/amazon"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
	"github.com/logtriage/logtriage/ingest/source/journal"
	"github.com/logtriage/logtriage/ingest/source/k8s"
	"github.com/logtriage/logtriage/ingest/source/opensearch"
	"github.com/logtriage/logtriage/report"
)

// cases are all those of media. Each real server is loaded with them.
var cases = func() (names []string) {
	for _, path := range must(filepath.Glob(mediaPath("*"))) {
		names = append(names, filepath.Base(filepath.Dir(filepath.Dir(path))))
	}
	return names
}()

// installed returns a path in the folder where make test-stores puts the servers.
func installed(t testing.TB, path string) string {
	prefix := os.Getenv("LOGTRIAGE_SERVERS")
	if prefix == "" {
		t.Skip("needs the real servers: make test-stores")
	}
	return filepath.Join(prefix, path)
}

// launch runs a server until the test ends, and waits until it is ready.
func launch(t testing.TB, cmd *exec.Cmd, ready func() bool) {
	output := filepath.Join(t.TempDir(), "output")
	log := must(os.Create(output))
	if cmd.Stdout, cmd.Stderr = log, log; cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	check(cmd.Start())
	check(log.Close())
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	t.Cleanup(func() { _ = cmd.Process.Kill(); <-ended })
	for deadline := time.After(15 * time.Minute); !ready(); {
		select {
		case <-time.After(200 * time.Millisecond):
			continue
		case <-ended:
		case <-deadline:
		}
		t.Fatalf("%s did not start:\n%s", cmd.Path, must(os.ReadFile(output)))
	}
}

func answers(client *http.Client, url string) func() bool {
	return func() bool {
		r, err := client.Get(url)
		return err == nil && r.Body.Close() == nil && r.StatusCode == http.StatusOK
	}
}

// send makes a request that must succeed. A body that is no string is sent as JSON.
func send(client *http.Client, method, url string, body any) string {
	text, ok := body.(string)
	if !ok {
		text = string(must(json.Marshal(body)))
	}
	request := must(http.NewRequest(method, url, strings.NewReader(text)))
	request.Header.Set("Content-Type", "application/json")
	r, err := client.Do(request)
	check(err)
	answer := string(must(io.ReadAll(r.Body)))
	if check(r.Body.Close()); r.StatusCode >= http.StatusMultipleChoices {
		panic(method + " " + url + ": " + answer)
	}
	return answer
}

func port(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

// startMinIO returns a function that puts an object in the bucket "logs".
func startMinIO(t testing.TB) (put func(escapedKey string, body []byte)) {
	address := freeAddress()
	cmd := exec.Command(installed(t, "bin/minio"), "server", "--address", address, "--certs-dir", t.TempDir(), t.TempDir())
	cmd.Env = []string{"MINIO_UPDATE=off", "MINIO_BROWSER=off", "AWS_EC2_METADATA_DISABLED=true",
		"MINIO_ROOT_USER=dummy-id", "MINIO_ROOT_PASSWORD=dummy-secret", "HOME=" + t.TempDir()}
	launch(t, cmd, answers(http.DefaultClient, "http://"+address+"/minio/health/cluster"))
	t.Setenv("AWS_ENDPOINT_URL", "http://"+address)
	service := must(amazon.Connect(t.Context(), "s3", "S3"))
	put = func(key string, body []byte) {
		must(service.Fetch(t.Context(), remote.Request{Method: http.MethodPut, URL: service.Endpoint + "/logs/" + key, Body: body}))
	}
	put("", nil)
	return put
}

func TestRealMinIO(t *testing.T) {
	put := startMinIO(t)
	for _, name := range cases {
		put(name+"/a%20b%2Bc%3D%C3%BC/all.zst", must(os.ReadFile(mediaPath(name))))
		sameAsFile(t, name, "s3://logs/"+name+"/a b+c=")
	}
	for i := range 1010 { // more than a page
		put(fmt.Sprint("many/", i), fmt.Appendln(nil, "line", i))
	}
	if got := texts(t, run(t, report.Flags{}, "s3://logs/many/")); len(got) != 1010 {
		t.Errorf("%d records of 1010", len(got))
	}
	all := outage()
	put("outage/all.jsonl", jsonLines(all))
	everyCommand(t, "s3://logs/outage/", all)
	refused(t, "s3://lgos/", "no bucket", "aws s3 ls")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "another-dummy")
	refused(t, "s3://logs/", "SignatureDoesNotMatch", "AWS_PROFILE")
}

func TestRealCloudWatchAPIOfMoto(t *testing.T) {
	address := freeAddress()
	// As it comes, moto takes no event older than two weeks, so it could not hold a recording.
	const moto = `import datetime, moto.logs.models, moto.server
moto.logs.models.timedelta = lambda **_: datetime.timedelta(days=15000)
moto.server.main()`
	launch(t, exec.Command(installed(t, "bin/python"), "-c", moto, "-H", "127.0.0.1", "-p", port(address)), answers(http.DefaultClient, "http://"+address+"/moto-api/"))
	t.Setenv("AWS_ENDPOINT_URL", "http://"+address)
	service := must(amazon.Connect(t.Context(), "logs", "CloudWatch Logs"))
	call := func(action string, request object) {
		must(service.Fetch(t.Context(), remote.Request{Method: http.MethodPost, URL: service.Endpoint + "/", Body: must(json.Marshal(request)),
			Header: http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"Logs_20140328." + action}}}))
	}
	// load makes a group for each container, and a stream for each pod.
	load := func(prefix string, all []line) {
		groups := map[string]map[string][]object{}
		for _, l := range all {
			group, pod := prefix+l.Kubernetes.Container, l.Kubernetes.Pod
			if groups[group] == nil {
				groups[group] = map[string][]object{}
				call("CreateLogGroup", object{"logGroupName": group})
			}
			groups[group][pod] = append(groups[group][pod], object{"timestamp": l.Time.UnixMilli(), "message": l.Log})
		}
		for group, streams := range groups {
			for pod, events := range streams {
				call("CreateLogStream", object{"logGroupName": group, "logStreamName": pod})
				for batch := range slices.Chunk(events, 5000) {
					call("PutLogEvents", object{"logGroupName": group, "logStreamName": pod, "logEvents": batch})
				}
			}
		}
	}
	for _, name := range cases {
		all, path := media(name), filepath.Join(t.TempDir(), "all.jsonl")
		for i := range all {
			all[i].Time = all[i].Time.Truncate(time.Millisecond) // as CloudWatch keeps it
		}
		check(os.WriteFile(path, jsonLines(all), 0o600))
		if name == "node-frozen" { // an event has no other place for its machine
			all = shipped(all)
		}
		load("/"+name+"/", all)
		sameAs(t, path, name, "cloudwatch:/"+name+"/*")
	}
	all := outage()
	load("/outage/", all)
	everyCommand(t, "cloudwatch:/outage/*", all)

	const events = 25_000
	start, tied := time.Now().Add(-time.Hour/2), []line{}
	for i := range events {
		tied = append(tied, newLine(start.Add(time.Duration(i/6000)*time.Second), "api-1", fmt.Sprint("line ", i)))
	}
	load("/ecs/", tied)
	got := texts(t, run(t, report.Flags{}, "cloudwatch:/ecs/*"))
	if n := len(got); n != events || len(slices.Compact(slices.Sorted(slices.Values(got)))) != events {
		t.Errorf("%d records of %d, or some twice", n, events)
	}
	refused(t, "cloudwatch:/ecs/apo", "no log group", "describe-log-groups")
}

func TestRealLogcliReadsTheFakeLoki(t *testing.T) {
	all := media(cases[0])
	pagedStores[0].serve(t, &fake{pageSize: 5000}, all...)
	out, err := logcli(t, around(all), "--output=raw").Output()
	if got := bytes.Count(out, []byte("\n")); err != nil || got != len(all) {
		t.Errorf("logcli printed %d lines of %d: %v", got, len(all), err)
	}
	for _, name := range cases {
		pagedStores[0].serve(t, &fake{pageSize: 5000}, media(name)...)
		sameAsFile(t, name, lokiInput)
	}
}

func logcli(t testing.TB, period report.Flags, flags ...string) *exec.Cmd {
	return exec.Command(installed(t, "bin/logcli"), append([]string{"query", strings.TrimPrefix(lokiInput, "loki:"),
		"--quiet", "--forward", "--limit=0", "--batch=5000", "--from=" + period.Since, "--to=" + period.Until}, flags...)...)
}

// useJournal makes journalctl read only a new journal of these lines, and returns a function that adds more.
func useJournal(t testing.TB, all []line) (add func([]line)) {
	installed(t, "")
	dir, bin := t.TempDir(), t.TempDir()
	add = func(all []line) {
		var export bytes.Buffer
		for _, l := range all {
			k := l.Kubernetes
			fmt.Fprintf(&export, "__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%[1]d\n_BOOT_ID=%s\n_SYSTEMD_UNIT=%s.service\nCONTAINER_NAME=%[3]s\nPOD_NAME=%s\n_HOSTNAME=%s\nMESSAGE=%s\n\n",
				l.Time.UnixMicro(), strings.Repeat("1", 32), k.Container, k.Pod, k.Host, l.Log)
		}
		cmd := exec.Command("/lib/systemd/systemd-journal-remote", "--output="+dir+"/test.journal", "-")
		cmd.Stdin = &export
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	add(all)
	check(os.WriteFile(bin+"/journalctl", []byte("#!/bin/sh\nexec /bin/journalctl --directory="+dir+` "$@"`), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	return add
}

func TestRealJournal(t *testing.T) {
	installed(t, "")
	for _, name := range cases {
		useJournal(t, media(name))
		sameAsFile(t, name, "journal:")
	}
	refused(t, "journal:--help", "nothing of this unit", "lists the units")
	recent := outage()
	useJournal(t, recent)
	everyCommand(t, "journal:", recent)

	start, long := time.Now().Add(-time.Minute).Truncate(time.Second), strings.Repeat("long ", 2000)+"message"
	all, want := crowded(start)
	add := useJournal(t, append(all, newLine(start.Add(time.Second), "db-1", long)))
	period := report.Flags{Since: start.Add(time.Millisecond).Format(time.RFC3339Nano), Until: start.Add(4 * time.Millisecond).Format(time.RFC3339Nano)}
	if whole, part := texts(t, run(t, report.Flags{}, "journal:api")), texts(t, run(t, period, "journal:")); len(whole) != len(want) || len(part) != 7+1+1 {
		t.Errorf("%d records of the unit, and %d of the period", len(whole), len(part))
	}
	expect := follow(t, journal.New(query("journal:db", start)))
	expect(long)
	add([]line{newLine(time.Now(), "db-1", "new")})
	expect("new")
}

func startOpenSearch(t testing.TB, javaOptions string) (url string) {
	const nobody = 65534
	home, address := installed(t, "libexec/opensearch"), freeAddress()
	dir := must(os.MkdirTemp("", "opensearch"))
	t.Cleanup(func() { check(os.RemoveAll(dir)) })
	// It writes in its home, and refuses to run as root.
	check(exec.Command("sh", "-ec", `cp -RL "$1" "$2/home"; mkdir -p "$2/home/plugins"; chmod -R a+rwX "$2"`, "sh", home, dir).Run())
	cmd := exec.Command(dir+"/home/bin/opensearch", "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1", "-Ehttp.port="+port(address),
		"-Etransport.port="+port(freeAddress()), "-Ecluster.routing.allocation.disk.threshold_enabled=false")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "OPENSEARCH_JAVA_HOME=" + installed(t, "lib/jvm"), "OPENSEARCH_TMPDIR=" + dir,
		"OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m " + javaOptions}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	launch(t, cmd, answers(http.DefaultClient, "http://"+address+"/_cluster/health?wait_for_status=green"))
	t.Setenv("OPENSEARCH_URL", "http://"+address)
	return "http://" + address
}

// loadIndex adds lines to an index, which it first creates unless timeType is empty.
func loadIndex(name, timeType string, shards int, all []line) {
	index := os.Getenv("OPENSEARCH_URL") + "/" + name
	if timeType != "" {
		send(http.DefaultClient, http.MethodPut, index, object{
			"settings": object{"number_of_shards": shards, "number_of_replicas": 0},
			"mappings": object{"dynamic": false, "properties": object{"time": object{"type": timeType}}}})
	}
	for batch := range slices.Chunk(all, 20_000) {
		var bulk strings.Builder
		for _, l := range batch {
			fmt.Fprintf(&bulk, "{\"index\":{}}\n%s\n", must(json.Marshal(l)))
		}
		send(http.DefaultClient, http.MethodPost, index+"/_bulk?refresh=true&filter_path=errors", bulk.String())
	}
}

func TestRealOpenSearch(t *testing.T) {
	url := startOpenSearch(t, "-XX:TieredStopAtLevel=1") // starts sooner, and runs slower
	for _, name := range cases {
		loadIndex(name, "date", 1, media(name))
		sameAsFile(t, name, "opensearch:"+name)
	}

	all := outage()
	loadIndex("outage", "date", 2, all)
	everyCommand(t, "opensearch:outage", all)

	now, tied := time.Now().Add(-time.Minute), []line{}
	for i := range 12_000 {
		tied = append(tied, newLine(now, "api-1", fmt.Sprint("line ", i)))
	}
	loadIndex("tied-1", "date", 3, tied[:8000])
	loadIndex("tied-2", "date_nanos", 2, tied[8000:])
	t.Setenv("ELASTICSEARCH_URL", url) // whose points in time this server lacks, so it is paged without one
	for _, input := range []string{"opensearch:tied-*", "elastic:tied-*"} {
		session := run(t, report.Flags{}, input)
		got := texts(t, session)
		if n := len(got); n != len(tied) || len(slices.Compact(slices.Sorted(slices.Values(got)))) != n || len(session.Problems()) > 0 {
			t.Errorf("%s: %d records of %d, or some twice; %v", input, n, len(tied), session.Problems())
		}
	}
	if left := send(http.DefaultClient, http.MethodGet, url+"/_search/point_in_time/_all", ""); strings.Contains(left, "pit_id") {
		t.Errorf("points in time are left: %s", left)
	}
	if opened := send(http.DefaultClient, http.MethodGet, url+"/tied-1/_stats/search", ""); !strings.Contains(opened, `"point_in_time_total":3`) {
		t.Errorf("no point in time was used: %s", opened)
	}
	refused(t, "opensearch:lgos-*", "no index", "_cat/indices")
	refused(t, "opensearch:lgos", "no index", "_cat/indices")
	send(http.DefaultClient, http.MethodPost, url+"/tied-3/_doc?refresh=true", object{"when": now})
	refused(t, "opensearch:tied-*", "1 documents have no time", "inputs of their own")

	loadIndex("live", "date", 1, tied[:1])
	expect := follow(t, opensearch.New(query("opensearch:live", now.Add(-time.Hour))))
	expect("line 0")
	loadIndex("live", "", 0, tied[:2])
	expect("line 0", "line 1")
}

// bearer logs in to the API server.
type bearer struct{ http.RoundTripper }

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer dummy-token")
	return b.RoundTripper.RoundTrip(r)
}

// startKubernetes returns a function that creates an object, and then sets its status if it has one.
func startKubernetes(t testing.TB) (create func(path string, o object)) {
	dir, etcd, peer, address := t.TempDir(), "http://"+freeAddress(), "http://"+freeAddress(), freeAddress()
	launch(t, exec.Command(installed(t, "bin/etcd"), "--data-dir="+dir+"/etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer), answers(http.DefaultClient, etcd+"/health"))
	key := must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	check(os.WriteFile(dir+"/key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}), 0o600))
	check(os.WriteFile(dir+"/tokens", []byte("dummy-token,test,1,system:masters\n"), 0o600))
	var client *http.Client
	launch(t, exec.Command(installed(t, "bin/kube-apiserver"), "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--secure-port="+port(address), "--endpoint-reconciler-type=none", "--cert-dir="+dir, "--token-auth-file="+dir+"/tokens",
		"--service-account-key-file="+dir+"/key", "--service-account-signing-key-file="+dir+"/key", "--service-account-issuer=test",
		"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount", "--kubelet-preferred-address-types=InternalIP"), func() bool {
		t.Setenv("KUBE_ADDRESS", "https://"+address)
		t.Setenv("KUBE_CA", dir+"/apiserver.crt")
		c, _, err := remote.Settings{Address: "KUBE_ADDRESS", CA: "KUBE_CA"}.Connect()
		if err == nil {
			client = &http.Client{Transport: bearer{c.Transport}}
		}
		return err == nil && answers(client, "https://"+address+"/readyz")()
	})
	useKubeconfig(t, address, dir+"/apiserver.crt", "dummy-token")
	t.Setenv("PATH", installed(t, "bin")+":/usr/bin:/bin")
	t.Setenv("HOME", dir)
	return func(path string, o object) {
		if send(client, http.MethodPost, "https://"+address+path, o); o["status"] != nil {
			send(client, http.MethodPut, fmt.Sprint("https://", address, path, "/", o["metadata"].(object)["name"], "/status"), o)
		}
	}
}

func useKubeconfig(t testing.TB, address, authority, token string) {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	check(os.WriteFile(path, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
 clusters: [{name: c, cluster: {server: "https://%s", certificate-authority: %q}}], users: [{name: u, user: {token: %s}}]}`, address, authority, token), 0o600))
	t.Setenv("KUBECONFIG", path)
}

func loadNamespaces(t testing.TB, create func(string, object), clusters map[string]*cluster) {
	// No kubelet runs without a container runtime, so this stands in for each node's.
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := strings.Split(r.URL.Path, "/") // /containerLogs/NAMESPACE/POD/CONTAINER
		clusters[path[2]].log(w, path[3], r.FormValue("sinceTime"), r.FormValue("previous") == "true")
	}))
	t.Cleanup(kubelet.Close)
	nodes := map[any]bool{}
	for namespace, c := range clusters {
		create("/api/v1/namespaces", object{"metadata": object{"name": namespace}})
		for _, pod := range c.pods() {
			if node := pod["spec"].(object)["nodeName"]; !nodes[node] {
				nodes[node] = true
				create("/api/v1/nodes", object{"metadata": object{"name": node}, "status": object{
					"addresses":       []object{{"type": "InternalIP", "address": "127.0.0.1"}},
					"daemonEndpoints": object{"kubeletEndpoint": object{"Port": kubelet.Listener.Addr().(*net.TCPAddr).Port}}}})
			}
			create("/api/v1/namespaces/"+namespace+"/pods", pod)
		}
		for _, e := range c.events {
			create("/api/v1/namespaces/"+namespace+"/events", e)
		}
	}
}

func TestRealKubernetes(t *testing.T) {
	create, clusters := startKubernetes(t), map[string]*cluster{}
	for _, name := range cases {
		clusters[name] = new(cluster)
		clusters[name].add(media(name)...)
	}
	c, fault := shop(time.Now().Add(-11 * time.Minute).Truncate(time.Second))
	c.end(victim, fault, 137, "OOMKilled")
	c.event(fault.Add(2*time.Second), "Pod", victim, "Warning", "BackOff", "Back-off restarting failed container pay")
	clusters["media"], clusters["live"] = c, new(cluster)
	clusters["live"].add(newLine(fault, "api-0", "first"))
	clusters["outage"] = new(cluster)
	clusters["outage"].add(outage()...)

	loadNamespaces(t, create, clusters)
	labels := object{"app": "pay"}
	create("/apis/apps/v1/namespaces/media/deployments", object{"metadata": object{"name": "pay"}, "spec": object{"selector": object{"matchLabels": labels},
		"template": object{"metadata": object{"labels": labels}, "spec": object{"containers": []object{{"name": "pay", "image": "x"}}}}}})

	everyCommand(t, "k8s:outage", clusters["outage"].all)
	for _, name := range cases {
		sameAsFile(t, name, "k8s:"+name)
	}
	if got, _ := summarise(t, run(t, report.Flags{}, "k8s:media")); got.Input.Records != len(c.all)+2 || len(got.Causes) == 0 || got.Causes[0].Service != "pay" {
		t.Errorf("the OOM kill is not the cause: %+v", got)
	}
	for input, want := range map[string]int{"deploy/pay": 1202, "app=web": 1200, "pod/" + victim + "/pay#previous": 602} {
		if got, _ := summarise(t, run(t, report.Flags{}, "k8s:media/"+input)); got.Input.Records != want {
			t.Errorf("%s has %d records, want %d", input, got.Input.Records, want)
		}
	}
	t.Run("follow", func(t *testing.T) {
		expect := follow(t, k8s.New(query("k8s:live", fault)))
		expect("first")
		clusters["live"].add(newLine(fault.Add(time.Millisecond), "api-0", "second"))
		expect("second")
	})
	refused(t, "k8s:mdeia", "no namespace mdeia", "kubectl get namespaces")
	refused(t, "k8s:media/deploy/pya", "not found", "kubectl get all")
	useKubeconfig(t, strings.TrimPrefix(os.Getenv("KUBE_ADDRESS"), "https://"), os.Getenv("KUBE_CA"), "expired")
	refused(t, "k8s:media", "must be logged in", "expired")
	useKubeconfig(t, freeAddress(), os.Getenv("KUBE_CA"), "dummy-token")
	refused(t, "k8s:media", "refused", "current-context")
}
