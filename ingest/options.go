package ingest

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/role"
)

// SnapshotMagic opens a saved tally, and tells it from a log.
const SnapshotMagic = "\x89logtriage snapshot\n"

const (
	// Past this many workers memory bandwidth is the limit, and each one still costs a shard.
	maxDefaultWorkers = 16
	// More than this only wastes memory, whatever the machine and whoever asks.
	maxWorkers = 256
	// Finding where to cut may take a hundred lines, which must be a small part of a chunk.
	defaultChunkSize = 1 << 20
)

// fieldRoles are the roles that Options.Fields may name.
var fieldRoles = role.OverridableNames()

// Options says how to read. The zero value holds the defaults.
type Options struct {
	Workers   int  // default: one a core, up to 16
	NoMmap    bool // read files as streams
	ChunkSize int  // bytes a worker takes at a time; results never depend on it

	Fields      map[string][]string // role to key paths, of which the first present wins; overrides detection
	Zone        *time.Location      // for times that name no zone; nil is UTC
	Now         time.Time           // picks the year of dates without one; zero is the clock
	GeneralOnly bool                // bypass the fast path
	Recheck     bool                // read RecheckedShare of the text both ways, and fill Stats.Misread
	Explain     bool                // fill Stats.Roles

	// Progress is called, one call at a time, with the bytes read so far.
	// The total is negative if it is unknown.
	Progress func(done, total int64)

	// Snapshot is called, one call at a time and in input order, for each input
	// that starts with SnapshotMagic, which r includes. Its error becomes a
	// Problem. If it is nil, every snapshot is a Problem.
	Snapshot func(name string, r io.Reader) error
}

// Validate reports an option that no read could use.
func (o Options) Validate() error {
	if o.Workers < 0 {
		return fmt.Errorf("cannot read with %d workers", o.Workers)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Fields)) {
		if !slices.Contains(fieldRoles, name) {
			return fmt.Errorf("unknown role %q: use %s", name, strings.Join(fieldRoles, ", "))
		}
		if slices.Contains(o.Fields[name], "") {
			return fmt.Errorf("no key given for the role %q", name)
		}
	}
	return nil
}

// withDefaults settles every default once, so that all workers agree on them.
func (o Options) withDefaults() Options {
	if o.Workers <= 0 {
		o.Workers = min(runtime.GOMAXPROCS(0), maxDefaultWorkers)
	}
	o.Workers = min(o.Workers, maxWorkers)
	if o.ChunkSize <= 0 {
		o.ChunkSize = defaultChunkSize
	}
	if o.Zone == nil {
		o.Zone = time.UTC
	}
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	return o
}
