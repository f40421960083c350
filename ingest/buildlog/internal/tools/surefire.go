package tools

import (
	"cmp"
	"strings"
)

var (
	// Surefire 2 writes method(Class); Surefire 3 and JUnit 5 write Class.method.
	surefireMethodFirst = lazy(`^([^\s(]+(?:\[.*\])?)\(([\w$]+(?:\.[\w$]+)+|[A-Z][\w$]*Tests?)\)$`)
	surefireClassFirst  = lazy(`^((?:[a-z_][\w$]*\.)*[A-Z][\w$]*)(?:\.(.+))?$`)
	surefireSummary     = lazy(`^(?:Run \d+: )?([A-Z][\w$]*)[.>]([\w$.>-]+?)(?::(\d+)\S*)?(?: (?:» )?(.*)|$)`)
	surefireReport      = lazy(`^(?:Please refer to|See) (.+(?:surefire|failsafe)-reports) for the individual`)
)

func surefireRules() []rule {
	return []rule{
		{[]string{"<<< FAILURE!", "<<< ERROR!"}, (*scan).surefireFailure},
		{[]string{"^[ERROR] Failures:$", "^[ERROR] Errors:$"}, (*scan).surefireSummary},
		{[]string{"^[WARNING] Flakes:$"}, (*scan).surefireFlakes},
		{[]string{"-reports for the individual"}, (*scan).surefireReport},
	}
}

func (s *scan) surefireFailure(text string) int {
	_, text = cutLevel(text)
	if strings.HasPrefix(text, "Tests run:") {
		if _, class, ok := strings.Cut(text, "- in "); ok {
			s.jvm.class = class
		}
		return 1
	}
	name, _, _ := strings.Cut(text, "Time elapsed")
	name = strings.TrimRight(name, " -")
	f := Finding{Kind: Runtime, Tool: "surefire", Suite: s.jvm.class}
	if strings.HasSuffix(text, "FAILURE!") {
		f.Kind = Assertion
	}
	if m := surefireMethodFirst.find(name); m != nil {
		name, f.Suite = m[1], m[2]
	} else if m := surefireClassFirst.find(name); m != nil {
		name, f.Suite = m[2], m[1]
	}
	f.Test = strings.Trim(f.Suite+"."+name, ".")
	s.jvm.system = cmp.Or(s.jvm.system, "MAVEN")
	end := s.until(1, func(raw string) bool {
		return hasPrefix(raw, "[INFO]", "[ERROR]", "[WARNING]", "Results", "Running ") || strings.Contains(raw, "<<< ")
	})
	cited := s.jvmFailure(&f, 1, end)
	s.keepJVMTest(f, 0, cited)
	return end
}

// surefireSummary reads the list under "Results:", which is all there is when
// a log has lost its start or the traces went to files.
func (s *scan) surefireSummary(text string) int {
	end := s.until(1, func(raw string) bool { return hasPrefix(raw, "[INFO]", "[ERROR] Errors:", "[ERROR] Tests run:") })
	if s.jvm.traced = s.jvm.traced || len(s.jvm.tests) > 0 && !s.jvm.listed; s.jvm.traced {
		return end
	}
	s.jvm.listed = true
	for k := 1; k < end; k++ {
		level, entry := cutLevel(s.line(k))
		m := surefireSummary.find(entry)
		if m == nil || level == "" {
			continue
		}
		more := min(end, s.until(k+1, func(raw string) bool { return strings.HasPrefix(raw, "[") }))
		f := Finding{Kind: Assertion, Tool: "surefire", Suite: m[1], Test: m[1] + "." + m[2], Message: strings.TrimSpace(m[4] + " " + s.joined(k+1, more))}
		if f.Frame = (Frame{File: simpleName(m[1]) + ".java", Line: number(m[3])}); strings.Contains(text, "Errors") {
			f.Kind = Runtime
		}
		s.keepJVMTest(f, k, more)
	}
	return end
}

// surefireFlakes withdraws the failures of tests that Surefire reran with success.
func (s *scan) surefireFlakes(string) int {
	end := s.until(1, func(raw string) bool { return strings.Contains(raw, "Tests run:") })
	for k := 1; k < end; k++ {
		level, name := cutLevel(s.line(k))
		name, _, _ = strings.Cut(name, "(")
		for _, f := range s.jvm.tests {
			if level == "WARNING" && f.Test == name {
				f.Standing = Warning
			}
		}
	}
	return end
}

func (s *scan) surefireReport(text string) int {
	_, text = cutLevel(text)
	report := surefireReport.first(text)
	if report == "" {
		return 0
	}
	s.nameReport(report, "/target/")
	return 1
}
