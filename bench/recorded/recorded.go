// Package recorded scores the diagnosis on whole systems whose faults are known.
//
// A case is a folder with the logs in logs/ and its label in expected.json.
package recorded

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

// startWithin is how near to the first sign of a fault an incident must start.
const startWithin = 30 * time.Second

// A Case is one run of a system, with its label.
type Case struct {
	Dir string `json:"-"`

	Root            []string // the names of the part at fault; none in a healthy run
	Service         string   // in place of Root, in public sets
	Instance, Focus string   // that a right cause must name too
	FirstSign       time.Time
	Ongoing         bool
	Baseline        string   // relative to Dir
	Args            []string // only --tz is known
}

// Cases returns the cases of the system in dir.
func Cases(dir string) ([]Case, error) {
	labels, err := filepath.Glob(filepath.Join(dir, "*", "expected.json"))
	cases := make([]Case, len(labels))
	for i := 0; i < len(labels) && err == nil; i++ {
		var text []byte
		if text, err = os.ReadFile(labels[i]); err == nil {
			err = json.Unmarshal(text, &cases[i])
		}
		if cases[i].Dir = filepath.Dir(labels[i]); cases[i].Service != "" {
			cases[i].Root = []string{cases[i].Service}
		}
	}
	return cases, err
}

// Logs returns the folder of the case's logs.
func (c Case) Logs() string { return filepath.Join(c.Dir, "logs") }

// Scan returns the tally of inputs, read as the case's label says.
func (c Case) Scan(opts aggregate.Options, inputs ...string) (*aggregate.Tally, error) {
	if i := slices.Index(c.Args, "--tz"); i >= 0 {
		at, err := time.Parse("-07:00", c.Args[i+1])
		if err != nil {
			return nil, err
		}
		opts.Read.Zone = at.Location()
	}
	in := ingest.Open(inputs, ingest.OpenOptions{})
	defer func() { _ = in.Close() }() // it was only read
	return aggregate.Scan(context.Background(), in, opts)
}

// Assess returns the findings of the case's logs, against its baseline if it has one.
func (c Case) Assess() (*severity.Findings, error) {
	var baseline *aggregate.Tally
	t, err := c.Scan(aggregate.Options{}, c.Logs())
	if err == nil && c.Baseline != "" {
		baseline, err = c.Scan(aggregate.Options{}, filepath.Join(c.Dir, c.Baseline))
	}
	if err != nil {
		return nil, err
	}
	return severity.Assess(t, baseline), nil
}

// Marks says which of the measures that apply to a case hold: quiet, first, top3, high, start and state.
func (c Case) Marks(f *severity.Findings) map[string]bool {
	if len(c.Root) == 0 {
		return map[string]bool{"quiet": f.Incident == nil}
	}
	rank := slices.IndexFunc(f.Causes, c.isRight)
	marks := map[string]bool{"first": rank == 0, "top3": rank >= 0 && rank < 3}
	if len(f.Causes) > 0 && f.Causes[0].Confidence == severity.HighConfidence {
		marks["high"] = rank == 0
	}
	if in := f.Incident; !c.FirstSign.IsZero() {
		marks["start"], marks["state"] = in != nil && in.Start.Sub(c.FirstSign).Abs() <= startWithin, in != nil && in.Ongoing == c.Ongoing
	}
	return marks
}

func (c Case) isRight(cause severity.Cause) bool {
	where := strings.Split(cause.Service+"/"+cause.Instance, "/")
	named := []string{cause.Service, cause.Version, cause.After}
	for _, step := range cause.Chain {
		if step.Part == cause.Lead.Part {
			named = append(named, step.Routes[:min(len(step.Routes), 1)]...)
			for _, f := range step.Focus {
				named = append(named, f.Value)
			}
		}
	}
	return slices.ContainsFunc(where, c.isRoot) && slices.Contains(where, cmp.Or(c.Instance, where[0])) && strings.Contains(strings.Join(named, " "), c.Focus)
}

// isRoot reports whether a name is the root's, or that of a file or folder which holds only the root's logs.
func (c Case) isRoot(name string) bool {
	guilty, innocent := slices.Contains(c.Root, name), false
	if guilty || name == "" {
		return guilty
	}
	_ = fs.WalkDir(os.DirFS(c.Logs()), ".", func(path string, entry fs.DirEntry, err error) error { // a scan has just read them
		parts := strings.Split(strings.TrimSuffix(path, ".zst"), "/")
		file := parts[len(parts)-1]
		if err == nil && !entry.IsDir() && (slices.Contains(parts, name) || strings.TrimSuffix(file, filepath.Ext(file)) == name) {
			ours := slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(c.Root, part) })
			guilty, innocent = guilty || ours, innocent || !ours
		}
		return nil
	})
	return guilty && !innocent
}
