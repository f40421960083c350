package tools

import (
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/paths"
)

// maxRoots is more than the projects that one log is likely to build.
const maxRoots = 8

// nodeState is what the JavaScript tools name once for the lines that follow.
type nodeState struct {
	testFile string // from Jest's FAIL line
	lintFile string // from ESLint's heading
	linted   int    // the last line read under that heading
}

// scriptFrame reads a line of a V8 stack trace, or of Vitest's.
func scriptFrame(text string) (Frame, bool) {
	if open := strings.Index(text, " ("); open >= 0 && strings.HasSuffix(strings.TrimSuffix(text, " {"), ")") {
		text = text[open+2:]
	} else {
		text = strings.TrimSuffix(text, " {")
		text = text[strings.LastIndexByte(text, ' ')+1:]
	}
	where, _, ok := cutLocation(text)
	return where, ok && !isForeign(where.File)
}

func isScriptFrame(raw string) bool { return strings.HasPrefix(trim(raw), "at ") }

// scriptStack collects the project's frames from the lines in [from, to) that
// start with marker. It also returns the offset after the first, or to.
func (s *scan) scriptStack(from, to int, marker string) (stack []Frame, last int) {
	last = to
	for k := from; k < to && len(stack) < maxStack; k++ {
		if text, ok := strings.CutPrefix(s.line(k), marker); ok {
			if where, ok := scriptFrame(text); ok {
				if stack = append(stack, where); len(stack) == 1 {
					last = k + 1
				}
			}
		}
	}
	return stack, last
}

var missingModule = lazy(`(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)|[Cc]ould not resolve|Can't resolve|failed to resolve import) ['"]?([^'"\s]+)`)

// classifyScriptFailure sets a test failure's kind from its message, and points
// an assertion at the test's own file.
func classifyScriptFailure(f *Finding) {
	switch message := f.Message; {
	case hasPrefix(strings.TrimPrefix(message, "Error: "), "expect(", "expect.", "assert", "Snapshot ") || contains(message, "AssertionError", "ERR_ASSERTION"):
		f.Kind = Assertion
	case contains(message, "Exceeded timeout of", "Error: Timeout of", "imed out in ", "est timed out after", "Async callback was not invoked"):
		f.Kind = Timeout
	case f.Test == "" && contains(message, "SyntaxError", "unexpected token", "Transform failed", "Failed to parse"):
		f.Kind = Compile
	case f.Kind == "":
		f.Kind = Runtime
		classifyImport(f)
	}
	for _, where := range f.Stack {
		if f.Kind == Assertion && f.Suite != "" && strings.HasSuffix(where.File, f.Suite) {
			f.Frame = where
			return
		}
	}
	if len(f.Stack) == 0 && f.File == "" {
		f.File = f.Suite
	}
}

// classifyImport tells a missing package from a missing file of the project's.
func classifyImport(f *Finding) {
	switch name := missingModule.first(f.Message); {
	case name == "":
	case hasPrefix(name, ".", "/", "@/", "~", "src/") || paths.IsAbsolute(name):
		f.Kind = Compile
	default:
		f.Kind, f.Subjects = Dependency, []string{name}
	}
}

func (s *scan) noteRoot(dir string) {
	if paths.IsAbsolute(dir) && len(s.result.Roots) < maxRoots {
		s.result.Roots = append(s.result.Roots, ownText(dir))
	}
}
