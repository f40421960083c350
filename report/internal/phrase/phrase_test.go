package phrase_test

import (
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

// alloc makes a value of a type that package severity does not export.
func alloc[T any](p **T) { *p = new(T) }

// system returns a maker of changes to one service with those instances.
func system(service string, instances ...string) func(severity.Change, string) *severity.Change {
	var base severity.Change
	alloc(&base.Part)
	base.Part.Name, base.Part.Log = service, &aggregate.Service{Name: service}
	for _, name := range instances {
		base.Part.Log.Instances = append(base.Part.Log.Instances, &aggregate.Instance{Name: name})
	}
	return func(c severity.Change, message string) *severity.Change {
		c.Part, c.Example = base.Part, &aggregate.Sample{Details: &ingest.Details{}}
		if c.Example.Message = message; c.Kind == severity.Errors {
			c.Level = ingest.Error
		}
		return &c
	}
}

func cause(instance string, chain ...*severity.Change) *severity.Cause {
	c := &severity.Cause{Service: chain[0].Part.Name, Instance: instance, Lead: chain[0]}
	for _, x := range chain {
		c.Chain = append(c.Chain, severity.Step{Change: x})
	}
	return c
}

func TestSummary(t *testing.T) {
	type change = severity.Change
	api, mailer := system("api", "api-1", "api-2"), system("mailer", "job01")
	started := api(change{Kind: severity.Action, Act: "started", Instance: "api-2"}, "")
	full := change{Kind: severity.Errors, Symptom: "exhausted"}
	for want, c := range map[string]*severity.Cause{
		"api-1 ran out of disk space":     cause("api-1", api(full, "write: no space left on device")),
		"mailer ran out of memory":        cause("job01", mailer(full, "OutOfMemoryError: Java heap space")),
		"mailer ran out of a resource":    cause("", mailer(full, "address already in use")),
		"mailer had its requests refused": cause("", mailer(change{Kind: severity.Errors, Symptom: "refused"}, "Too many connections")),
		"api ran out of file descriptors": cause("", api(change{Kind: severity.Errors}, "request failed"), api(full, "too many open files")),
		"api was started":                 cause("", started, api(change{Kind: severity.Remark}, "cache is warm")),
		"api was started, and then had authentication errors": cause("api-1", started,
			api(change{Kind: severity.Silence, Instance: "api-1"}, ""), api(change{Kind: severity.Errors, Symptom: "denied"}, "not authorised")),
	} {
		if got := phrase.Summary(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARolloutIsOneSentence(t *testing.T) {
	api, worker := system("api", "api-1", "api-2"), system("worker", "job01")
	on := func(instance string, act severity.Act) severity.Change {
		return severity.Change{Kind: severity.Action, Act: act, Instance: instance}
	}
	for want, changes := range map[string][]*severity.Change{
		"api-1 was restarted":               {api(on("api-1", "restarted"), "")},
		"worker was restarted":              {worker(on("job01", "restarted"), "")},
		"api was deployed on 2 instances":   {api(on("api-1", "deployed"), ""), api(on("api-2", "deployed"), "")},
		"2 instances of api were shut down": {api(on("api-1", "stopped"), ""), api(on("api-2", "stopped"), "")},
		"api, worker were reconfigured":     {api(on("", "configured"), ""), worker(on("", "configured"), "")},
	} {
		if got := phrase.Action(changes...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHarm(t *testing.T) {
	api := system("api", "api-1", "api-2")
	silence := api(severity.Change{Kind: severity.Silence, Instance: "api-2"}, "")
	start := time.Date(2026, 3, 10, 2, 26, 17, 0, time.UTC)
	parts := []severity.Part{{Name: "nginx", Role: "proxy", Logged: true, Calls: []string{"api"}}, {Name: "api", Role: "app", Logged: true}}
	for want, in := range map[string]severity.Incident{
		"api-2 has been silent since 02:26:17":              {Ongoing: true},
		"api-2 was silent from 02:26:17 to 02:27:17":        {End: start.Add(time.Minute)},
		"3 of 9 requests have failed since 02:26:17":        {Ongoing: true, Failed: 3, Requests: 9, At: "nginx"},
		"3 of 9 requests to api have failed since 02:26:17": {Ongoing: true, Failed: 3, Requests: 9, At: "api"},
	} {
		in.Start, in.Worst = start, silence
		if got := phrase.Harm(&severity.Findings{Incident: &in, Map: parts}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
