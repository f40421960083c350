package k8s

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
)

func TestSelectorText(t *testing.T) {
	for spec, want := range map[string]string{
		`{"tier":"web","app":"api"}`: "app=api,tier=web",
		`{"matchLabels":{"app":"api"},"matchExpressions":[{"key":"a","operator":"NotIn","values":["x","y"]},{"key":"b","operator":"DoesNotExist"}]}`: "app=api,a notin (x,y),!b",
	} {
		var selector map[string]any
		if err := json.Unmarshal([]byte(spec), &selector); err != nil || selectorText(selector) != want {
			t.Errorf("%s: got %q, %v", spec, selectorText(selector), err)
		}
	}
}

func TestAContainerThatWaitsIsReadOnceAndNamedByItsWorkload(t *testing.T) {
	var p pod
	err := json.Unmarshal([]byte(`{"metadata":{"name":"cart-5d8f7c9b6d-x2k4q","ownerReferences":[{"kind":"ReplicaSet","name":"cart-5d8f7c9b6d"}]},
		"spec":{"containers":[{"name":"server"},{"name":"envoy"}]},
		"status":{"containerStatuses":[{"name":"server","state":{"waiting":{}},"lastState":{"terminated":{"exitCode":1}}}]}}`), &p)
	if c := p.containers()[0]; err != nil || c.hasCurrent(time.Time{}) || !c.hasPrevious(time.Time{}) || p.service("server") != "cart" || p.service("envoy") != "envoy" {
		t.Errorf("got %+v of %s, %v", c.status, p.service("server"), err)
	}
}

func FuzzLog(f *testing.F) {
	f.Add([]byte("2026-03-01T12:00:00.000000001Z a \"line\"\r\nwith no stamp\nunable to retrieve container logs for x"))
	f.Fuzz(func(t *testing.T, text []byte) {
		var out bytes.Buffer
		s := store{Query: source.Query{Until: time.Unix(1<<33, 0)}}
		_ = s.newLog(container{pod: new(pod)}, &out).take(text)
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Errorf("%q gave %s", text, line)
			}
		}
	})
}
