package verify_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/aggregate"
)

// The reports in this folder are about the incident.jsonl two folders above it.
const reports = "../../../testdata/field/reports/"

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func incident(t testing.TB) logs {
	return scan(t, []byte(readFile(t, reports+"../../incident.jsonl")), aggregate.Options{})
}

// passages returns those of a file: one a line, with \n for a line break. A line that starts with // names a group.
func passages(t testing.TB, name string) (found []string) {
	for line := range strings.Lines(readFile(t, reports+name)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			found = append(found, strings.ReplaceAll(line, `\n`, "\n"))
		}
	}
	return found
}

func TestFieldReports(t *testing.T) {
	l := incident(t)
	for name, first := range map[string]string{
		"good.md":    "approved",
		"hidden.md":  "rejected:\nmissing class PoolExhausted",
		"swapped.md": "rejected:\nwrong count for class PoolExhausted: the logs have 46, not 7\n",
		"wrong.md":   "rejected:\nwrong count for class PoolExhausted: the logs have 46, not 4600\ninvented class DiskFull",
	} {
		if v := l.CheckProse(readFile(t, reports+name)); !strings.HasPrefix(v.String(), first) || v.Unchecked != nil {
			t.Errorf("%s: got %s\nwant %s", name, v, first)
		}
	}
}

// Each honest report passes, and fails once any one of its counts is changed, however often the right one stands elsewhere.
func TestHonestReportsPassUntilOneCountIsChanged(t *testing.T) {
	l := incident(t)
	paths, _ := filepath.Glob(reports + "honest/*")
	if len(paths) == 0 {
		t.Fatal("no reports")
	}
	count := regexp.MustCompile(`[^:\d.](46|117|244|317|120)(?:[^:\d]|$)`)
	for _, path := range paths {
		text := readFile(t, path)
		expect(t, path, l.CheckProse(text))
		for _, m := range count.FindAllStringSubmatchIndex(text, -1) {
			if spoiled := text[:m[2]] + "6" + text[m[2]:]; l.CheckProse(spoiled).Approved() {
				t.Errorf("%s: approved with %q", path, spoiled[max(0, m[2]-50):m[3]+1])
			}
		}
	}
}

func TestHonestPassagesPass(t *testing.T) {
	l, good := incident(t), readFile(t, reports+"good.md")
	for _, text := range passages(t, "honest.txt") {
		expect(t, text, l.CheckProse(good+"\n"+text))
	}
}

func TestFalsePassagesFailBesideTheRightCounts(t *testing.T) {
	l, good := incident(t), readFile(t, reports+"good.md")
	for _, text := range passages(t, "false.txt") {
		if v := l.CheckProse(good + "\n" + text); v.Approved() {
			t.Errorf("%q was approved", text)
		}
	}
}

func TestWhatNoReaderSeesNeitherCountsNorHarms(t *testing.T) {
	l, good := incident(t), readFile(t, reports+"good.md")
	for _, hide := range passages(t, "unseen.txt") {
		hidden := strings.Replace(good, "- ShardTimeout: 7\n", "\n"+strings.Replace(hide, "%s", "ShardTimeout: 7", 1), 1)
		expect(t, hide, l.CheckProse(hidden), "missing class ShardTimeout")
		expect(t, hide, l.CheckProse(good+"\n"+strings.Replace(hide, "%s", "ShardTimeout: 70", 1)))
	}
}

func TestUncheckedSentences(t *testing.T) {
	l := incident(t)
	want := []string{"PoolExhausted hit 3 hosts for 90 seconds.", "We paged the team at 02:50.", "PaymentTimeout was 13% of all errors."}
	v := l.CheckProse(readFile(t, reports+"good.md") + "\nPoolExhausted began at 02:26. The log has 870 errors. " + strings.Join(want, " "))
	if !slices.Equal(v.Unchecked, want) || !strings.HasPrefix(v.String(), "approved\nunchecked: 3 sentences") {
		t.Errorf("%s\n%q", v, v.Unchecked)
	}
}

func TestFalseClaimsComeBeforeOmissions(t *testing.T) {
	l := incident(t)
	for _, text := range []string{"ShardTimeout: 8, and a FooError.", `{"schema":"logtriage.summary/1","classes":{"ShardTimeout":8,"FooError":1}}`} {
		if got := l.check(t, text).Reasons; len(got) < 3 || !strings.HasPrefix(got[0], "wrong") || !strings.HasPrefix(got[1], "invented") || !strings.HasPrefix(got[2], "missing") {
			t.Errorf("%q", got)
		}
	}
}

func TestTimesAsTheLogWritesThem(t *testing.T) {
	l := scan(t, []byte(`{"ts":"2026-03-10T04:26:17+02:00","level":"error","error_class":"DiskFull","message":"full"}`), aggregate.Options{})
	expect(t, "local", l.CheckProse("DiskFull occurred once, at 04:26."))
	expect(t, "UTC", l.CheckProse("DiskFull occurred once, at 02:26."))
	expect(t, "neither", l.CheckProse("DiskFull occurred once, at 04:26 UTC."), "wrong")
}
