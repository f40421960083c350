package loki

import (
	"strings"
	"testing"
)

func TestABraceInQuotesDoesNotEndTheSelector(t *testing.T) {
	const want = "{a=\"\\\"}\", b=~`x{2}`}"
	if selector, pipeline := cutSelector(" " + want + ` |= "}"`); selector != want || pipeline != ` |= "}"` {
		t.Errorf("got %q and %q", selector, pipeline)
	}
}

func FuzzCutSelector(f *testing.F) {
	f.Add(`{a="}"} | json`)
	f.Fuzz(func(t *testing.T, query string) {
		if selector, pipeline := cutSelector(query); selector != "" && selector+pipeline != strings.TrimSpace(query) {
			t.Errorf("%q became %q and %q", query, selector, pipeline)
		}
	})
}
