package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/severity"
)

const (
	// stdin is what evidence calls standard input.
	stdin = "-"
	// A longer list of inputs came from a glob, which is easier retyped than copied.
	maxInputBytes = 1000
)

// Next returns the show command that leads to the records behind the first
// cause, or else the most severe signature. It returns "" if there are no records.
func (s Story) Next() string {
	if len(s.Signatures) == 0 {
		return ""
	}
	if len(s.Causes) == 0 {
		return s.Show(s.Signatures[0])
	}
	return s.ShowCause(s.Causes[0])
}

// ShowCause returns the show command for the records behind a cause.
func (s Story) ShowCause(c severity.Cause) string {
	if len(s.Inputs) == 0 { // a snapshot was read, and no one file of it has the whole chain
		if c.Signature != nil {
			return s.Show(c.Signature)
		}
		return "logtriage show --context 5 " + quote.Shell(fmt.Sprint(c.Evidence.File, ":", c.Evidence.Line))
	}
	return s.command("--timeline "+flag("cause", digest.ShortCauseID(&c)), c.Evidence.File)
}

// Show returns the show command for a signature. It carries the scan's flags, which ids depend on.
func (s Story) Show(sig *severity.Signature) string {
	return s.command(flag("signature", s.ShortID(sig)), sig.Evidence.File)
}

func (s Story) command(selector, evidenceFile string) string {
	args := []string{"logtriage show", selector}
	for _, f := range s.Flags {
		if !f.ScanOnly {
			args = appendFlag(args, f.Name, f.Values)
		}
	}
	inputs := s.Inputs
	if len(inputs) == 0 && evidenceFile != "" {
		inputs = []string{evidenceFile}
	}
	var paths []string
	if slices.ContainsFunc(inputs, func(path string) bool { return path != stdin && strings.HasPrefix(path, "-") }) {
		paths = append(paths, "--")
	}
	size := 0
	for _, path := range inputs {
		if size += len(path) + 1; size > maxInputBytes && len(inputs) > 1 {
			return strings.Join(append(args, "INPUT..."), " ")
		}
		paths = append(paths, quote.Shell(path))
	}
	return strings.Join(append(args, paths...), " ")
}

// InForce writes the scan's filters and overrides as arguments, or returns "".
func (s Story) InForce() string {
	var args []string
	for _, f := range s.Flags {
		args = appendFlag(args, f.Name, f.Values)
	}
	return strings.Join(args, " ")
}

func appendFlag(args []string, name string, values []string) []string {
	for _, value := range values {
		args = append(args, flag(name, value))
	}
	return args
}

func flag(name, value string) string { return "--" + name + " " + quote.Shell(value) }
