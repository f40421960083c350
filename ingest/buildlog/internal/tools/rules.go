package tools

import (
	"slices"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/cue"
)

// A rule reads one kind of message.
type rule struct {
	// cues are phrases, in the syntax of package cue, one of which is in every
	// line that the rule reads. Other lines cost it nothing.
	cues []string
	// read gets the current line without its indentation. It returns how many
	// lines it has read, or 0 to leave the line to the rules after it.
	read func(s *scan, text string) int
}

type table struct {
	rules []rule
	cues  *cue.Matcher
}

// ruleTable lists the rules in the order in which they are tried: a tool's own
// format first, then formats that many tools share, then mere words.
var ruleTable = sync.OnceValue(func() table {
	rules := slices.Concat(
		stepRules(),
		goTestRules(), goCrashRules(), goBuildRules(),
		surefireRules(), mavenRules(), gradleRules(), javacRules(),
		tscRules(), jestRules(), vitestRules(), nodeTestRules(), mochaRules(), eslintRules(), prettierRules(),
		bundlerRules(), npmRules(),
		pytestRules(), pythonRules(), cargoTestRules(), cargoRules(), gccRules(),
		formatRules(), dockerRules(), policyRules(), signRules(), outcomeRules(), passageRules(),
	)
	cues := make([][]string, len(rules))
	for i, r := range rules {
		cues[i] = r.cues
	}
	return table{rules, cue.New(cues)}
})
