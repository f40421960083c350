package storetest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest/source/journal"
	"github.com/logtriage/logtriage/ingest/source/k8s"
	"github.com/logtriage/logtriage/report"
)

// A cluster is a namespace called "media", with a pod for each that has lines.
type cluster struct {
	lines
	mu     sync.Mutex
	ended  map[string]object // by pod: how its previous run did
	events []object
	hangs  bool // a followed log falls silent, and does not end
}

func (c *cluster) pods() (pods []object) {
	all, _ := c.between(0, 1<<62)
	byName := map[string]line{}
	for _, l := range all {
		byName[l.Kubernetes.Pod] = l
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		k := byName[name].Kubernetes
		status := object{"name": k.Container, "state": object{"running": object{}}}
		if end := c.ended[name]; end != nil {
			status["restartCount"], status["lastState"] = 1, object{"terminated": end}
		}
		pods = append(pods, object{
			"metadata": object{"name": name, "labels": object{"app": k.Container}},
			"spec":     object{"nodeName": k.Host, "containers": []object{{"name": k.Container, "image": "x"}}},
			"status":   object{"phase": "Running", "containerStatuses": []object{status}},
		})
	}
	return pods
}

// log writes what the kubelet would.
func (c *cluster) log(w io.Writer, pod, sinceTime string, previous bool) {
	from, to := must(time.Parse(time.RFC3339, sinceTime)).UnixNano(), int64(1<<62)
	c.mu.Lock()
	if end := c.ended[pod]; end != nil && previous {
		to = end["finishedAt"].(time.Time).Add(time.Second).UnixNano()
	} else if end != nil {
		from = max(from, end["finishedAt"].(time.Time).Add(time.Second).UnixNano())
	}
	c.mu.Unlock()
	found, _ := c.between(from, to)
	out := bufio.NewWriterSize(w, 32<<10)
	for i := range found {
		if l := &found[i]; l.Kubernetes.Pod == pod {
			fmt.Fprintln(out, l.Time.UTC().Format("2006-01-02T15:04:05.000000000Z"), l.Log)
		}
	}
	_ = out.Flush() // the client may have gone
}

func (c *cluster) end(pod string, at time.Time, code int, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = map[string]object{pod: {"finishedAt": at.Truncate(time.Second), "exitCode": code, "reason": reason}}
}

func (c *cluster) event(at time.Time, kind, name, level, reason, message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at = at.Truncate(time.Second)
	c.events = append(c.events, object{
		"metadata": object{"name": fmt.Sprint("e", len(c.events))}, "involvedObject": object{"kind": kind, "name": name, "namespace": "media"},
		"type": level, "reason": reason, "message": message, "firstTimestamp": at, "lastTimestamp": at, "eventTime": nil, "count": 1,
	})
}

func (c *cluster) kubectl(ctx context.Context, out io.Writer, args []string) string {
	var items []object
	switch ours := flagValue(args, "--namespace") == "media"; {
	case args[0] == "logs":
		if c.log(out, args[1], flagValue(args, "--since-time"), slices.Contains(args, "--previous")); c.hangs && slices.Contains(args, "--follow") {
			<-ctx.Done()
		}
		return ""
	case args[1] == "pods" && ours:
		items = c.pods()
	case args[1] == "events":
		c.mu.Lock()
		defer c.mu.Unlock()
		items = c.events
	case args[1] != "pods":
		return `Error from server (NotFound): "` + args[1] + `" not found`
	}
	check(json.NewEncoder(out).Encode(object{"items": items}))
	return ""
}

func TestMediaInKubernetes(t *testing.T) {
	c := new(cluster)
	c.add(media("node-frozen")...)
	fakeProgram(t, "kubectl", c.kubectl)
	sameAsFile(t, "node-frozen", "k8s:media")
	refused(t, "k8s:mdeia", "no namespace mdeia", "kubectl get namespaces")
	refused(t, "k8s:media/deploy/--raw", "not a namespace, workload or selector", "k8s:NAMESPACE")
	refused(t, "journal:", "journalctl is not installed", "PATH")
}

const victim = "pay-7d9f8c6b5d-x2k4q"

// shop returns ten minutes of a front end that calls pay, whose own log says nothing of why it fails from 5:00 on.
func shop(start time.Time) (c *cluster, fault time.Time) {
	c, fault = new(cluster), start.Add(5*time.Minute)
	var all []line
	for at := start; at.Before(start.Add(10 * time.Minute)); at = at.Add(500 * time.Millisecond) {
		if at.After(fault.Add(time.Second)) {
			all = append(all, newLine(at, "web-0", `{"level":"error","msg":"request failed","method":"POST","path":"/checkout","status":502}`))
		} else {
			all = append(all, newLine(at, "web-0", `{"level":"info","msg":"request","method":"POST","path":"/checkout","status":200}`))
		}
		all = append(all, newLine(at, victim, `{"level":"info","msg":"polled the queue"}`))
	}
	c.add(all...)
	return c, fault
}

func TestWhatKubernetesDidCanBeTheCause(t *testing.T) {
	start := time.Now().Add(-11 * time.Minute).Truncate(time.Second)
	for words, happen := range map[string]func(*cluster, time.Time){
		"OOMKilled": func(c *cluster, at time.Time) { c.end(victim, at, 137, "OOMKilled") },
		"probe failed": func(c *cluster, at time.Time) {
			c.event(at, "Pod", victim, "Warning", "Unhealthy", "Liveness probe failed: HTTP probe failed with statuscode: 500")
		},
		"Readiness probe": func(c *cluster, at time.Time) {
			c.event(at, "Pod", victim, "Warning", "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503")
		},
		"Scaled up": func(c *cluster, at time.Time) {
			c.event(at, "Deployment", "pay", "Normal", "ScalingReplicaSet", "Scaled up replica set pay-7d9f8c6b5d from 0 to 1")
		},
	} {
		t.Run(words, func(t *testing.T) {
			c, fault := shop(start)
			happen(c, fault)
			fakeProgram(t, "kubectl", c.kubectl)
			session := run(t, report.Flags{}, "k8s:media")
			got, text := summarise(t, session)
			if got.Input.Records != len(c.all)+1 || len(got.Causes) == 0 || got.Causes[0].Service != "pay" || got.Causes[0].Evidence.File != "k8s:media#events" {
				t.Fatalf("%d records, and the causes %+v\n%.5000s", got.Input.Records, got.Causes, text)
			}
			if alone := texts(t, run(t, session.Flags(), "k8s:media#events")); len(alone) != 1 || !strings.Contains(alone[0], words) {
				t.Errorf("the evidence, read by its name, is %q", alone)
			}
		})
	}
}

func TestFollowingKubernetesReplaysNothing(t *testing.T) {
	c, second := new(cluster), time.Now().Add(-time.Minute).Truncate(time.Second)
	c.add(newLine(second, "api-0", "too old"), newLine(second.Add(2), "api-0", "twice"))
	fakeProgram(t, "kubectl", c.kubectl)
	expect := follow(t, k8s.New(query("k8s:media", second.Add(1))))
	expect("twice")
	c.add(newLine(second.Add(2), "api-0", "twice"), newLine(second.Add(3), "api-0", "in the same second"))
	expect("twice", "in the same second")
	c.end("api-0", second, 1, "Error")
	c.add(newLine(second.Add(4), "api-0", "last words"), newLine(second.Add(5), "new-0", "hello"))
	c.event(second.Add(time.Second), "Pod", "new-0", "Normal", "Started", "Started container new")
	expect("last words", "hello", "Started: Started container new")
}

func TestASilentKubeletIsAskedAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the stream to count as quiet")
	}
	c := &cluster{hangs: true}
	c.add(newLine(time.Now(), "api-0", "before"))
	fakeProgram(t, "kubectl", c.kubectl)
	expect := follow(t, k8s.New(query("k8s:media", time.Now().Add(-time.Hour))))
	expect("before")
	c.add(newLine(time.Now(), "api-0", "after the rotation"))
	expect("after the rotation")
}

func TestTheJournalIsFollowedFromItsCursor(t *testing.T) {
	fakeProgram(t, "journalctl", func(ctx context.Context, out io.Writer, args []string) string {
		switch {
		case !slices.Contains(args, "--all"):
			return "a long message would be null"
		case flagValue(args, "--unit") == "secret":
			return "No journal files were opened due to insufficient permissions."
		case flagValue(args, "--unit") != "api":
		case flagValue(args, "--after-cursor") == "":
			fmt.Fprint(out, `{"__CURSOR":"c1","MESSAGE":"one"}`+"\n"+`{"__CURSOR":"c2","MES`)
		case flagValue(args, "--after-cursor") == "c1":
			fmt.Fprintln(out, `{"__CURSOR":"c2","MESSAGE":"two"}`)
			<-ctx.Done()
		}
		return ""
	})
	refused(t, "journal:apo", "nothing of this unit", "lists the units")
	refused(t, "journal:secret", "may not read", "systemd-journal")
	expect := follow(t, journal.New(query("journal:api", time.Now())))
	expect("one")
	expect("two")
}
