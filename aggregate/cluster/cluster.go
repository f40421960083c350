// Package cluster groups a build's diagnostics by their likely common cause, so
// that sixty errors from one removed method are one thing to fix.
package cluster

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/signature"
)

// A Cluster is a set of diagnostics of one kind that one repair is likely to cure.
type Cluster struct {
	// ID is 12 hex digits that depend on no line number or count, so that the
	// same trouble has the same ID in the next run.
	ID          string
	Diagnostics []*buildlog.Diagnostic // in the order given; never empty
	Count       int                    // includes the errors that were only counted
	Files       []string               // in order of first mention
}

// Group clusters diagnostics. The clusters are in the order of their first members.
func Group(diagnostics []*buildlog.Diagnostic) []*Cluster {
	var clusters []*Cluster
	byID, listed := map[string]*Cluster{}, map[[2]string]bool{}
	for _, d := range diagnostics {
		by, value := keyOf(d)
		sum := sha256.Sum256([]byte(string(d.Kind) + "\x00" + by + "\x00" + value))
		id := hex.EncodeToString(sum[:6])
		c := byID[id]
		if c == nil {
			c = &Cluster{ID: id}
			byID[id], clusters = c, append(clusters, c)
		}
		c.Diagnostics, c.Count = append(c.Diagnostics, d), c.Count+d.Count
		if file := [2]string{id, d.File}; d.File != "" && !listed[file] {
			listed[file], c.Files = true, append(c.Files, d.File)
		}
	}
	return clusters
}

// Template is d's message with its variable parts masked.
func Template(d *buildlog.Diagnostic) string {
	return string(signature.Mask(nil, []byte(d.Message)))
}

// keyOf names the most telling thing that d could share with others.
func keyOf(d *buildlog.Diagnostic) (by, value string) {
	switch {
	case d.Symbol != "":
		return "symbol", d.Symbol
	case d.Kind == buildlog.FormatError:
		return "tool", d.Tool
	case d.Kind == buildlog.TestRuntimeError && d.File != "":
		return "file", d.File + "\x00" + Template(d)
	case d.Test != "" && d.Suite != "":
		return "suite", d.Package + "\x00" + d.Suite
	case d.Test != "" && d.File != "":
		return "file", d.File
	case len(d.Subjects) > 0:
		return "artifact", artifactName(slices.Min(d.Subjects))
	case d.Kind == buildlog.Timeout && d.Package != "":
		return "package", d.Package
	case d.Code != "":
		return "code", d.Tool + "\x00" + d.Code
	case d.File != "" && d.Certain:
		return "file", d.File
	case d.Task != "" && d.Certain:
		return "task", d.Task
	}
	return "message", Template(d)
}

// artifactName drops the packaging and the version from Maven coordinates.
func artifactName(subject string) string {
	parts := strings.SplitN(subject, ":", 3)
	return strings.Join(parts[:min(len(parts), 2)], ":")
}
