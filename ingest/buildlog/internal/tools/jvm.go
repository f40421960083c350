package tools

import (
	"cmp"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

// jvmState is where Maven or Gradle has got to.
type jvmState struct {
	system, module, task string
	explained            bool       // the current goal or task has reported an error of its own
	tests                []*Finding // failures whose report has not been named yet
	class                string     // the test class whose failures follow
	traced, listed       bool       // failed tests were read from their traces, or from the closing list
}

// jvmLibraries are the packages whose frames are never the project's own.
var jvmLibraries = []string{
	"java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "groovy.", "org.codehaus.",
	"junit.", "org.junit.", "org.opentest4j.", "org.testng.", "org.hamcrest.", "org.assertj.", "org.mockito.", "io.mockk.",
	"io.kotest.", "org.spockframework.", "com.google.common.", "org.apache.maven.", "org.apache.commons.", "org.gradle.",
	"worker.org.gradle.", "org.springframework.", "org.hibernate.", "com.fasterxml.", "net.bytebuddy.",
}

var (
	jvmFrame = lazy(`^at (?:\S*/)?([\w.$]+)\.[^.(]+\(([\w$-]+\.\w+):(\d+)\)`)
	// Gradle's short form of a stack trace.
	jvmPlace = lazy(`^(?:Caused by: )?[\w.$]+ at ([\w$-]+\.\w+):(\d+)$`)
)

// jvmFailure describes a failed test from its exception, in the lines [from, to).
// It returns the end of the lines worth citing.
func (s *scan) jvmFailure(f *Finding, from, to int) int {
	from = s.nextText(from, to)
	frames := min(to, s.until(from, func(raw string) bool { return hasPrefix(trim(raw), "at ", "Caused by: ") }))
	f.Message = s.joined(from, frames)
	thrown, _, _ := strings.Cut(f.Message, " ")
	switch {
	case contains(thrown, "TimeoutException", "TestTimedOutException") && contains(f.Message, "timed out after"):
		f.Kind = Timeout
	case f.Kind != "":
	case contains(thrown, "Assert", "ComparisonFailure", "MultipleFailures", "opentest4j", "ConditionNotSatisfied", "mockito.exceptions.verification"):
		f.Kind = Assertion
	default:
		f.Kind = Runtime
	}
	for k := to - 1; k >= frames; k-- { // the last cause is the root
		if cause, ok := strings.CutPrefix(s.line(k), "Caused by: "); ok && !strings.Contains(f.Message, cause) {
			f.Message = lines.Clip(f.Message, maxText/4) + "; caused by " + cause
			break
		}
	}
	cited := frames
	for k := from; k < to && len(f.Stack) < maxStack; k++ {
		where, class := jvmFrameAt(s.line(k), f.Suite)
		if where.File == "" {
			continue
		}
		if len(f.Stack) == 0 {
			cited = k + 1
		}
		f.Stack = append(f.Stack, where)
		// An assertion points at the test, even when a helper threw it.
		if f.Kind == Assertion && f.File == "" && simpleName(class) == simpleName(f.Suite) {
			f.Frame = where
		}
	}
	return max(cited, from+1)
}

// jvmFrameAt reads a frame if it is in the project that has the given test class.
func jvmFrameAt(text, suite string) (where Frame, class string) {
	if !strings.HasPrefix(text, "at ") {
		if m := jvmPlace.find(text); m != nil {
			where = Frame{File: m[1], Line: number(m[2])}
			if class, _, _ = strings.Cut(m[1], "."); class == simpleName(suite) {
				where.Package = packageOf(suite)
			}
		}
		return where, class
	}
	m := jvmFrame.find(text)
	if m == nil {
		return Frame{}, ""
	}
	if pkg := packageOf(suite); hasPrefix(m[1], jvmLibraries...) && (pkg == "" || !strings.HasPrefix(m[1], pkg+".")) {
		return Frame{}, ""
	}
	return Frame{File: m[2], Line: number(m[3]), Package: packageOf(m[1])}, m[1]
}

func packageOf(class string) string { return class[:max(strings.LastIndexByte(class, '.'), 0)] }

// simpleName is the outermost class's name without its package.
func simpleName(class string) string {
	name, _, _ := strings.Cut(class[strings.LastIndexByte(class, '.')+1:], "$")
	return name
}

func (s *scan) keepJVMTest(f Finding, from, to int) {
	if kept := s.keep(f, s.span(from, to)); kept != nil {
		s.jvm.tests = append(s.jvm.tests, kept)
	}
}

// nameReport tells the failed tests where their report is, and so their module.
func (s *scan) nameReport(report, outputDir string) {
	report = ownText(strings.ReplaceAll(strings.TrimPrefix(report, "file://"), `\`, "/"))
	dir := report[:max(strings.LastIndex(report, outputDir), 0)]
	for _, f := range s.jvm.tests {
		f.Report, f.Dir = report, cmp.Or(dir, f.Dir)
	}
	s.jvm.tests = nil
}

// jvmPlugins says what it means when a goal or a task with one of these names fails.
var jvmPlugins = []struct {
	kind  Kind
	names []string
}{
	{Policy, []string{"enforcer", "license", "licence", "apache-rat", "jacoco", "kover", "dependency-check", "dependencycheck", "ossindex", "forbiddenapis", "japicmp", "revapi"}},
	{Format, []string{"spotless", "formatter", "fmt-maven", "javaformat", "checkformat", "ktfmt", "impsort"}},
	{Lint, []string{"checkstyle", "pmd", "spotbugs", "findbugs", "ktlint", "detekt", ":lint"}},
}

func jvmPluginKind(name string, otherwise Kind) Kind {
	for _, p := range jvmPlugins {
		if contains(strings.ToLower(name), p.names...) {
			return p.kind
		}
	}
	return otherwise
}

var (
	jvmCoordinates = lazy(`\b([a-zA-Z][\w.-]*:[a-zA-Z][\w.-]*(?::[\w.+-]*\w)*)`)
	jvmSourceFile  = lazy(`(?:^|\s)([\w./\\-]+\.(?:java|kts?|scala|groovy))(?:\s|$)`)
)
