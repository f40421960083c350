package severity_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/bench/recorded"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

const systems = "../testdata/systems/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func recordedCase(name string) recorded.Case {
	cases := must(recorded.Cases(systems + filepath.Dir(name)))
	return cases[slices.IndexFunc(cases, func(c recorded.Case) bool { return filepath.Base(c.Dir) == filepath.Base(name) })]
}

// unsolved are the faults whose first cause is not the labelled one.
var unsolved = map[string]string{
	"blind-4/case-17": "a pooler is out of connections, and no line says who holds them",
	"blind-5/case-01": "the crashing part is named, but not the device whose reading it chokes on",
	"blind-5/case-02": "a slow provider with no log is known only from a forward proxy's lines",
	"blind-7/case-17": "a proxy's reload leaves no line",
	"blind-7/case-20": "a harmless reload comes a second before the fault",
	"blind-7/case-21": "the worker is named, but not the tenant whose feed hangs",
}

// These systems have shaped the model, and it must go on being right about them.
func TestRecordedSystems(t *testing.T) {
	const mostUnnamed = 20 // Docker Compose's own notices
	for _, system := range []string{"shop", "media", "blind-1", "blind-2", "blind-3", "blind-4", "blind-5", "blind-6", "blind-7"} {
		cases := must(recorded.Cases(systems + system))
		if len(cases) == 0 {
			t.Fatalf("%s has no cases", system)
		}
		for _, c := range cases {
			name := system + "/" + filepath.Base(c.Dir)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				f := must(c.Assess())
				checkContract(t, f)
				for measure, held := range c.Marks(f) {
					if !held && (unsolved[name] == "" || measure == "start" || measure == "state") {
						t.Errorf("misses %s: want %+v\n%s", measure, c, describe(f))
					}
				}
				if f.Incident == nil && f.Signatures[0].Severity >= severity.High {
					t.Errorf("a healthy run fails the deploy check:\n%s", describe(f))
				}
				if slices.ContainsFunc(f.Services, func(s *severity.Service) bool { return s.Name == "" && s.Records > mostUnnamed }) {
					t.Error("some records have no service")
				}
			})
		}
	}
}

func TestAShutdownIsToldWhole(t *testing.T) {
	f := must(recordedCase("shop/pg-stopped").Assess())
	in, c := f.Incident, f.Causes[0]
	if in.Failed != 296 || in.At != "nginx" || len(in.Routes) != 5 || !in.Ongoing {
		t.Errorf("%d of %d failed at %s, on %q", in.Failed, in.Requests, in.At, in.Routes)
	}
	if first := c.Chain[0]; c.Kind != "stopped" || first.Message != "received fast shutdown request" || first.Evidence.Line != 1 || !strings.HasSuffix(chainOf(c), "nginx") {
		t.Errorf("got\n%s", describe(f))
	}
	for _, step := range c.Chain {
		if step.Time.Before(in.Start.Add(-time.Second)) {
			t.Errorf("a step cites a line from before the incident: %+v", step.Evidence)
		}
	}
}

// altered returns a copy of a case whose logs have been through change, with further files.
func altered(t *testing.T, c recorded.Case, change func(file string, text []byte) []byte, more map[string]string) recorded.Case {
	t.Helper()
	from, dir := os.DirFS(c.Logs()), t.TempDir()
	put := func(file string, text []byte) error {
		file = filepath.Join(dir, "logs", strings.TrimSuffix(file, ".zst"))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		return os.WriteFile(file, text, 0o600)
	}
	err := fs.WalkDir(from, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		z := must(zstd.NewReader(bytes.NewReader(must(fs.ReadFile(from, file)))))
		defer z.Close()
		return put(file, change(file, must(io.ReadAll(z))))
	})
	for file, text := range more {
		if err == nil {
			err = put(file, []byte(text))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	c.Dir = dir
	return c
}

// verdict is what an unrelated line must not change.
func verdict(f *severity.Findings) string {
	if f.Incident == nil {
		return "no incident"
	}
	return fmt.Sprint(f.Incident.Start, f.Incident.Ongoing, f.Causes[0].ID, f.Causes[0].Service)
}

func TestUnrelatedLinesChangeNothing(t *testing.T) {
	same := func(_ string, text []byte) []byte { return text }
	for _, name := range []string{"shop/pg-stopped", "shop/api-killed", "shop/crash-loop", "shop/index-dropped", "shop/healthy-deploy", "media/mongodb-killed"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := recordedCase(name)
			f := must(c.Assess())
			var hourly strings.Builder
			for h := range 24 {
				fmt.Fprintln(&hourly, f.Period.To.Add(time.Duration(h-12)*time.Hour-50*time.Second).Format(time.RFC3339), "INFO backup: nothing to do")
			}
			late := fmt.Sprintf(`{"time":%q,"level":"info","service":"api","msg":"cache warmed"}`+"\n", f.Period.To.Add(3*time.Hour).Format(time.RFC3339))
			for _, more := range []map[string]string{{"backup.log": hourly.String()}, {"late.log": late}} {
				if got := must(altered(t, c, same, more).Assess()); verdict(got) != verdict(f) {
					t.Errorf("with %.60q: %s, want %s", more, verdict(got), verdict(f))
				}
			}
		})
	}
}

func TestSkewedClocksDoNotReverseCauseAndEffect(t *testing.T) {
	stamp := regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`)
	for _, name := range []string{"shop/pg-stopped", "shop/table-lock"} {
		c := altered(t, recordedCase(name), func(file string, text []byte) []byte {
			if !strings.HasPrefix(file, "postgresql") {
				return text
			}
			return stamp.ReplaceAllFunc(text, func(at []byte) []byte {
				return must(time.Parse(time.DateTime, string(at))).Add(2*time.Second).AppendFormat(nil, time.DateTime)
			})
		}, nil)
		if f := must(c.Assess()); !c.Marks(f)["first"] {
			t.Errorf("%s, with the store's clock ahead:\n%s", name, describe(f))
		}
	}
}

func TestAStoreIsBlamedWithoutItsLog(t *testing.T) {
	c := altered(t, recordedCase("shop/pg-stopped"), func(_ string, text []byte) []byte { return text }, nil)
	if err := os.Remove(filepath.Join(c.Logs(), "postgresql.log")); err != nil {
		t.Fatal(err)
	}
	if f := must(c.Assess()); f.Causes[0].Service != "postgresql" || f.Causes[0].Kind != "unreachable" {
		t.Error(describe(f))
	}
}

func TestLogsInADoubtfulZoneAreNotOrdered(t *testing.T) {
	c := recordedCase("shop/pg-stopped-localtime")
	if f := must(c.Assess()); len(f.Zones) > 0 {
		t.Errorf("with --tz, %v are in doubt", f.Zones)
	}
	c.Args = nil
	f := must(c.Assess())
	if len(f.Zones) != 1 || f.Zones[0].Offset != 3600 || !f.Zones[0].Fixable || len(f.Zones[0].Files) < 2 {
		t.Fatalf("in doubt: %+v", f.Zones)
	}
	for _, r := range f.Causes[0].Why {
		if r.Effect.Unordered != f.Causes[0].Lead.Unordered && r.Lag >= 0 {
			t.Errorf("a reason rests on the order of %v and %v", f.Causes[0].Evidence, r.Effect.Place)
		}
	}
	if marks := c.Marks(f); !marks["start"] || !marks["state"] {
		t.Errorf("%v\n%s", marks, describe(f))
	}
}

func TestSnapshotsOfEachLogGiveTheSameFindings(t *testing.T) {
	c, dir := recordedCase("shop/api-killed"), t.TempDir()
	var snapshots []string
	for i, log := range append(must(filepath.Glob(c.Logs()+"/*.zst")), c.Logs()+"/nginx") {
		var saved bytes.Buffer
		if err := must(c.Scan(aggregate.Options{Read: ingest.Options{Workers: 1 + i, ChunkSize: 4000}}, log)).Save(&saved); err != nil {
			t.Fatal(err)
		}
		snapshots = append(snapshots, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(snapshots[i], saved.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := describe(severity.Assess(must(c.Scan(aggregate.Options{}, snapshots...)), nil)), describe(must(c.Assess())); got != want {
		t.Errorf("merged:\n%s\nscanned at once:\n%s", got, want)
	}
}
