package triage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/triage"
)

func TestWarnings(t *testing.T) {
	const good = `{"ts":"2026-03-09T20:47:03Z","message":"hello","tenant":"a"}`
	for _, tc := range []struct {
		log  string
		opts aggregate.Options
		want string
	}{
		{good, aggregate.Options{By: "tenant"}, ""},
		{"", aggregate.Options{By: "tenant"}, ""},
		{`{"born":"2026-03-09T20:47:03Z","message":"hello"}`, aggregate.Options{}, "hint: try --field time=born"},
		{"banner\n" + `{"ts":"2026-03-09T20:47:03Z","said":"disk is full"}`, aggregate.Options{}, "hint: try --field message=said"},
		{`{"ts":"2026-03-09T20:47:03Z","x; rm":"disk is full"}`, aggregate.Options{}, "hint: try --field message=KEY"},
		{good, aggregate.Options{By: "tenent"}, `--by: no record has the key "tenent"`},
		{good, aggregate.Options{Filter: ingest.Filter{Where: []string{"zone!=a"}}}, `--where: no record has the key "zone"`},
		{good, aggregate.Options{Read: ingest.Options{Fields: map[string][]string{"service": {"app"}}}}, `--field service: no record has the key "app"`},
	} {
		path := filepath.Join(t.TempDir(), "app.jsonl")
		if err := os.WriteFile(path, []byte(tc.log), 0o600); err != nil {
			t.Fatal(err)
		}
		_, warnings, err := triage.Scan(t.Context(), ingest.Open([]string{path}, ingest.OpenOptions{}), tc.opts)
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(warnings, "\n")
		if !strings.HasSuffix(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", tc.log, got, tc.want)
		}
	}
}
