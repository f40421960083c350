package digest

import (
	"slices"
	"time"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/severity"
)

const (
	// A change is "shortly before" an incident from this long before its start: a slow leak takes minutes to show.
	shortlyBefore = 30 * time.Minute
	// rolloutPause is the most seconds between two steps of one rollout.
	rolloutPause = 60
)

// ChangeLine returns the line that announced something done to the system. Its Message is "" if none did.
func ChangeLine(c *severity.Change) Line {
	l := Line{Time: time.Unix(c.From, 0).UTC(), Service: c.Part.Name, Instance: c.Instance, Evidence: c.Place}
	if c.Example != nil {
		l.Message = redact.Printable(c.Example.Message)
	}
	return l
}

// InChain reports whether a change is a step of the first cause's chain.
func (d *Digest) InChain(c *severity.Change) bool {
	return len(d.Causes) > 0 && slices.ContainsFunc(d.Causes[0].Chain, func(s severity.Step) bool { return s.Change == c })
}

// IsShortlyBefore reports whether a change was made in the half hour before the incident, and is no program's first start.
func (d *Digest) IsShortlyBefore(c *severity.Change) bool {
	if d.Incident == nil || d.Incident.Start.IsZero() || c.Routine {
		return false
	}
	cause, lead := d.Causes[0].Lead, d.Incident.Start.Sub(time.Unix(c.From, 0))
	// A request that fails may be dated by its start, just before the change that made it fail.
	return c == cause && lead >= -time.Second || (lead >= 0 || lead >= -time.Second && c.Began <= cause.Began) && (lead <= shortlyBefore || d.InChain(c))
}

// rankChanges puts first the changes shortly before the incident, its cause's, then releases and jobs, then the nearest;
// then the rest, the latest first; and last those that only repeat one, and programs' first starts.
func (d *Digest) rankChanges() {
	rank := map[*severity.Change]int{}
	for i, c := range d.Changes {
		again := slices.ContainsFunc(d.Changes[:i], func(b *severity.Change) bool {
			return !b.Routine && b.Part == c.Part && b.Instance == c.Instance && b.Act == c.Act && b.Version == c.Version && b.Stream == c.Stream
		})
		switch before := d.IsShortlyBefore(c); {
		case before && c.Part.Name == d.Causes[0].Service:
		case before && (c.Act == "deployed" || c.Act == "other"):
			rank[c] = 1
		case before:
			rank[c] = 2
		case !c.Routine && !again:
			rank[c] = 3
		default:
			rank[c] = 4
			continue
		}
		d.newChanges++
	}
	d.changes = slices.Clone(d.Changes)
	slices.Reverse(d.changes)
	slices.SortStableFunc(d.changes, func(a, b *severity.Change) int { return rank[a] - rank[b] })
}

// ListedChanges returns the changes in sel, in time order.
func (d *Digest) ListedChanges(sel Selection) []*severity.Change {
	return slices.DeleteFunc(slices.Clone(d.Changes), func(c *severity.Change) bool { return !slices.Contains(d.changes[:sel[Changes]], c) })
}

// A Rollout is one change as it was made to one instance or service after another, in time order. It is never empty.
type Rollout []*severity.Change

// takes reports whether c is the next step of r: the same release, the same act on another instance, or the same line in another service.
func (r Rollout) takes(c *severity.Change) bool {
	last := r[len(r)-1]
	if c.Act != last.Act || c.Routine != last.Routine || c.From-last.From > rolloutPause ||
		c.Act != "deployed" && slices.ContainsFunc(r, func(b *severity.Change) bool { return b.Part == c.Part && b.Instance == c.Instance }) {
		return false
	}
	if !slices.ContainsFunc(r, func(b *severity.Change) bool { return b.Part != c.Part }) {
		return c.Version == last.Version
	}
	return c.Stream != nil && last.Stream != nil && c.Stream.Signature.Template == last.Stream.Signature.Template && c.Act == "configured"
}

// Rollouts returns the rollouts that have a change in sel, the most important first.
func (d *Digest) Rollouts(sel Selection) []Rollout {
	var all []Rollout
	of := map[*severity.Change]int{}
	for _, c := range d.Changes {
		i := slices.IndexFunc(all, func(r Rollout) bool { return r.takes(c) })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i], of[c] = append(all[i], c), i
	}
	var listed []Rollout
	for _, c := range d.changes[:sel[Changes]] {
		if r := all[of[c]]; r != nil {
			listed, all[of[c]] = append(listed, r), nil
		}
	}
	return listed
}
