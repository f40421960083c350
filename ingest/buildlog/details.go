package buildlog

import (
	"regexp"
	"strings"
	"sync"
)

func compileAll(exprs ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() []*regexp.Regexp {
		all := make([]*regexp.Regexp, len(exprs))
		for i, expr := range exprs {
			all[i] = regexp.MustCompile(expr)
		}
		return all
	})
}

// symbolForms are the ways in which compilers and interpreters name what is missing or misused.
var symbolForms = compileAll(
	// Go
	`has no field or method (\w+)`, `^undefined: (?:\w+\.)?(\w+)`, `(?:missing method|wrong type for method|unknown field) (\w+)`,
	`(?:arguments in call to|in argument to|variables? but) (?:\S*\.)?(\w+)`,
	// javac and kotlinc
	`^cannot find symbol: \w+ (\w+)`, `^(?:method|constructor) (\w+) in `, `no suitable \w+ found for (\w+)`, `abstract method (\w+)`,
	`^package ([\w.]+) does not exist`, `[Uu]nresolved reference:? '?(\w+)`,
	// TypeScript and the bundlers
	`(?:Property|exported member(?: named)?|Cannot find name|Cannot find module) '([^']+)'`, `for import "(\w+)"`, `"(\w+)" is not exported`,
	// rustc
	"(?:no (?:field|method named|variant named|function or associated item named)|cannot find \\w+|unresolved import|missing field|no field named) `(?:\\w+::)*(\\w+)",
	// gcc, clang, the linkers and mypy
	`(?:no member named|undeclared identifier|(?:declaration of|arguments to|undeclared) function|unknown type name|undefined reference to|for call to|has no attribute) [‘'"`+"`"+`](?:\w+::)*(\w+)`,
	`^[‘'](\w+)[’'] (?:undeclared|was not declared)`,
	// Python and JavaScript, which find out as they run
	`cannot import name '(\w+)'`, `^NameError: name '(\w+)'`, `^(?:Type|Reference)Error.*?(\w+)\)? is not (?:a function|a constructor|defined)`,
	`does not provide an export named '(\w+)'`,
)

func symbolOf(message string) string {
	for _, form := range symbolForms() {
		if m := form.FindStringSubmatch(message); m != nil {
			return m[1]
		}
	}
	return ""
}

// comparisonForms are the ways in which tests say what they wanted and what they
// got: first on lines of their own, then within the message.
var comparisonForms = compileAll(
	`(?mi)^\s*(?:expected|want)[\w ]{0,12}: +(?P<want>.+)\n\s*(?:received|actual|but was|got)[\w ]{0,12}: +(?P<got>.+)`,
	`(?mi)^\s*(?:actual|left|got): +(?P<got>.+?),?\n\s*(?:expected|right|want): +(?P<want>.+?),?$`,
	`(?i)expected: ?<(?P<want>.*)> but was: ?<(?P<got>.*)>`,
	`expected \[(?P<want>.*)\] but found \[(?P<got>.*)\]`,
	`(?m)AssertionError: expected (?P<got>.+?) to (?:be|(?:deeply |strictly )?equal) (?P<want>.+?)(?: //.*)?$`,
	`(?m)(?:\bgot:?| =) (?P<got>.+?)[,;]? (?:but )?(?:want(?:ed)?|expected):? (?P<want>.+?)(?:\. .*)?$`,
	`(?mi)\b(?:want(?:ed)?|expected):? (?P<want>.+?)[,;]? (?:but )?(?:got|was):? (?P<got>.+?)(?:\. .*)?$`,
	`(?m)\bassert (?P<got>.+?) == (?P<want>.+)$`,
	`(?m)(?:equal: |^\s*)(?P<got>[^\s:](?:[^:\n]|:\S)*) !== (?P<want>.+)$`,
	`^AssertionError: (?P<got>[^:]+) != (?P<want>[^:]+?)(?: : .*)?$`,
)

// comparisonOf finds the expected and the actual value of a failed assertion.
func comparisonOf(d *Diagnostic) (expected, actual string) {
	var said []string
	for _, line := range d.Excerpt {
		if text := strings.TrimSpace(line.Text); !strings.HasPrefix(text, ">") && !strings.Contains(text, " | ") { // quoted source
			said = append(said, line.Text)
		}
	}
	for _, text := range []string{d.Message, strings.Join(said, "\n")} {
		for _, form := range comparisonForms() {
			if m := form.FindStringSubmatch(text); m != nil {
				return m[form.SubexpIndex("want")], m[form.SubexpIndex("got")]
			}
		}
	}
	return diffSides(said)
}

// diffSides reads a diff under a legend such as "- Expected" or "+ actual - expected".
func diffSides(said []string) (expected, actual string) {
	legend := false
	for _, line := range said {
		sign, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		text = strings.TrimSpace(text)
		switch {
		case containsAny(line, "- Expected", "+ Received", "+ actual - expected", "(-want +got)"):
			legend = true
		case legend && sign == "-" && len(expected)+len(text) < maxText:
			expected += " " + text
		case legend && sign == "+" && len(actual)+len(text) < maxText:
			actual += " " + text
		}
	}
	return strings.TrimSpace(expected), strings.TrimSpace(actual)
}
