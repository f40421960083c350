package buildlog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/paths"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/tools"
	"github.com/logtriage/logtriage/ingest/redact"
)

// maxText is the length of a message or a quoted line: three lines of a terminal.
const maxText = 300

// buildSystems groups the tools, and the commands that run them.
var buildSystems = []struct {
	name  string
	tools []string
}{
	{"MAVEN", []string{"maven", "surefire", "mvn", "mvnw"}},
	{"GRADLE", []string{"gradle", "gradlew"}},
	{"GO", []string{"go", "go build", "go test", "go mod", "go lint", "gofmt", "govulncheck"}},
	{"NODE", []string{"node", "node --test", "npm", "npx", "pnpm", "yarn", "tsc", "jest", "vitest", "mocha", "eslint", "prettier", "esbuild", "vite", "webpack"}},
}

// A cleaner turns findings into diagnostics. No text leaves the package except
// through it.
type cleaner struct {
	paths      *paths.Resolver
	command    []string
	redactions int
}

func (c *cleaner) diagnostic(f *tools.Finding) *Diagnostic {
	d := &Diagnostic{
		Kind: Kind(f.Kind), Tool: f.Tool, BuildSystem: c.buildSystem(f), Certain: f.Standing == tools.Reported, Count: 1 + f.Repeats,
		Place: c.place(f.Frame, f), Module: c.text(f.Module), Package: c.text(f.Package), Task: c.text(f.Task),
		Suite: c.text(c.suite(f)), Test: c.text(f.Test), Report: c.text(f.Report), Target: c.text(f.Target),
		Code: c.text(f.Code), Message: c.text(f.Message), Excerpt: c.excerpt(f.Excerpt), Ending: f.Ending,
	}
	for _, frame := range f.Stack {
		d.Stack = append(d.Stack, c.place(frame, f))
	}
	// A subject may be a piece of a secret that only its whole line gives away.
	for _, subject := range f.Subjects {
		if c.survives(subject, f) && !slices.Contains(d.Subjects, subject) {
			d.Subjects = append(d.Subjects, c.text(subject))
		}
	}
	switch d.Kind {
	case CompileError, TypecheckError, TestRuntimeError:
		d.Symbol = symbolOf(d.Message)
	case TestAssertionFailure:
		d.Expected, d.Actual = comparisonOf(d)
	}
	return d
}

// suite makes a test's file relative, so that it is the same on another machine.
func (c *cleaner) suite(f *tools.Finding) string {
	if strings.ContainsAny(f.Suite, `/\`) {
		return c.paths.File(f.Suite)
	}
	return f.Suite
}

// survives reports whether a subject is still in its message after redaction.
func (c *cleaner) survives(subject string, f *tools.Finding) bool {
	clean, hits := redact.Text(f.Message)
	return hits == 0 || !strings.Contains(f.Message, subject) || strings.Contains(clean, subject)
}

func (c *cleaner) buildSystem(f *tools.Finding) string {
	program := ""
	if len(c.command) > 0 {
		program = path.Base(c.command[0])
	}
	for _, name := range []string{f.Tool, strings.ToLower(f.System), program} {
		for _, system := range buildSystems {
			if slices.Contains(system.tools, name) {
				return system.name
			}
		}
	}
	return "GENERIC"
}

func (c *cleaner) place(frame tools.Frame, f *tools.Finding) Place {
	file := frame.File
	switch ext := path.Ext(file); {
	case ext == ".go":
		file = c.paths.GoFile(file, f.Package)
	case slices.Contains([]string{".java", ".kt", ".groovy", ".scala"}, ext) && !strings.ContainsAny(file, `/\`) && f.Test != "":
		stem := strings.TrimSuffix(file, ext)
		isTest := strings.HasSuffix("."+f.Suite, "."+stem) || strings.Contains(stem, "Test")
		file = c.paths.ClassFile(paths.Class{File: file, Package: frame.Package, Module: f.Module, Dir: f.Dir, IsTest: isTest})
	default:
		file = c.paths.File(file)
	}
	return Place{File: c.text(file), Line: frame.Line, Column: frame.Column}
}

func (c *cleaner) text(raw string) string {
	if raw == "" {
		return ""
	}
	clean, _ := redact.Text(raw)
	return c.display(clean)
}

func (c *cleaner) display(redacted string) string {
	return redact.Clip(redact.Printable(c.paths.Text(redacted)), maxText)
}

// excerpt redacts lines together, as a secret may lie below its name.
func (c *cleaner) excerpt(cited []lines.Line) []Line {
	if len(cited) == 0 {
		return nil
	}
	texts := make([]string, len(cited))
	for i, line := range cited {
		texts[i] = line.Text
	}
	clean, hits := redact.Text(strings.Join(texts, "\n"))
	c.redactions += hits
	texts = strings.Split(clean, "\n")
	// A secret of several lines has become one mark; the lines after it keep their numbers.
	merged := len(cited) - len(texts)
	excerpt, shift := make([]Line, 0, len(texts)), 0
	for i, text := range texts[:min(len(texts), len(cited))] {
		excerpt = append(excerpt, Line{cited[i+shift].No, c.display(strings.ReplaceAll(text, "\t", "    "))})
		if merged > 0 && strings.Contains(text, redact.Mark) {
			shift = cmp.Or(shift, merged)
		}
	}
	return excerpt
}
