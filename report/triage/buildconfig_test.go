package triage

import (
	"slices"
	"testing"
)

func TestParseCommand(t *testing.T) {
	for text, want := range map[string][]string{
		`go test -run 'A|B' ./...`: {"go", "test", "-run", "A|B", "./..."},
		`make && make test`:        {"sh", "-c", `make && make test`},
		`CI=1 npm test`:            {"sh", "-c", `CI=1 npm test`},
		`make 2>&1`:                {"sh", "-c", `make 2>&1`},
	} {
		if got, err := parseCommand(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}
