package phrase

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// Service names a service.
func Service(name string) string {
	if name == "" {
		return "the program"
	}
	return text(name)
}

// InstanceOf returns instance, unless the part of c has no other to tell it from.
func InstanceOf(c *severity.Change, instance string) string {
	if log := c.Part.Log; log != nil && len(log.Instances) == 1 {
		return ""
	}
	return instance
}

func subject(service, instance, version string) string {
	name := Service(service)
	switch {
	case instance == service && service != "":
		name = "node " + name
	case instance != "" && strings.Contains(instance, service):
		name = text(instance)
	case instance != "":
		name += " on " + text(instance)
	}
	if version != "" {
		name += " (version " + text(version) + ")"
	}
	return name
}

// pair writes a field and its value. A nested field goes by its last name, as in User-Agent=curl.
func pair(key, value string) string {
	if strings.Count(key, ".") > 1 {
		key = key[strings.LastIndexByte(key, '.')+1:]
	}
	return text(key) + "=" + text(value)
}

// vague is what is said of errors whose words say no more.
const vague = "began to fail"

var symptoms = map[severity.Symptom]string{
	"refused": "refused requests", "exhausted": "ran out of a resource", "locked": "had queries waiting on a lock", "saturated": "ran out of capacity",
	"slow": "had slow operations", "denied": "had authentication errors", "schema": "rejected queries", "unreachable": "could not reach another service",
	"timeout": "timed out waiting for another service", "relayed": "got errors from another service", "5xx": "answered with server errors",
	"4xx": "rejected requests",
}

// asClient words a store's verdict for the part that got it.
var asClient = map[severity.Symptom]string{"refused": "had its requests refused", "schema": "had its queries rejected"}

type shortage struct {
	pattern *regexp.Regexp
	what    string
}

// shortages name what ran out, by the words of the error.
var shortages = sync.OnceValue(func() []shortage {
	return []shortage{
		{regexp.MustCompile(`(?i)no space left|ENOSPC|disk (is |got )?full`), "ran out of disk space"},
		{regexp.MustCompile(`(?i)too many open files|EMFILE`), "ran out of file descriptors"},
		{regexp.MustCompile(`(?i)out ?of ?memory|ENOMEM|cannot allocate memory|heap space|allowed memory size|maxmemory`), "ran out of memory"},
		{regexp.MustCompile(`(?i)quota exceeded|over quota|exceeded \w* ?quota|database space exceeded`), "hit a quota"},
		{regexp.MustCompile(`(?i)too many (connections|clients)|(waiting for|obtain|acquir\w+)( an?)?( \w+)? connection|connection free|when trying to connect`), "ran out of connections"},
	}
})

// shortageIn says what ran out, or returns "".
func shortageIn(c *severity.Change) string {
	if len(c.Members) > 0 {
		c = c.Members[0]
	}
	if c.Example != nil {
		for _, s := range shortages() {
			if s.pattern.MatchString(c.Example.Message + " " + c.Example.Cause) {
				return s.what
			}
		}
	}
	return ""
}

var acts = map[severity.Act]string{
	"started": "was started", "stopped": "was shut down", "restarted": "was restarted", "deployed": "was deployed", "configured": "was reconfigured",
	"other": "ran a migration or job",
}

// isCrashLoop reports whether c is three crashes or more, and not just several lines about one.
func isCrashLoop(c *severity.Change) bool {
	return c.Kind == severity.Crash && c.Count >= 3 && c.Seconds() > 5
}

// did says what a change's part did.
func did(c *severity.Change) string {
	switch c.Kind {
	case severity.Crash:
		if !isCrashLoop(c) {
			return "crashed"
		}
		return map[bool]string{true: "keeps crashing", false: "kept crashing"}[c.Ongoing]
	case severity.Silence:
		return map[bool]string{true: "kept pausing", false: "fell silent"}[c.Stalls()]
	case severity.Slow:
		return "became slow"
	case severity.Surge:
		return "was flooded with requests"
	case severity.Climb:
		return "had a steady climb in " + text(c.Gauge)
	case severity.Action:
		return acts[c.Act]
	case severity.Path:
		return "left requests unfinished"
	case severity.Unreachable:
		return seenByCallers(c)
	}
	return failed(c)
}

// seenByCallers says what a part did that only its callers' errors show.
func seenByCallers(c *severity.Change) string {
	switch c.Symptom {
	case "unreachable":
		return "could not be reached"
	case "timeout":
		return "did not answer in time"
	case "refused", "locked", "schema", "slow":
		if what := shortageIn(c); what != "" && c.Symptom == "refused" {
			return what
		}
		return symptoms[c.Symptom]
	}
	return "gave its callers errors"
}

// failed says what a part's own errors show.
func failed(c *severity.Change) string {
	if what := asClient[c.Symptom]; what != "" && c.Part.Role != "store" {
		return what
	}
	if what := shortageIn(c); what != "" && !c.Symptom.OfPeer() {
		return what
	}
	what, known := symptoms[c.Symptom]
	if len(c.Targets) == 1 && !c.Targets[0].Guessed && c.Targets[0].Part != c.Part {
		what = strings.Replace(what, "another service", Service(c.Targets[0].Name), 1)
	}
	switch s := c.Stream; {
	case known && c.Symptom != "exhausted" && c.Symptom != "saturated":
		return what
	case s != nil && s.Signature.Class != "" && s.Signature.Class != "Error":
		return "failed with " + text(s.Signature.Class)
	case known:
		return what
	case c.Symptom == "bug" && c.Example != nil && strings.Contains(c.Example.Message, "panic"):
		return "panicked"
	}
	return vague
}

// Summary says in a few words what a cause is.
func Summary(c *severity.Cause) string {
	lead, shown := c.Lead, c.Lead
	what, instance := did(lead), c.Instance
	switch next := sequel(c); {
	case next == nil:
	case lead.Kind == severity.Errors && what == vague:
		what = did(next)
	case lead.Kind == severity.Climb, lead.Kind == severity.Action && lead.Act != "stopped":
		what, shown = what+", and then "+did(next), next
	}
	if lead.Kind == severity.Action && lead.Instance != "" && lead.Instance != instance {
		instance = "" // it was done to one, and another shows it
	}
	s := subject(c.Service, InstanceOf(lead, instance), c.Version) + " " + what
	var on []string
	for _, f := range shown.Focus {
		// A pod that is named needs no node.
		if f.Value != c.Instance && f.Value != c.Version && (c.Instance == "" || shown.Example == nil || f.Value != shown.Example.Node) {
			on = append(on, pair(f.Key, f.Value))
		}
	}
	if len(on) > 0 {
		s += map[bool]string{true: " from ", false: " for "}[shown.Kind == severity.Surge] + strings.Join(on, ", ")
	}
	if len(shown.Routes) == 1 && shown.Kind != severity.Unreachable { // those would be its callers' routes
		s += " on " + text(shown.Routes[0])
	}
	if c.After != "" {
		s += `, each time after "` + text(c.After) + `"`
	}
	return s
}

// sequel returns the change in a cause's own part that says most of what went wrong there, beside the lead. It may be nil.
func sequel(c *severity.Cause) (best *severity.Change) {
	says := func(x *severity.Change) int {
		switch {
		case x == nil || x == c.Lead || x.Part != c.Lead.Part || x.Kind == severity.Action || x.Kind == severity.Remark:
			return 0
		case x.Kind == severity.Crash, x.Kind == severity.Errors && did(x) != vague && !x.Symptom.OfPeer():
			return 4
		case c.Lead.Kind != severity.Action:
			return 0
		case x.Kind == severity.Errors && x.Level < ingest.Warn && did(x) == vague:
			return 0
		case x.Kind == severity.Errors:
			return 3
		case x.Kind == severity.Surge:
			return 1
		}
		return 2
	}
	for _, step := range c.Chain {
		if says(step.Change) > says(best) {
			best = step.Change
		}
	}
	return best
}

// Action says what was done to the system, and to which parts. The changes are of one act and one version.
func Action(changes ...*severity.Change) string {
	c := changes[0]
	var services, instances []string
	for _, x := range changes {
		if !slices.Contains(services, x.Part.Name) {
			services = append(services, x.Part.Name)
		}
		if !slices.Contains(instances, x.Instance) {
			instances = append(instances, x.Instance)
		}
	}
	switch plural := strings.Replace(did(c), "was ", "were ", 1); {
	case len(services) > 1:
		return some(services, 6) + " " + plural
	case slices.Contains(instances, ""):
		return subject(c.Part.Name, "", c.Version) + " " + did(c)
	case len(instances) > 1 && (c.Act == "stopped" || c.Act == "started"):
		return words.Of(len(instances), "instance") + " of " + subject(c.Part.Name, "", c.Version) + " " + plural
	case len(instances) > 1:
		return subject(c.Part.Name, "", c.Version) + " " + did(c) + " on " + words.Of(len(instances), "instance")
	}
	return subject(c.Part.Name, InstanceOf(c, c.Instance), c.Version) + " " + did(c)
}
