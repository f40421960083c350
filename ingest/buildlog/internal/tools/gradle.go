package tools

import (
	"cmp"
	"slices"
	"strings"
)

var (
	gradleWhere    = lazy(`^(?:Build file|Settings file|Script|Initialization script) '(.+)' line: (\d+)`)
	gradleTask     = lazy(`(?:for|of) task '(:[^']*)'`)
	gradleReport   = lazy(`See the (?:report|results) at: (\S+)`)
	gradleSubjects = lazy(`id: '([^']+)'|with id '([^']+)'|(?:Could not (?:find|resolve)|for) ([\w.-]+:[\w.-]+(?::[\w.+-]*\w)?)|(?:[Tt]ask|[Pp]roject(?: with path)?) '([^']+)' (?:not|could not)`)
)

// gradleCauses classifies "What went wrong"; the first row to match decides.
var gradleCauses = []struct {
	kind    Kind
	phrases []string
}{
	{Selection, []string{"not found in root project", "not found in project", "Cannot locate tasks", "is ambiguous in", "Project with path", "No tests found for given includes", "does not contain a Gradle build"}},
	{Plugin, []string{"Plugin [id:", "Plugin with id", "Failed to apply plugin", "applying plugin request", "Error resolving plugin"}},
	{Dependency, []string{"Could not resolve all", "Could not resolve ", "Dependency verification failed"}},
	{Timeout, []string{"Timeout has been exceeded", "Timeout waiting to lock"}},
	{Infrastructure, []string{"daemon disappeared", "Java heap space", "Metaspace", "No space left", "Cannot find a Java installation", "No matching toolchains", "SDK location not found", "exit value 137"}},
	{Compile, []string{"Could not compile build file", "Script compilation error", "Compilation failed", "Compilation error"}},
}

func gradleRules() []rule {
	return []rule{
		{[]string{"^> Task :"}, (*scan).gradleProgress},
		{[]string{" FAILED$"}, (*scan).gradleTestFailure},
		{[]string{"^* What went wrong:"}, (*scan).gradleFailure},
		{[]string{"^[ant:jacocoReport] Rule violated"}, (*scan).gradleCoverage},
	}
}

func (s *scan) gradleProgress(text string) int {
	task, _, _ := strings.Cut(text[len("> Task "):], " ")
	s.jvm.system, s.jvm.task, s.jvm.module, s.steps.phase = "GRADLE", task, gradleProject(task), task
	return 1
}

// gradleProject is the path of a task's project, as a directory.
func gradleProject(task string) string {
	return strings.ReplaceAll(strings.Trim(task[:max(strings.LastIndexByte(task, ':'), 0)], ":"), ":", "/")
}

func (s *scan) gradleCoverage(text string) int {
	_, message, _ := strings.Cut(text, "] ")
	return s.report(Finding{Kind: Policy, Tool: "gradle", Code: "coverage", Message: message}, 0, 1)
}

func (s *scan) gradleTestFailure(text string) int {
	names := strings.Split(strings.TrimSuffix(text, " FAILED"), " > ")
	for len(names) > 2 && hasPrefix(names[0], "Gradle ") { // the executor's or TestNG's own levels
		names = names[1:]
	}
	if len(names) < 2 || indent(s.raw(0)) > 0 {
		return 0
	}
	end := s.indented()
	f := Finding{Tool: "gradle", Suite: names[0], Test: strings.Join(names, " > ")}
	cited := s.jvmFailure(&f, 1, end)
	s.jvm.system = "GRADLE"
	s.keepJVMTest(f, 0, min(cited, end))
	return end
}

// gradleFailure reads the closing explanation. It is only a wrapper if the task's
// compiler or tests have spoken, or are quoted in it.
func (s *scan) gradleFailure(string) int {
	s.jvm.system, s.result.Failed = "GRADLE", true
	end := s.until(1, func(raw string) bool { return hasPrefix(raw, "* Try:", "* Exception is:", "BUILD FAILED", "=====") })
	f := Finding{Tool: "gradle", Message: s.joined(1, end)}
	f.Task = gradleTask.first(f.Message)
	s.jvm.task, s.jvm.module = f.Task, gradleProject(f.Task)
	if report := gradleReport.first(f.Message); report != "" {
		s.nameReport(report, "/build/")
	}
	cause := gradleCause(f.Message)
	f.Kind = cmp.Or(cause, jvmPluginKind(f.Task, Plugin))
	if f.Kind == Lint {
		s.promote(Lint)
	}
	if cause == "" || cause == Compile {
		if contains(f.Message, ".java:", ".kt:") && cause == Compile {
			return 2
		}
		if s.gradleExplained(f.Task) {
			return end
		}
	}
	if m := gradleWhere.find(s.line(-2)); m != nil {
		f.File, f.Line = m[1], number(m[2])
	}
	f.Subjects = gradleSubjects.all(f.Message)
	switch {
	case (f.Kind == Dependency || f.Kind == Plugin) && fetchKind(s.joined(1, end)+s.joined(end-4, end)) == Infrastructure:
		f.Kind = Infrastructure
	case f.Kind == Format:
		f.File = jvmSourceFile.first(f.Message)
	case strings.Contains(f.Message, "There were failing tests"):
		f.Kind = Assertion
	}
	return s.report(f, 1, end)
}

// gradleExplained gives the failed task to errors printed before any task was
// named, and reports whether it has any.
func (s *scan) gradleExplained(task string) bool {
	found := s.result.Findings[s.steps.firstFinding:]
	for _, f := range found {
		if f.Task == "" && f.Standing == Reported && f.Tool != "gradle" || f.Task == "" && f.Test != "" {
			f.System, f.Task, f.Module = "GRADLE", ownText(task), ownText(gradleProject(task))
		}
	}
	return task != "" && slices.ContainsFunc(found, func(f *Finding) bool { return f.Standing == Reported && f.Task == task })
}

func gradleCause(text string) Kind {
	for _, c := range gradleCauses {
		if contains(text, c.phrases...) {
			return c.kind
		}
	}
	return ""
}
