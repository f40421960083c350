package main

import "testing"

func TestEveryDialectGivesWhatIsExpected(t *testing.T) {
	results, err := checkDialects("../../testdata/dialects")
	if err != nil || len(results) == 0 {
		t.Fatalf("%d files checked: %v", len(results), err)
	}
	for name, misses := range results {
		for _, miss := range misses {
			t.Errorf("%s: %s", name, miss)
		}
	}
}
