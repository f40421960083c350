package ingest_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/ingest"
)

func TestFilter(t *testing.T) {
	const log = `{"level":"info","service":"api","msg":"no clock"}
{"ts":"2026-03-10T02:00:00Z","level":"info","service":"api","msg":"say \"hi\"","request":{"tenant":"a"}}
{"ts":"2026-03-10T03:00:00Z","level":"warn","service":"db","msg":"slow query","tenant":"b","status":200}
{"ts":"2026-03-10T04:00:00Z","level":"fatal","service":"web","msg":"query failed","tenant":"c","status":500}
`
	three := time.Date(2026, 3, 10, 3, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		filter ingest.Filter
		lines  []int64
	}{
		{ingest.Filter{}, []int64{1, 2, 3, 4}},
		{ingest.Filter{Since: three}, []int64{3, 4}},
		{ingest.Filter{Until: three}, []int64{2}},
		{ingest.Filter{Since: three.AddDate(-900, 0, 0), Until: three.AddDate(900, 0, 0)}, []int64{2, 3, 4}},
		{ingest.Filter{Level: ingest.Warn}, []int64{3, 4}},
		{ingest.Filter{Services: []string{"db", "web"}}, []int64{3, 4}},
		{ingest.Filter{Where: []string{"tenant=a", "Tenant=c"}}, []int64{2, 4}},
		{ingest.Filter{Where: []string{"tenant!=a", "tenant!=c"}}, []int64{1, 3}},
		{ingest.Filter{Where: []string{"tenant=b", "status=500"}}, nil},
		{ingest.Filter{Grep: []string{`^say "hi"$`}}, []int64{2}},
		{ingest.Filter{Grep: []string{"query", `"status":5`}}, []int64{4}},
	} {
		match, err := tc.filter.Matcher()
		if err != nil {
			t.Fatal(err)
		}
		var lines []int64
		in := ingest.Open([]string{"-"}, ingest.OpenOptions{Stdin: strings.NewReader(log)})
		in.Read(t.Context(), ingest.Options{Workers: 1}, func() func(*ingest.Record) bool {
			return func(r *ingest.Record) bool {
				if match.Match(r) {
					lines = append(lines, r.Line)
				}
				return true
			}
		})
		if !slices.Equal(lines, tc.lines) {
			t.Errorf("%+v passes lines %v, want %v", tc.filter, lines, tc.lines)
		}
	}
	for _, bad := range []ingest.Filter{{Where: []string{"tenant"}}, {Where: []string{"!=a"}}, {Grep: []string{"("}}, {Since: three, Until: three}} {
		if bad.Validate() == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
