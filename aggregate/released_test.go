package aggregate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
)

// released is the counts that a release printed for a snapshot that it had saved.
type released struct {
	Input           releasedInput
	Window          struct{ From, To time.Time }
	Levels, Classes map[string]int64
	Services, By    map[string]releasedCount
}

type releasedInput struct{ Files, Bytes, Lines, Blank, Malformed, Records, Text, Untimed, Filtered int64 }

type releasedCount struct{ Records, Errors int64 }

// The files were saved by the first release of their format, and must never be saved again.
func TestReleasedSnapshotsOpenWhole(t *testing.T) {
	for name, by := range map[string]string{"v1-flood": "", "v1-by": "host", "v1-scans": "", "v2": ":status"} {
		t.Run(name, func(t *testing.T) {
			path := "../testdata/snapshots/" + name
			text, err := os.ReadFile(path + ".json")
			if err != nil {
				t.Fatal(err)
			}
			var want released
			if err := json.Unmarshal(text, &want); err != nil {
				t.Fatal(err)
			}
			opts := aggregate.Options{By: by}
			savedAgain := writeFile(t, t.TempDir(), "again.snap", save(t, scan(t, opts, path+".snap")))
			for _, snapshot := range []string{path + ".snap", savedAgain} {
				p, _ := aggregate.Group(scan(t, opts, snapshot), nil)
				if got := countsOf(p); !reflect.DeepEqual(got, want) {
					t.Errorf("%s:\n got %+v\nwant %+v", snapshot, got, want)
				}
				if len(p.Stats.Problems) > 0 || (len(p.Coarsened) > 0) != (name == "v1-flood") {
					t.Errorf("%s: problems %v, coarsened %q", snapshot, p.Stats.Problems, p.Coarsened)
				}
			}
		})
	}
}

func TestFormat2KeepsWhatFormat1Lacks(t *testing.T) {
	p, _ := aggregate.Group(scan(t, aggregate.Options{}, "../testdata/snapshots/v2.snap"), nil)
	got := map[string]int64{"traces": int64(len(p.Traces))}
	for _, service := range p.Services {
		for _, in := range service.Instances {
			got["records of "+in.Name], got["errors of "+in.Name] = in.Records, in.Errors
			for _, slot := range in.Activity.Slots {
				got["records in time"] += slot.Count
			}
		}
		for _, stream := range service.Streams {
			for _, s := range stream.Samples {
				got["peer "+s.Peer]++
				got[fmt.Sprint(s.Route, " ", s.Status)]++
			}
		}
	}
	for _, s := range p.Sources {
		got[s.Label+":"+s.File] = s.Records
	}
	for what, want := range map[string]int64{
		"traces": 107, "records in time": 308, "records of web1": 4, "errors of web2": 1, "errors of ledger-2": 14,
		"peer 10.0.4.7:8080": 1, "GET /orders/3 502": 2, "edge:logs/web2/nginx/access.log": 3,
	} {
		if got[what] != want {
			t.Errorf("%s: got %d, want %d", what, got[what], want)
		}
	}
}

func countsOf(p *aggregate.Period) released {
	s := p.Stats
	r := released{
		Input:  releasedInput{s.Files, s.Bytes, s.Lines, s.Blank, s.Malformed, p.Records, p.Text, p.Untimed, p.Filtered},
		Levels: map[string]int64{}, Classes: map[string]int64{}, Services: map[string]releasedCount{},
	}
	r.Window.From, r.Window.To = p.From.UTC(), p.To.UTC()
	for _, sig := range p.Signatures {
		r.Levels[sig.Level.String()] += sig.Count
		if sig.Class != "" {
			r.Classes[sig.Class] += sig.Count
		}
	}
	for _, service := range p.Services {
		r.Services[service.Name] = releasedCount{service.Records, service.Errors}
	}
	if p.By != nil {
		r.By = map[string]releasedCount{}
		for _, v := range p.By.Values {
			r.By[v.Value] = releasedCount{v.Records, v.Errors}
		}
	}
	return r
}
