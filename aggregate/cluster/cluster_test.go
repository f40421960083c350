package cluster

import (
	"slices"
	"testing"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

type diagnostic = buildlog.Diagnostic

func at(file string, line int) buildlog.Place { return buildlog.Place{File: file, Line: line} }

func TestGroupJoinsWhatOneRepairWouldCure(t *testing.T) {
	const compile, assertion, crash = buildlog.CompileError, buildlog.TestAssertionFailure, buildlog.TestRuntimeError
	for name, tc := range map[string]struct{ one, alike, other diagnostic }{
		"symbol": {
			diagnostic{Kind: compile, Symbol: "Total", Place: at("a.go", 1)},
			diagnostic{Kind: compile, Symbol: "Total", Place: at("b.go", 2)},
			diagnostic{Kind: compile, Symbol: "Count", Place: at("a.go", 1)},
		},
		"kind":     {diagnostic{Kind: compile, Symbol: "a"}, diagnostic{Kind: compile, Symbol: "a"}, diagnostic{Kind: crash, Symbol: "a"}},
		"code":     {diagnostic{Code: "TS1", Place: at("a.ts", 1)}, diagnostic{Code: "TS1", Place: at("b.ts", 1)}, diagnostic{Code: "TS2", Place: at("a.ts", 1)}},
		"file":     {diagnostic{Certain: true, Place: at("a.c", 1)}, diagnostic{Certain: true, Place: at("a.c", 9)}, diagnostic{Certain: true, Place: at("b.c", 1)}},
		"artifact": {diagnostic{Subjects: []string{"g:a:1"}}, diagnostic{Subjects: []string{"g:a:jar:2"}}, diagnostic{Subjects: []string{"g:b:1"}}},
		"task":     {diagnostic{Certain: true, Task: ":a", Message: "x"}, diagnostic{Certain: true, Task: ":a"}, diagnostic{Certain: true, Task: ":b"}},
		"message":  {diagnostic{Message: "lost 12 parts"}, diagnostic{Message: "lost 345 parts"}, diagnostic{Message: "lost the plot"}},
		"suite": {
			diagnostic{Kind: assertion, Package: "a", Suite: "S", Test: "one"},
			diagnostic{Kind: assertion, Package: "a", Suite: "S", Test: "two"},
			diagnostic{Kind: assertion, Package: "b", Suite: "S", Test: "one"},
		},
		"crash": {
			diagnostic{Kind: crash, Suite: "S", Test: "one", Place: at("a.py", 1), Message: "no db"},
			diagnostic{Kind: crash, Suite: "T", Test: "two", Place: at("a.py", 1), Message: "no db"},
			diagnostic{Kind: crash, Suite: "S", Test: "three", Place: at("a.py", 9), Message: "division by zero"},
		},
	} {
		got := Group([]*diagnostic{&tc.one, &tc.other, &tc.alike})
		if len(got) != 2 || !slices.Equal(got[0].Diagnostics, []*diagnostic{&tc.one, &tc.alike}) || got[0].ID == got[1].ID {
			t.Errorf("%s: %d clusters, the first of %d", name, len(got), len(got[0].Diagnostics))
		}
	}
}

func TestAClusterCountsItsErrorsAndKeepsItsIDAsTheyAreFixed(t *testing.T) {
	all := []*diagnostic{
		{Symbol: "Total", Place: at("b.go", 1), Count: 1},
		{Symbol: "Total", Place: at("a.go", 2), Count: 58},
		{Symbol: "Total", Place: at("b.go", 3), Count: 1},
	}
	c := Group(all)[0]
	if c.Count != 60 || !slices.Equal(c.Files, []string{"b.go", "a.go"}) || c.ID != Group(all[1:2])[0].ID {
		t.Errorf("got %+v", c)
	}
}
