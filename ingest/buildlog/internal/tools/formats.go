package tools

import (
	"cmp"
	"slices"
	"strings"
)

// A format is a tool's report that one line announces, and that needs no parser of its own.
type format struct {
	tool string
	kind Kind // Assertion stands for any failed test: the report's words decide
	cue  string
	// line may have the groups file, line, column, test, code and message. A place
	// that it lacks is looked for in the report.
	line pattern
	// below, if set, must match one of the next lines. It may have the same groups.
	below pattern
	// length is the most lines that the report has, if it has more than one.
	length int
}

// place is a file with a line, and perhaps a column.
const place = `(?P<file>[^\s:]+\.\w+):(?P<line>\d+)(?::(?P<column>\d+))?`

// belowLines is how far under its first line a report names its place or its tool.
const belowLines = 4

var numberedTest = lazy(`^\d+\) (.+)`)

var formats = []format{
	// Test runners.
	{"ginkgo", Assertion, "^• [", lazy(`^• \[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED)\]`), lazy(`^(?P<test>.*\[[A-Z]\w+\].*)`), 16},
	{"playwright", Assertion, " › ", lazy(`^\d+\) (?:\[.+?\] › )?` + place + ` › (?P<test>.+?)[ ─]*$`), nil, 14},
	{"rspec", Assertion, "^Failure/Error:", lazy(`^Failure/Error: ?(?P<message>.*)`), nil, 10},
	{"minitest", Assertion, "Failure:$", lazy(`^(?:\d+\) )?Failure:$`), lazy(`^(?P<test>\S+#.+?) \[` + place + `\]:$`), 6},
	{"googletest", Assertion, ": Failure$", lazy(`^` + place + `: Failure$`), nil, 8},
	{"catch2", Assertion, ": FAILED:$", lazy(`^` + place + `: FAILED:$`), nil, 6},
	{"phpunit", Assertion, "::test", lazy(`^\d+\) (?P<test>[\w\\]+::test\w+)`), nil, 12},
	{"dotnet test", Assertion, "^Failed ", lazy(`^Failed (?P<test>.+) \[[^\]]+s\]$`), lazy(`^Error Message:`), 10},
	{"exunit", Assertion, ") test ", lazy(`^\d+\) test (?P<test>.+) \([\w.]+\)$`), lazy(`^` + place + `$`), 10},
	{"deno test", Assertion, " => ./", lazy(`^(?P<test>.+) => ` + place + `$`), lazy(`^error: (?P<message>.*)`), 12},
	{"bun test", Assertion, "^error: expect(", lazy(`^error: (?P<message>expect\(.*)`), nil, 8},
	{"python", Runtime, "Fatal Python error: ", lazy(`(?P<message>Fatal Python error: .*)`), nil, 10},
	{"sanitizer", Runtime, "Sanitizer: ", lazy(`^(?:==\d+==ERROR|WARNING): (?P<message>\w+Sanitizer: .*)`), lazy(`^#0 `), 10},

	// Linters and type checkers.
	{"pyright", Typecheck, " - error: ", lazy(`^` + place + ` - error: (?P<message>.*?)(?: \((?P<code>report\w+)\))?$`), nil, 0},
	{"flow", Typecheck, "^Error -", lazy(`^Error -+ ` + place + `$`), nil, 8},
	{"biome", Lint, " ━━━", lazy(`^` + place + ` (?P<code>(?:lint|assist|parse)\S*) .*━`), lazy(`^[×✖] (?P<message>.*)`), 8},
	{"biome", Format, " ━━━", lazy(`^(?P<file>\S+) (?:format|organizeImports) .*━`), lazy(`^[×✖] (?P<message>.*)`), 8},
	{"oxlint", Lint, "): ", lazy(`^[×x] (?P<code>[\w-]+\([\w/-]+\)): (?P<message>.*)`), lazy(`^(?:╭─|,-)\[` + place + `\]`), 6},
	{"rubocop", Lint, ".rb:", lazy(`^` + place + `: [CWEF]: (?:\[Correctable\] )?(?P<code>\w+/\w+): (?P<message>.*)`), nil, 3},
	{"markdownlint", Lint, " MD0", lazy(`^` + place + `:? (?:error )?(?P<code>MD\d+)\S* (?P<message>.*)`), nil, 0},
	{"codespell", Lint, " ==> ", lazy(`^` + place + `: (?P<message>\S+ ==> .*)`), nil, 0},
	{"shellcheck", Lint, "^In ", lazy(`^In (?P<file>\S+) line (?P<line>\d+):$`), lazy(`\^-*\^? (?P<code>SC\d+)[^:]*: (?P<message>.*)`), 4},
	{"actionlint", Lint, ".github/workflows/", lazy(`^` + place + `: (?P<message>.*) \[(?P<code>[a-z-]+)\]$`), nil, 4},
	{"pre-commit", Lint, "...Failed$", lazy(`^(?P<message>.*?)\.+Failed$`), lazy(`^- hook id: (?P<code>\S+)`), 12},
	{"isort", Format, " Imports are incorrectly sorted", lazy(`^ERROR: (?P<file>\S+) (?P<message>Imports are .*)`), nil, 0},
}

func formatRules() []rule {
	rules := make([]rule, len(formats))
	for i := range formats {
		rules[i] = rule{[]string{formats[i].cue}, formats[i].read}
	}
	return rules
}

// IsFormat reports whether a tool is known only by a row of the table of formats.
func IsFormat(tool string) bool {
	return slices.ContainsFunc(formats, func(f format) bool { return f.tool == tool })
}

func (t *format) read(s *scan, text string) int {
	f := Finding{Kind: t.kind, Tool: t.tool}
	if !t.line.fill(&f, text) {
		return 0
	}
	for k := 1; t.below != nil && !t.below.fill(&f, s.line(k)); k++ {
		if k == belowLines {
			return 0
		}
	}
	end := 1
	for end < t.length && s.has(end) && !isStepEnd(s.raw(end)) && !t.line.matches(s.line(end)) && !hasPrefix(s.line(end), "-----", "=====") {
		end++
	}
	if f.File == "" {
		f.Stack = places(s.span(0, end))
	}
	f.Message = cmp.Or(f.Message, s.joined(1, end), text)
	if f.Kind == Assertion && !hasPhrase(s.joined(0, end), assertionPhrases) {
		f.Kind = Runtime
	}
	from := 0
	if name := numberedTest.first(s.line(-1)); name != "" && f.Test == "" {
		from, f.Test = -1, name
	}
	kept := s.keep(f, s.span(from, end))
	if t.tool == "pre-commit" {
		s.steps.wrapper = kept
	}
	return 1 // the rest may be another tool's
}

// fill gives f the named groups of the pattern, if it matches text.
func (p pattern) fill(f *Finding, text string) bool {
	m := p.find(text)
	for i := range m {
		switch p().SubexpNames()[i] {
		case "file":
			f.File = m[i]
		case "line":
			f.Line = number(m[i])
		case "column":
			f.Column = number(m[i])
		case "test":
			f.Test = strings.TrimSpace(m[i])
		case "code":
			f.Code = m[i]
		case "message":
			f.Message = m[i]
		}
	}
	return m != nil
}
