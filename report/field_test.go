package report_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/severity"
)

const fieldDir = "../testdata/field/logs"

// A fieldCase is what a scan of one file should find. What is nil is not checked.
type fieldCase struct {
	Why                                   string
	Records, Errors, Warnings, Signatures *int64
	First, Last                           *time.Time
	Services, Classes, Messages, Absent   []string
}

// TestFilesAsTheyCome reads each file of testdata/field/logs in several ways, and checks all that expected.json says of it.
func TestFilesAsTheyCome(t *testing.T) {
	labels, err := os.ReadFile(filepath.Join(fieldDir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases map[string]fieldCase
	if err := (sonic.Config{DisallowUnknownFields: true}).Froze().Unmarshal(labels, &cases); err != nil {
		t.Fatal(err)
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			period, summary := scanFieldFile(t, name, ingest.Options{Workers: 1})
			want.check(t, period, summary)
			for _, way := range []ingest.Options{{Workers: 3, ChunkSize: 1}, {Workers: 2, ChunkSize: 150, NoMmap: true}} {
				if _, again := scanFieldFile(t, name, way); again != summary {
					t.Errorf("with %d workers and chunks of %d bytes:\n%s\nwith one worker:\n%s", way.Workers, way.ChunkSize, again, summary)
				}
			}
			if t.Failed() {
				t.Log(want.Why)
			}
		})
	}
}

func scanFieldFile(t *testing.T, name string, way ingest.Options) (*aggregate.Period, string) {
	t.Helper()
	way.Now = time.Date(2026, time.December, 1, 0, 0, 0, 0, time.UTC)
	in := ingest.Open([]string{filepath.Join(fieldDir, name)}, ingest.OpenOptions{})
	tally, err := aggregate.Scan(t.Context(), in, aggregate.Options{Read: way})
	if err != nil {
		t.Fatal(err)
	}
	var summary bytes.Buffer
	if err := report.Write(&summary, severity.Assess(tally, nil), report.JSON, report.Options{All: true}); err != nil {
		t.Fatal(err)
	}
	period, _ := aggregate.Group(tally, nil)
	return period, summary.String()
}

func (want fieldCase) check(t *testing.T, p *aggregate.Period, summary string) {
	t.Helper()
	var errors, warnings, signatures int64
	var templates, services []string
	classes := map[string]bool{}
	for _, s := range p.Signatures {
		templates = append(templates, s.Template)
		if s.Class != "" {
			classes[s.Class] = true
		}
		if s.Level >= ingest.Error {
			errors += s.Count
			signatures++
		} else if s.Level == ingest.Warn {
			warnings += s.Count
		}
	}
	for _, s := range p.Services {
		services = append(services, s.Name)
	}

	expect(t, "records", p.Records, want.Records)
	expect(t, "errors", errors, want.Errors)
	expect(t, "warnings", warnings, want.Warnings)
	expect(t, "signatures of errors", signatures, want.Signatures)
	expect(t, "first", p.From.UTC(), want.First)
	expect(t, "last", p.To.UTC(), want.Last)
	if want.Services != nil && !slices.Equal(services, want.Services) {
		t.Errorf("services: got %q, want %q", services, want.Services)
	}
	if got := slices.Sorted(maps.Keys(classes)); want.Classes != nil && !slices.Equal(got, want.Classes) {
		t.Errorf("classes: got %q, want %q", got, want.Classes)
	}
	if p.Stats.Malformed > 0 || len(p.Stats.Problems) > 0 {
		t.Errorf("%d malformed lines, problems %v", p.Stats.Malformed, p.Stats.Problems)
	}
	all := strings.Join(templates, "\n")
	for _, message := range want.Messages {
		if !strings.Contains(all, message) {
			t.Errorf("no template holds %q", message)
		}
	}
	for _, text := range want.Absent {
		if strings.Contains(all+summary, text) {
			t.Errorf("%q is shown", text)
		}
	}
	if t.Failed() {
		t.Logf("templates:\n%s", all)
	}
}

func expect[T any](t *testing.T, what string, got T, want *T) {
	t.Helper()
	if want != nil && !reflect.DeepEqual(got, *want) {
		t.Errorf("%s: got %v, want %v", what, got, *want)
	}
}
