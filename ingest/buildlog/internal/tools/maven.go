package tools

import (
	"cmp"
	"slices"
	"strings"
)

var (
	mavenGoal    = lazy(`^\[INFO\] --- (\S+?):[^:\s]+:(\S+) .*@ (\S+) ---`)
	mavenFailure = lazy(`^Failed to execute goal (?:\S+?:(\S+?):\S+:(\S+) (?:\(\S+\) )?)?on project ([^\s:]+): (.*)`)
	mavenRule    = lazy(`^Rule \d+: (?:\S+\.)?(\w+)\S* (failed|warned)`)
	mavenPOM     = lazy(`(?:@|\() ?(?:\S+, )?((?:[A-Za-z]:)?[/\\][^,()]*pom\.xml)|line (\d+), column (\d+)`)
	mavenProject = lazy(`for project \S+|on project \S+|POM for \S+:|https?://\S+`)
	mavenMissing = lazy(`in the reactor: (\S+)|lifecycle phase "([^"]+)"|Child module (\S+)|prefix '([^']+)'`)
)

// mavenCauses classifies Maven's own errors; the first row to match decides.
var mavenCauses = []struct {
	kind    Kind
	phrases []string
}{
	{Selection, []string{"Could not find the selected project", "Unknown lifecycle phase", "there is no POM in this directory", "Child module ", "No goals have been specified", "No tests matching pattern", "No tests were executed"}},
	{Timeout, []string{"There was a timeout"}},
	{Infrastructure, []string{"forked VM terminated", "No compiler is provided", "invalid target release", "error: release version"}},
	{Plugin, []string{"or one of its dependencies could not be resolved", "No plugin found for prefix", "Could not find goal", "Unresolveable build extension"}},
	{Dependency, []string{"Could not resolve dependencies", "Could not collect dependencies", "Non-resolvable ", "'dependencies.dependency.", "Could not find artifact", "Could not transfer artifact"}},
	{Compile, []string{"Non-parseable POM", "Malformed POM", "Compilation failure"}},
}

func mavenRules() []rule {
	return []rule{
		{[]string{"^[INFO] --- ", "^[INFO] Scanning for projects"}, (*scan).mavenProgress},
		{[]string{"] Rule "}, (*scan).mavenRule},
		{[]string{"^[ERROR] ", "^[FATAL] "}, (*scan).mavenError},
	}
}

func (s *scan) mavenProgress(text string) int {
	j := &s.jvm
	j.system = "MAVEN"
	if m := mavenGoal.find(text); m != nil {
		j.task, j.module = m[1]+":"+m[2], m[3]
		j.traced, j.listed, s.steps.phase = false, false, j.task
	} else {
		j.explained = false
	}
	return 1
}

// mavenRule reads a rule that Enforcer or JaCoCo found broken.
func (s *scan) mavenRule(text string) int {
	_, text = cutLevel(text)
	f := Finding{Kind: Policy, Tool: "maven", Code: "coverage", Message: text}
	if strings.HasPrefix(text, "Rule violated for ") {
		return s.report(f, 0, 1)
	}
	m := mavenRule.find(text)
	if m == nil {
		return 0
	}
	end := s.until(1, func(raw string) bool {
		_, rest := cutLevel(raw)
		return hasPrefix(raw, "[INFO]") || hasPrefix(rest, "Rule ", "-> [Help", "Failed to execute")
	})
	detail := s.mavenText(1, end)
	f.Code, f.Message, f.Subjects = m[1], m[1]+": "+detail, jvmCoordinates.all(detail)
	if f.File = "pom.xml"; m[2] == "warned" {
		f.Standing = Warning
	}
	return s.report(f, 0, end)
}

// mavenText joins the lines in [from, to) without their levels.
func (s *scan) mavenText(from, to int) string {
	var parts []string
	for k := from; k < min(to, from+maxCited); k++ {
		if _, text := cutLevel(s.line(k)); text != "" {
			parts = append(parts, text)
		}
	}
	text, _, _ := strings.Cut(strings.Join(parts, " "), " -> [Help")
	return text
}

func (s *scan) mavenError(text string) int {
	_, text = cutLevel(text)
	if hasPrefix(text, "-> [Help", "[Help ", "To see the full stack", "Re-run Maven", "For more information", "After correcting", "mvn <", "Tests run:", "COMPILATION ERROR") {
		return 1
	}
	if strings.HasPrefix(text, "Failed to execute goal") {
		return s.mavenGoalFailure(text)
	}
	kind := mavenCause(text)
	if kind == "" || kind == Compile && !strings.Contains(text, "POM") {
		return 0
	}
	end := s.until(1, func(raw string) bool { return !strings.HasPrefix(raw, "[ERROR] \t") })
	_, text = cutLevel(s.mavenText(0, end)) // the level may be there twice
	f := Finding{Kind: kind, Tool: "maven", Message: strings.TrimSuffix(text, " @")}
	s.describeMaven(&f)
	return s.report(f, 0, end)
}

func mavenCause(text string) Kind {
	for _, c := range mavenCauses {
		if contains(text, c.phrases...) {
			return c.kind
		}
	}
	return ""
}

// mavenGoalFailure reads the closing error. It is only a wrapper if a compiler,
// a test or a rule has spoken, or is about to.
func (s *scan) mavenGoalFailure(text string) int {
	s.jvm.system, s.result.Failed = "MAVEN", true
	end := 1
	if !strings.Contains(text, "-> [Help") {
		end = s.until(1, func(raw string) bool {
			return !hasPrefix(raw, "[ERROR]") || hasPrefix(raw, "[ERROR] -> [Help", "[ERROR] To see the full")
		})
	}
	f := Finding{Tool: "maven", Message: s.mavenText(0, end)}
	if m := mavenFailure.find(f.Message); m != nil {
		f.Task, f.Module, f.Message = strings.Trim(m[1]+":"+m[2], ":"), m[3], m[4]
	}
	cause := mavenCause(f.Message)
	f.Kind = cmp.Or(cause, jvmPluginKind(f.Task, Plugin))
	if f.Kind == Lint && !s.jvm.explained {
		s.promote(Lint)
	}
	detailFollows := contains(f.Message, ".java:", ".kt:", "Rule 0:", "Rule 1:") && end > 1
	ownWords := cause != "" && cause != Compile
	if !ownWords && (detailFollows || s.jvm.explained && s.explains(f)) {
		s.jvm.task, s.jvm.module = f.Task, f.Module
		return 1
	}
	if strings.Contains(text, "There are test failures") {
		f.Kind = Assertion
	}
	for k := range end {
		s.surefireReport(s.line(k))
	}
	s.describeMaven(&f)
	s.report(f, 0, end)
	return end
}

// explains reports whether some tool's error is from the module that f is about.
func (s *scan) explains(f Finding) bool {
	return slices.ContainsFunc(s.result.Findings, func(g *Finding) bool {
		return g.Standing == Reported && (g.Module == "" || g.Module == f.Module)
	})
}

// promote makes errors of a linter's warnings, once they turn out to be fatal.
func (s *scan) promote(kind Kind) {
	for _, f := range s.result.Findings[s.steps.firstFinding:] {
		if f.Kind == kind && f.Standing == Warning {
			f.Standing, s.jvm.explained = Reported, true
		}
	}
}

func (s *scan) describeMaven(f *Finding) {
	s.jvm.system = "MAVEN"
	switch f.Kind {
	case Selection:
		f.Subjects = mavenMissing.all(f.Message)
	case Format, Lint:
		f.File = jvmSourceFile.first(f.Message)
	case Dependency, Plugin, Policy:
		f.Subjects = jvmCoordinates.all(mavenProject().ReplaceAllString(f.Message, ""))
		if plugin, _, ok := strings.Cut(f.Task, ":"); ok && f.Kind == Plugin {
			f.Subjects = append(f.Subjects, plugin)
		}
		if f.Kind != Policy && fetchKind(f.Message) == Infrastructure {
			f.Kind = Infrastructure
		}
	}
	for _, m := range mavenPOM().FindAllStringSubmatch(f.Message, 2) {
		if m[1] != "" {
			f.File = m[1]
		} else {
			f.File, f.Line, f.Column = cmp.Or(f.File, "pom.xml"), number(m[2]), number(m[3])
		}
	}
}
