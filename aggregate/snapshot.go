package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate/internal/wire"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// A scanID identifies one scan of raw logs among those that a snapshot holds.
// It comes from what was read, not from when: scanning the same files again
// under the same label gives the same one.
type scanID struct {
	digest  xxh3.Uint128
	label   string
	filters string // the flags that left records out, without their values
}

func (s scanID) compare(t scanID) int {
	return cmp.Or(cmp.Compare(s.digest.Hi, t.digest.Hi), cmp.Compare(s.digest.Lo, t.digest.Lo))
}

// identify returns the id of the scan that made t.
func identify(t *Tally, files []string, opts *Options) scanID {
	var content uint64
	for c := range t.allCells {
		content += c.samples[0].hash * uint64(2*c.count+1)
	}
	text := fmt.Sprintf("%q %q %d %d %d", opts.Label, files, t.stats.Bytes, t.stats.Lines, content)
	flags := slices.Concat(rawFilterFlags(&opts.Filter), tallyFilterFlags(&opts.Filter))
	return scanID{digest: xxh3.HashString128(text), label: opts.Label, filters: strings.Join(flags, ", ")}
}

// rawFilterFlags names the filters in force that only raw records can answer.
func rawFilterFlags(f *ingest.Filter) []string {
	return namesSet(map[string]bool{
		"--since": !f.Since.IsZero(), "--until": !f.Until.IsZero(), "--where": len(f.Where) > 0, "--grep": len(f.Grep) > 0,
		"--instance": len(f.Instances) > 0,
	})
}

// tallyFilterFlags names the filters in force that a tally can answer too.
func tallyFilterFlags(f *ingest.Filter) []string {
	return namesSet(map[string]bool{"--level": f.Level > ingest.Debug, "--service": len(f.Services) > 0})
}

func namesSet(flags map[string]bool) []string {
	maps.DeleteFunc(flags, func(_ string, set bool) bool { return !set })
	return slices.Sorted(maps.Keys(flags))
}

// A snapshotMerger merges the snapshots among a scan's inputs, one at a time.
type snapshotMerger struct {
	opts     *Options
	tally    *Tally                  // nil until one is merged
	holders  map[xxh3.Uint128]string // the input that each scan came from
	warnings []string
	refusal  error // the options ask for what a snapshot does not hold
}

func newSnapshotMerger(opts *Options) *snapshotMerger {
	return &snapshotMerger{opts: opts, holders: map[xxh3.Uint128]string{}}
}

// add merges the snapshot in r, and any that follow it there. One that is
// damaged or already counted is left out whole.
func (m *snapshotMerger) add(name string, r io.Reader) error {
	var doubled error
	for m.refusal == nil {
		body, err := wire.ReadFrame(r)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		t, err := decode(body, &m.opts.Filter)
		if err != nil {
			return err
		}
		if lack := m.lacks(t); lack != "" {
			m.refusal = fmt.Errorf("%s is a snapshot, and %s", redact.Printable(name), lack)
		} else if err := m.merge(name, t); err != nil {
			doubled = err
		}
	}
	return doubled
}

// lacks says why t cannot answer the options, or returns "".
func (m *snapshotMerger) lacks(t *Tally) string {
	const remedy = ": run it on the logs, or give it when saving the snapshot"
	f := &m.opts.Filter
	switch flags := rawFilterFlags(f); {
	case len(flags) > 0:
		return flags[0] + " needs the raw records" + remedy
	case len(f.Services) > 0 && (t.problems.flood != nil || t.routine.flood != nil):
		return "was coarsened, so --service needs the raw records" + remedy
	case m.opts.By == "":
		return ""
	case t.by == nil || !strings.EqualFold(t.by.path, m.opts.By):
		return "--by " + m.opts.By + " needs the raw records" + remedy
	case len(tallyFilterFlags(f)) > 0:
		return "--by with a filter needs the raw records" + remedy
	}
	return ""
}

func (m *snapshotMerger) merge(name string, t *Tally) error {
	for _, s := range t.scans {
		if holder, held := m.holders[s.digest]; held {
			return fmt.Errorf("refused, so as not to count it twice: the scan of %q in this snapshot is already in %s",
				redact.Printable(s.label), redact.Printable(holder))
		}
	}
	for _, s := range t.scans {
		m.holders[s.digest] = name
		warning := "a snapshot holds only the records that passed " + redact.Printable(s.filters) + " when it was saved"
		if s.filters != "" && !slices.Contains(m.warnings, warning) {
			m.warnings = append(m.warnings, warning)
		}
	}
	if m.tally == nil {
		m.tally = t
	} else {
		m.tally.merge(t)
	}
	return nil
}

// mergeInto adds the snapshots to t, the tally of the raw logs read beside them.
func (m *snapshotMerger) mergeInto(t *Tally) error {
	if m.tally == nil {
		return nil
	}
	for _, s := range t.scans {
		if holder, held := m.holders[s.digest]; held {
			return fmt.Errorf("refused, so as not to count them twice: these logs are already in the snapshot %s", redact.Printable(holder))
		}
	}
	t.merge(m.tally)
	t.hasSnapshots = true
	t.warnings = append(t.warnings, m.warnings...)
	return nil
}
