package main

import (
	"slices"
	"testing"
)

func TestEveryBuildGivesWhatIsExpected(t *testing.T) {
	results, err := checkBuilds("../../testdata/builds")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		for _, miss := range slices.Concat(r.faults, r.misses) {
			t.Errorf("%s: %s", r.name, miss)
		}
	}
}

func TestCitationsStopAtFiftyLines(t *testing.T) {
	var p readPacket
	for i, id := range []string{"a", "b", "c"} {
		d := readDiagnostic{ID: id}
		d.Source.StartLine, d.Source.EndLine = 100*i+1, 100*i+30
		p.ActionableDiagnostics = append(p.ActionableDiagnostics, d)
		p.RootCauseCandidates = append(p.RootCauseCandidates, struct{ DiagnosticID string }{id})
	}
	cited := p.citations()
	if !slices.Equal(cited, []lineRange{{1, 30}, {101, 120}}) || touches(cited, []lineRange{{121, 230}}) || !touches(cited, []lineRange{{120, 120}}) {
		t.Errorf("cited %v", cited)
	}
}
