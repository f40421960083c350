package tools

import "strings"

// gates are the lines with which coverage, audit and licence checks fail.
var gates = []struct {
	cue, tool, code string
	line            pattern
}{
	{"coverage threshold for", "jest", "coverage", lazy(`^Jest: .*threshold for .* not met`)},
	{"^jest: coverage for", "jest", "coverage", lazy(`does not meet .*threshold`)},
	{"^jest: uncovered count", "jest", "coverage", lazy(`exceeds`)},
	{"^error: coverage for", "vitest", "coverage", lazy(`does not meet .*threshold`)},
	{"required test coverage of", "pytest", "coverage", lazy(`^FAIL Required`)},
	{"coverage failure: total of", "pytest", "coverage", lazy(`is less than`)},
	{"coverage does not meet threshold", "node", "coverage", lazy(`Error: `)},
	{"^# npm audit report", "npm", "audit", lazy(`^#`)},
	{"=== npm audit security report", "npm", "audit", lazy(`===`)},
	{"^vulnerability #", "govulncheck", "audit", lazy(`^Vulnerability #\d+: GO-`)},
	{" found!$", "cargo", "audit", lazy(`^error: \d+ vulnerabilit(?:y|ies) found`)},
	{" known vulnerabilit", "pip-audit", "audit", lazy(`^Found [1-9]\d* known`)},
	{"is licensed under", "npm", "licence", lazy(`which is not permitted`)},
	{"found license defined by the --failon", "npm", "licence", lazy(`^Found`)},
}

var auditedPackage = lazy(`^(@?[\w./-]+)  \S|^Module: (\S+)|^Package "(@?[^@"]+)`)

func policyRules() []rule {
	cues := make([]string, len(gates))
	for i, g := range gates {
		cues[i] = g.cue
	}
	return []rule{{cues, (*scan).gate}}
}

func (s *scan) gate(text string) int {
	lower := strings.ToLower(text)
	for _, g := range gates {
		if !strings.Contains(lower, strings.Trim(g.cue, "^$")) || !g.line.matches(text) {
			continue
		}
		f, end := Finding{Kind: Policy, Tool: g.tool, Code: g.code, Message: text}, 1
		if g.code == "audit" {
			end = s.paragraph(s.nextText(1, 3))
			f.Message = s.joined(0, min(end, 5))
		}
		for k := range end {
			f.Subjects = append(f.Subjects, auditedPackage.all(s.line(k))...)
		}
		return s.report(f, 0, end)
	}
	return 0
}
