package blame

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate/cluster"
	"github.com/logtriage/logtriage/ingest/buildlog"
)

// baselineConfidence allows for a new cause behind an old symptom.
const baselineConfidence = 0.9

// shifting matches the positions within a message, which any edit above moves.
var shifting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.[A-Za-z]+)(?::\d+|:?[(\[]\d+,\d+[)\]])+|\b(line|column) \d+`)
})

// identity is the same for one failure in two runs, whatever lines have shifted.
func identity(d *buildlog.Diagnostic) string {
	switch {
	case d.Test != "":
		return strings.Join([]string{string(d.Kind), testID(d)}, "\x00")
	case len(d.Subjects) > 0:
		return strings.Join(append([]string{string(d.Kind)}, d.Subjects...), "\x00")
	case d.File != "" && d.Certain:
		// The masker would make 'a' and 'b' one missing name.
		return strings.Join([]string{string(d.Kind), d.File, shifting().ReplaceAllString(d.Message, "$1$2")}, "\x00")
	case d.IsGuess() && len(d.Excerpt) > 0:
		return cluster.Template(d) + "\x00" + cluster.Template(&buildlog.Diagnostic{Message: d.Excerpt[len(d.Excerpt)-1].Text})
	}
	return string(d.Kind) + "\x00" + cluster.Template(d)
}

// testID tells a test from its namesakes in other packages and files.
func testID(d *buildlog.Diagnostic) string {
	pkg := ""
	if d.BuildSystem == "GO" {
		pkg = d.Package
	}
	return pkg + "\x00" + path.Base(d.Suite) + "\x00" + d.Test
}

// matchBaseline marks the errors that the baseline has too. Where there are now
// more of one than before, those closest to the patch are the new ones.
func matchBaseline(errs []*Error, baseline *buildlog.Log) {
	if baseline == nil || !baseline.Failed {
		return
	}
	before := map[string]int{}
	for _, d := range baseline.Diagnostics {
		before[identity(d)] += d.Count
	}
	farthest := slices.Clone(errs)
	slices.SortStableFunc(farthest, func(a, b *Error) int { return cmp.Compare(a.Confidence, b.Confidence) })
	for _, e := range farthest {
		id := identity(e.Diagnostic)
		if before[id] <= 0 {
			continue
		}
		if e.Test == "" && e.File != "" {
			before[id] -= e.Count
		}
		*e = Error{Diagnostic: e.Diagnostic, Correlation: BaselineMatch, Confidence: baselineConfidence, Reason: "the baseline has the same failure"}
	}
}

// couldShow reports whether another run got far enough to fail as d does, so that
// its silence means something.
func couldShow(other *buildlog.Log, d *buildlog.Diagnostic) bool {
	if other.Passed {
		return true
	}
	for _, theirs := range other.Diagnostics {
		stopped := theirs.Kind == buildlog.InfrastructureError || theirs.Kind == buildlog.Timeout && theirs.Test == ""
		if stopped || stages[theirs.Kind] < stages[d.Kind] {
			return false
		}
	}
	// A compiler or a linter that finds nothing prints nothing; a test runner does.
	return d.Test == "" || slices.ContainsFunc(other.Diagnostics, func(theirs *buildlog.Diagnostic) bool { return theirs.Certain })
}
