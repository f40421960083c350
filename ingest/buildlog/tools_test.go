package buildlog

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A sample is a log from testdata/buildtools, and the diagnostics that it must give.
type sample struct {
	name, log, want string
	opts            Options
}

func samples(t testing.TB) (all []sample) {
	files, err := filepath.Glob("../../testdata/buildtools/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no samples:", err)
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			heading := strings.Fields(f.Name)
			if f.Name == "want" {
				all[len(all)-1].want = string(f.Data)
				continue
			}
			status, err := strconv.Atoi(heading[1])
			if err != nil {
				t.Fatal(err)
			}
			opts := Options{ExitCode: &status, Command: heading[2:], Workspace: "/work/inv"}
			all = append(all, sample{name: heading[0], log: string(f.Data), opts: opts})
		}
	}
	return all
}

func read(t testing.TB, text string, opts Options) *Log {
	t.Helper()
	log, err := Read(t.Context(), strings.NewReader(text), opts)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// describe gives a line for each diagnostic, and one for its message.
func describe(log *Log) string {
	var b strings.Builder
	for _, d := range log.Diagnostics {
		first, last := d.Lines()
		fmt.Fprintf(&b, "%s %d-%d %s", d.Kind, first, last, d.Tool)
		if d.File != "" {
			fmt.Fprintf(&b, " at %s:%d", d.File, d.Line)
		}
		for _, field := range [][2]string{
			{"test", d.Test}, {"task", d.Task}, {"code", d.Code}, {"symbol", d.Symbol}, {"subjects", strings.Join(d.Subjects, " ")},
			{"expected", d.Expected}, {"actual", d.Actual}, {"report", d.Report},
		} {
			if field[1] != "" {
				fmt.Fprintf(&b, " %s=%q", field[0], field[1])
			}
		}
		fmt.Fprintf(&b, "\n  %s\n", d.Message)
	}
	return b.String()
}

// TestEachToolIsReadHoweverItsLogWasSaved holds each sample, as it is and as CI
// services, runners and editors change it, to the same diagnostics.
func TestEachToolIsReadHoweverItsLogWasSaved(t *testing.T) {
	eachLine := func(before, after string) func(string) string {
		return func(log string) string {
			var b strings.Builder
			for line := range strings.Lines(log) {
				b.WriteString(before + strings.TrimSuffix(line, "\n") + after)
			}
			return b.String()
		}
	}
	variants := map[string]func(string) string{
		"plain":          eachLine("", "\n"),
		"windows":        func(log string) string { return "\ufeff" + eachLine("", "\r\n")(log) },
		"unterminated":   func(log string) string { return strings.TrimSuffix(log, "\n") },
		"colour":         eachLine("\x1b[1;31m", "\x1b[0m\n"),
		"redrawn":        eachLine("Progress (1): 4 kB\r\x1b[K", "\n"),
		"actions":        eachLine("2026-03-10T02:35:10.1234567Z ", "\n"),
		"jenkins":        eachLine("[2026-03-10T02:35:10.123Z] ", "\n"),
		"gitlab":         eachLine("2026-03-10T02:35:10.123456Z 01O ", "\n"),
		"captured":       eachLine("2026-03-10T02:35:10.123456Z stderr F ", "\n"),
		"docker build":   eachLine("#12 3.456 ", "\n"),
		"docker-compose": eachLine("web-1  | ", "\n"),
		"teamcity":       eachLine("[02:35:10] :\t [Step 1/2] ", "\n"),
		"act":            eachLine("[CI/test]   | ", "\n"),
		"turborepo":      eachLine("web:test: ", "\n"),
	}
	for _, s := range samples(t) {
		for name, change := range variants {
			hasPrefixes := strings.Contains(s.log, "##[") || strings.HasPrefix(s.log, "#12") || strings.HasPrefix(s.log, "packages/")
			if hasPrefixes && name != "plain" && name != "windows" {
				continue
			}
			if got := describe(read(t, change(s.log), s.opts)); got != s.want {
				t.Errorf("%s, %s:\n%swant\n%s", s.name, name, got, s.want)
			}
		}
	}
}
