package tools

import (
	"cmp"
	"slices"
	"strings"
)

var (
	dockerStep = lazy(`^> (\[.*?\] .*):$`)
	dockerfile = lazy(`^(\S*(?:Dockerfile|Containerfile)\S*):(\d+)$`)
)

func dockerRules() []rule { return []rule{{[]string{"^> ["}, (*scan).docker}} }

// docker reads the account that BuildKit gives of a failed instruction: its last
// output, its place and the error. It is only a wrapper if a tool has spoken.
func (s *scan) docker(text string) int {
	if s.raw(-1) != "------" || !dockerStep.matches(text) {
		return 0
	}
	s.result.Failed = true
	if slices.ContainsFunc(s.result.Findings[s.steps.firstFinding:], func(f *Finding) bool { return f.Standing == Reported }) {
		return 1
	}
	output := s.until(1, func(raw string) bool { return raw == "------" })
	end := s.until(output, func(raw string) bool { return strings.Contains(raw, "failed to solve") }) + 1
	if end > output+maxCited {
		end = output
	}
	f := Finding{Tool: "docker", Message: s.line(output - 1)}
	if output == 1 {
		f.Message = s.line(end - 1)
	}
	for k := output; k < end; k++ {
		if m := dockerfile.find(s.line(k)); m != nil {
			f.File, f.Line = m[1], number(m[2])
		}
	}
	said := s.joined(max(output-lastOutput, 1), output) + " " + s.line(end-1)
	if f.Kind = cmp.Or(kindOfWords(said), Plugin); hasPhrase(said, signPhrases) {
		f.Kind = Infrastructure
	}
	from := max(min(end-maxCited, output-lastOutput), 0)
	s.report(f, from, end)
	return end
}

// lastOutput is how many of an instruction's last lines say why it failed.
const lastOutput = 4
