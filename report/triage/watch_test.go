package triage_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/logtriage/logtriage/report/triage"
)

func TestWatchOnRecordedSystems(t *testing.T) {
	for name, want := range map[string][]string{
		"shop/pg-stopped":      {"opened postgresql"},
		"shop/healthy-deploy":  nil,
		"media/mongodb-killed": {"opened mongodb", "closed mongodb"},
	} {
		session, err := triage.New(triage.Config{Inputs: []string{"../../testdata/systems/" + name + "/logs"}})
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		var out bytes.Buffer
		warn := func(warnings ...triage.Warning) {
			for _, w := range warnings {
				t.Errorf("%s: %s", name, w.Text)
			}
		}
		if err := session.Watch(t.Context(), triage.Watch{Replay: true, JSON: true, Out: &out, Warn: warn}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for line := range bytes.Lines(out.Bytes()) {
			var alert struct {
				Event string
				Cause struct{ Service string }
			}
			if err := json.Unmarshal(line, &alert); err != nil {
				t.Fatal(err)
			}
			if alert.Event != "updated" && alert.Event != "ended" {
				got = append(got, alert.Event+" "+alert.Cause.Service)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
