package lines

import (
	"slices"
	"strings"
)

// foldMarkers start lines that only steer a CI service's viewer.
var foldMarkers = []string{
	"travis_fold:", "travis_time:", "section_start:", "section_end:",
	"##[endgroup]", "::endgroup::", "##[debug]", "[Pipeline] ",
}

func isFoldMarker(s string) bool {
	return slices.ContainsFunc(foldMarkers, func(marker string) bool { return strings.HasPrefix(s, marker) })
}

// runnerTasks are the script names that mark a monorepo runner's prefix. Any
// word would do for the runner, but would be taken for one in ordinary text.
var runnerTasks = []string{"build", "test", "lint", "typecheck", "type-check", "check", "compile", "format"}

// stripPrefixes removes what CI services and runners put before a tool's line.
// It reports false for a line that is no tool's output at all.
func stripPrefixes(s string) (line Line, isOutput bool) {
	s = stripStreamTag(stripTimestamp(strings.TrimPrefix(s, "\ufeff")))
	if s == "" {
		return line, true
	}
	switch s[0] {
	case 't', 's', '#', ':', '[':
		if isFoldMarker(s) {
			return line, false
		}
		s, line.Flagged = strings.CutPrefix(s, "##[error]")
		s, line.Warned = strings.CutPrefix(s, "##[warning]")
		s = stripJob(stripBuildKit(strings.TrimPrefix(s, "##[notice]")))
	}
	line.Text = stripRunner(s)
	return line, true
}

func stripTimestamp(s string) string {
	if rest, ok := cutTimestamp(s); ok {
		return rest
	}
	// gh run view --log puts the job and the step first.
	if tab := strings.IndexByte(s, '\t'); tab > 0 {
		if _, stamped, ok := strings.Cut(s[tab+1:], "\t"); ok && hasShape(strings.TrimPrefix(stamped, "\ufeff"), "0000-00-00T") {
			if rest, ok := cutTimestamp(strings.TrimPrefix(stamped, "\ufeff")); ok {
				return rest
			}
		}
	}
	return s
}

// cutTimestamp removes a time, with or without a date or brackets, and one space.
func cutTimestamp(s string) (string, bool) {
	s, bracketed := strings.CutPrefix(s, "[")
	if hasShape(s, "0000-00-00") && len(s) > 10 && (s[10] == 'T' || s[10] == ' ') {
		s = s[11:]
	}
	if !hasShape(s, "00:00:00") {
		return "", false
	}
	i := 8
	for i < len(s) && (isDigit(s[i]) || strings.IndexByte(".,Z+-:", s[i]) >= 0) {
		i++
	}
	s, closed := strings.CutPrefix(s[i:], "]")
	if closed != bracketed {
		return "", false
	}
	if s == "" {
		return s, true
	}
	if bracketed && len(s) > 2 && s[1:3] == ":\t" { // TeamCity's mark of severity, and the step
		s = strings.TrimLeft(s[3:], "\t")
		if _, text, found := strings.Cut(s, "]"); found && strings.HasPrefix(s, " [Step ") {
			s = text
		}
		return strings.TrimPrefix(s, " "), true
	}
	return s[1:], s[0] == ' '
}

// stripStreamTag removes the stream's name as container runtimes, GitLab and
// our own merged log write it.
func stripStreamTag(s string) string {
	switch {
	case strings.HasPrefix(s, "stdout ") || strings.HasPrefix(s, "stderr "):
		if tag := s[7:min(len(s), 9)]; tag == "F " || tag == "P " || tag == "F" {
			return s[7+len(tag):]
		}
	case hasShape(s, "00O") || hasShape(s, "00E"):
		if len(s) == 3 || s[3] == ' ' || s[3] == '+' {
			return s[min(len(s), 4):]
		}
	}
	return s
}

// stripBuildKit removes docker build's "#12 3.456 ".
func stripBuildKit(s string) string {
	if !hasShape(s, "#0") {
		return s
	}
	_, rest, _ := strings.Cut(s, " ")
	seconds, text, _ := strings.Cut(rest, " ")
	if !strings.Contains(seconds, ".") || strings.Trim(seconds, "0123456789.") != "" {
		return s
	}
	return text
}

// stripJob removes act's "[workflow/job]   | ".
func stripJob(s string) string {
	if job, text, found := strings.Cut(s, "]   |"); found && job != "" && job[0] == '[' && strings.Contains(job, "/") && !strings.Contains(job, "]") {
		return strings.TrimPrefix(text, " ")
	}
	return s
}

// stripRunner removes Turborepo's "web:build: ", pnpm's "packages/web build: "
// and Compose's "web-1  | ".
func stripRunner(s string) string {
	if s == "" || (s[0] != '@' && (s[0] < 'a' || s[0] > 'z')) {
		return s
	}
	first, rest, _ := strings.Cut(s, " ")
	if name, task, ok := strings.Cut(first, ":"); ok {
		if isRunnerTask(task) && !strings.Contains(name, ".") {
			return rest
		}
		return s
	}
	if task, text, _ := strings.Cut(rest, " "); isRunnerTask(task) && strings.Contains(first, "/") {
		return text
	}
	if n := len(first); n > 2 && isDigit(first[n-1]) && (first[n-2] == '-' || first[n-2] == '_') {
		if text, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), "|"); ok {
			return strings.TrimPrefix(text, " ")
		}
	}
	return s
}

func isRunnerTask(word string) bool {
	if len(word) < len("lint:") || word[len(word)-1] != ':' || isDigit(word[0]) {
		return false
	}
	name, _, _ := strings.Cut(word, ":")
	return slices.Contains(runnerTasks, name)
}

// hasShape reports whether s starts like shape, in which 0 is any digit.
func hasShape(s, shape string) bool {
	if len(s) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if s[i] != shape[i] && (shape[i] != '0' || !isDigit(s[i])) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
