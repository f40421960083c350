package tools

import (
	"cmp"
	"strings"
)

var (
	tapFailure  = lazy(`^not ok \d+ - (.+)`)
	specFailure = lazy(`^✖ (.+) \([\d.]+m?s\)$`)
)

func nodeTestRules() []rule {
	return []rule{
		{[]string{"^not ok "}, (*scan).nodeTAP},
		{[]string{"^✖ "}, (*scan).nodeSpec},
	}
}

// nodeTAP reads what node --test prints into a pipe: TAP, with a YAML block.
func (s *scan) nodeTAP(text string) int {
	name := tapFailure.first(text)
	if name == "" || s.line(1) != "---" {
		return 0
	}
	end := s.indented()
	keys := s.yamlKeys(2, end)
	value := func(key string) string { return s.yamlValue(keys, key, end) }
	if contains(name, " # TODO", " # SKIP") || contains(value("failureType"), "subtestsFailed", "cancelledByParent") {
		return end
	}
	f := Finding{Tool: "node --test", Test: name, Message: cmp.Or(value("error"), "the test failed")}
	declared, _, _ := cutLocation(value("location"))
	if f.Suite = declared.File; value("code") == "ERR_ASSERTION" {
		f.Kind = Assertion
	}
	from, cited := 0, end
	if at, ok := keys["stack"]; ok {
		f.Stack, cited = s.scriptStack(at+1, end, "")
	} else if _, exited := keys["exitCode"]; exited {
		from = s.nodeCrash(&f)
	}
	if len(f.Stack) == 0 {
		f.Frame = declared
	}
	classifyScriptFailure(&f)
	s.report(f, from, cited)
	return end
}

var thrownError = lazy(`^# (\w*Error\b.*: .*)`)

// nodeCrash finds why a test file ended before its tests ran, in the comments
// above its result. It returns the offset of the error, or 0.
func (s *scan) nodeCrash(f *Finding) int {
	for k := -1; strings.HasPrefix(s.raw(k), "#"); k-- {
		if message := thrownError.first(s.raw(k)); message != "" {
			f.Test, f.Message = "", message
			f.Stack, _ = s.scriptStack(k, 0, "#     at ")
			return k
		}
	}
	return 0
}

// yamlKeys finds the offsets of a block's top-level keys.
func (s *scan) yamlKeys(from, to int) map[string]int {
	keys := map[string]int{}
	for k := from; k < to; k++ {
		if key, _, ok := strings.Cut(s.line(k), ":"); ok && indent(s.raw(k)) == indent(s.raw(from)) {
			keys[key] = k
		}
	}
	return keys
}

func (s *scan) yamlValue(keys map[string]int, key string, end int) string {
	at, ok := keys[key]
	if !ok {
		return ""
	}
	if value := trim(s.line(at)[len(key)+1:]); !strings.HasPrefix(value, "|") {
		return strings.Trim(value, `'"`)
	}
	depth := indent(s.raw(at))
	return s.joined(at+1, min(end, s.until(at+1, func(raw string) bool { return raw != "" && indent(raw) <= depth })))
}

// nodeSpec reads the spec reporter, which may print a failure twice.
func (s *scan) nodeSpec(text string) int {
	name := specFailure.first(text)
	if name == "" {
		return 0
	}
	end := s.indented()
	first := s.nextText(1, end)
	if first == end || hasPrefix(s.line(first), "✖ ", "✔ ", "▶ ") || contains(s.line(first), "subtest failed", "subtests failed") {
		return 1
	}
	frames := min(end, s.until(first, isScriptFrame))
	f := Finding{Tool: "node --test", Test: name, Message: s.joined(first, frames)}
	f.Stack, _ = s.scriptStack(frames, end, "at ")
	if where, _, ok := cutLocation(strings.TrimPrefix(s.line(-1), "test at ")); ok {
		if f.Suite = where.File; len(f.Stack) == 0 {
			f.Frame = where
		}
	} else if len(f.Stack) > 0 {
		f.Suite = f.Stack[len(f.Stack)-1].File
	}
	classifyScriptFailure(&f)
	s.report(f, 0, end)
	return end
}
