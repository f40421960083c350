package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/logtriage/logtriage/aggregate/internal/wire"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// maxHeldBytes is how much of the snapshots waits in memory. The rest waits in a temporary file.
const maxHeldBytes = 32 << 20

// A snapshotSet holds the snapshots among a scan's inputs until all are read.
// Only then is it known which of them repeat another's logs, and what the logs' services are called.
type snapshotSet struct {
	opts      *Options
	snapshots []*snapshot
	bytes     int64
	spool     *os.File
}

// A snapshot is a saved tally that has not been merged yet.
type snapshot struct {
	name    string
	load    func() (wire.Frame, error)
	sources []*source
	records int64
	problem error // why it is left out
	refusal error // the options ask for what it does not hold
}

// add takes the snapshot in r, and any that follow it there.
func (m *snapshotSet) add(name string, r io.Reader) error {
	for {
		frame, err := wire.ReadFrame(r)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		load, err := m.hold(frame)
		if err != nil {
			return err
		}
		m.snapshots = append(m.snapshots, &snapshot{name: name, load: load})
	}
}

func (m *snapshotSet) hold(frame wire.Frame) (load func() (wire.Frame, error), err error) {
	at, size := m.bytes, len(frame)
	if m.bytes += int64(size); m.bytes <= maxHeldBytes {
		return func() (wire.Frame, error) { return frame, nil }, nil
	}
	if m.spool == nil {
		if m.spool, err = os.CreateTemp("", "logtriage-"); err != nil {
			return nil, err
		}
	}
	_, err = m.spool.WriteAt(frame, at)
	return func() (wire.Frame, error) {
		frame := make(wire.Frame, size)
		_, err := m.spool.ReadAt(frame, at)
		return frame, err
	}, err
}

func (m *snapshotSet) close() {
	if m.spool != nil {
		_, _ = m.spool.Close(), os.Remove(m.spool.Name()) // nothing is lost if either fails
	}
}

func (s *snapshot) decoder() (*decoder, error) {
	frame, err := s.load()
	if err != nil {
		return nil, err
	}
	body, err := frame.Body()
	if err != nil {
		return nil, err
	}
	return newDecoder(body, frame.Version()), nil
}

// survey learns which logs s holds.
func (s *snapshot) survey() {
	d, err := s.decoder()
	if err == nil && d.version == 1 {
		_, err = d.decode(func(ingest.Level, string) bool { return true })
	}
	if s.problem = err; err == nil {
		s.sources, s.records = d.tally.sources, d.tally.stats.Lines
		for _, src := range s.sources {
			s.records += src.records
		}
	}
}

// each calls do for every snapshot that is not left out, on all cores, with the number of the one that it runs on.
func (m *snapshotSet) each(cores int, do func(core int, s *snapshot)) {
	var wg sync.WaitGroup
	var next atomic.Int64
	for core := range cores {
		wg.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(m.snapshots)); i = next.Add(1) - 1 {
				if s := m.snapshots[i]; s.problem == nil {
					do(core, s)
				}
			}
		})
	}
	wg.Wait()
}

// mergeInto adds the snapshots to t, the tally of the raw logs read beside them.
func (m *snapshotSet) mergeInto(t *Tally) error {
	if len(m.snapshots) == 0 {
		return nil
	}
	cores := min(cmp.Or(m.opts.Read.Workers, runtime.GOMAXPROCS(0)), len(m.snapshots))
	m.each(cores, func(_ int, s *snapshot) { s.survey() })
	all := m.leaveOutRepeats(t)

	f, names := &m.opts.Filter, newNames(all)
	var naming sync.Mutex
	keeps := func(level ingest.Level, service string) bool {
		naming.Lock()
		defer naming.Unlock()
		return level >= f.Level && (len(f.Services) == 0 || slices.Contains(f.Services, names.service(service)))
	}
	sums := make([]*Tally, cores)
	m.each(cores, func(core int, s *snapshot) {
		var part *Tally
		d, err := s.decoder()
		if err == nil {
			part, err = d.decode(keeps)
		}
		if s.problem = err; err != nil {
			return
		}
		if lack := m.lacks(part); lack != "" {
			s.refusal = fmt.Errorf("%s is a snapshot, and %s", redact.Printable(s.name), lack)
		} else if sums[core] == nil {
			sums[core] = part
		} else {
			sums[core].merge(part)
		}
	})
	for _, s := range m.snapshots {
		if s.refusal != nil {
			return s.refusal
		} else if s.problem != nil {
			t.addStats(ingest.Stats{Problems: []ingest.Problem{{File: s.name, Message: s.problem.Error()}}})
			continue
		}
		for _, src := range s.sources {
			warning := "a snapshot holds only the records that passed " + redact.Printable(src.filter.flags) + " when it was saved"
			if src.filter.flags != "" && !slices.Contains(t.warnings, warning) {
				t.warnings = append(t.warnings, warning)
			}
		}
	}
	for _, sum := range sums {
		if sum != nil {
			t.merge(sum)
			t.hasSnapshots = true
		}
	}
	return nil
}

// leaveOutRepeats keeps each log's records from being counted twice, and returns the sources that stay.
// The raw logs go first, and then the snapshots that hold most. One that adds
// nothing to those is dropped. One that adds something cannot be taken in part, and is a problem.
func (m *snapshotSet) leaveOutRepeats(raw *Tally) (all []*source) {
	type held struct {
		*source
		holder string
	}
	index := map[content][]held{}
	hold := func(src *source, holder string) {
		if src.records > 0 {
			index[src.content()] = append(index[src.content()], held{src, holder})
		}
	}
	for _, src := range raw.sources {
		whole := *src
		whole.filter = filterID{} // a snapshot has no record that passes the filter and that this read missed
		all = append(all, src)
		hold(&whole, src.file)
	}
	slices.SortStableFunc(m.snapshots, func(a, b *snapshot) int { return cmp.Compare(b.records, a.records) })
	m.snapshots = slices.DeleteFunc(m.snapshots, func(s *snapshot) bool {
		var repeated, holder string
		adds := false
		for _, src := range s.sources {
			others := index[src.content()]
			i := slices.IndexFunc(others, func(h held) bool { return src.records > 0 && h.overlaps(src) })
			if i >= 0 && holder == "" {
				repeated, holder = redact.Printable(src.file), redact.Printable(others[i].holder)
			}
			adds = adds || src.records > 0 && (i < 0 || !others[i].covers(src))
		}
		switch {
		case holder == "":
			for _, src := range s.sources {
				all = append(all, src)
				hold(src, s.name)
			}
		case adds:
			s.problem = fmt.Errorf("left out, so as not to count records twice: it shares those of %s with %s", repeated, holder)
		default:
			raw.warnings = append(raw.warnings, fmt.Sprintf("counted once: the snapshot %s holds no record that %s and the other inputs lack", redact.Printable(s.name), holder))
		}
		return holder != "" && !adds
	})
	return all
}

// lacks says why t cannot answer the options, or returns "".
func (m *snapshotSet) lacks(t *Tally) string {
	const remedy = ": run it on the logs, or give it when saving the snapshot"
	f := &m.opts.Filter
	switch raw, tallied := filterFlags(f); {
	case len(raw) > 0:
		return raw[0] + " needs the raw records" + remedy
	case len(f.Services) > 0 && (t.problems.flood != nil || t.routine.flood != nil):
		return "was coarsened, so --service needs the raw records" + remedy
	case m.opts.By == "":
		return ""
	case t.by == nil || !strings.EqualFold(t.by.path, m.opts.By):
		return "--by " + m.opts.By + " needs the raw records" + remedy
	case len(tallied) > 0:
		return "--by with a filter needs the raw records" + remedy
	}
	return ""
}
