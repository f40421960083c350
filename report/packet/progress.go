package packet

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/severity/blame"
)

// maxPacket is far more than any packet, at any budget.
const maxPacket = 1 << 20

// Previous is what an earlier packet says was failing.
type Previous struct {
	clusters []string
	partial  bool // it had more clusters than it lists
	hadTests bool
}

// ReadPrevious reads a packet in JSON.
func ReadPrevious(r io.Reader) (*Previous, error) {
	text, err := ingest.OpenText(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	data, err := io.ReadAll(io.LimitReader(text, maxPacket))
	if err != nil {
		return nil, err
	}
	var doc document
	if sonic.Unmarshal(data, &doc) != nil || doc.Schema != schema {
		return nil, errors.New("not a packet in JSON (" + schema + ")")
	}
	p := &Previous{}
	for _, c := range doc.Candidates {
		if !c.FromModel {
			p.clusters = append(p.clusters, c.ClusterID)
			p.hadTests = p.hadTests || c.Kind == buildlog.TestAssertionFailure || c.Kind == buildlog.TestRuntimeError
		}
	}
	p.clusters = append(p.clusters, doc.Others...)
	if slices.ContainsFunc(p.clusters, func(id string) bool { return plainName(id) == "" }) {
		return nil, errors.New("the packet has a candidate without a valid clusterId")
	}
	p.partial = doc.Metrics.Clusters > len(p.clusters)
	return p, nil
}

// inOtherRun reports whether the other run has a cluster of this one. If only
// one of them had a baseline, its old part is in the other's whole cluster.
func inOtherRun(id string, this, other []string) bool {
	whole, isOld := strings.CutSuffix(id, oldSuffix)
	return slices.Contains(other, id) || isOld && slices.Contains(other, whole) ||
		slices.Contains(other, id+oldSuffix) && !slices.Contains(this, id+oldSuffix)
}

func (doc *document) compare(previous *Previous, now []string, a *blame.Assessment) {
	doc.Progress = &progress{}
	for _, id := range previous.clusters {
		if !inOtherRun(id, previous.clusters, now) {
			doc.Progress.Fixed = append(doc.Progress.Fixed, id)
		}
	}
	for _, id := range now {
		if inOtherRun(id, now, previous.clusters) {
			doc.Progress.Remaining = append(doc.Progress.Remaining, id)
		} else {
			doc.Progress.New = append(doc.Progress.New, id)
		}
	}
	if previous.partial {
		doc.Notes = append(doc.Notes, "the previous packet did not list all its clusters, so some that count as new may be old")
	}
	ranTests := slices.ContainsFunc(a.Log.Diagnostics, func(d *buildlog.Diagnostic) bool { return d.Test != "" })
	if previous.hadTests && len(doc.Progress.Fixed) > 0 && !a.Log.Passed && !ranTests {
		doc.Notes = append(doc.Notes, "tests that count as fixed may not have run this time")
	}
}
