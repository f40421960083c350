package packet

import (
	"path"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/ingest/redact"
)

// safeArguments redacts a command, in which a secret may follow its flag.
func safeArguments(command []string) []string {
	args := make([]string, len(command))
	for i, arg := range command {
		if i > 0 && strings.HasPrefix(command[i-1], "-") && !strings.HasPrefix(arg, "-") {
			// The two are redacted together, as they would be in a line of the log.
			flag := command[i-1] + " "
			if pair, hits := redact.Text(flag + arg); hits > 0 && strings.HasPrefix(pair, flag) {
				arg = pair[len(flag):]
			}
		}
		args[i] = safe(arg)
	}
	return args
}

// focusedCommand runs little more than what failed, or is nil. It is put together
// from plain names, never copied from the log.
func focusedCommand(d *buildlog.Diagnostic, given []string) []string {
	test, file := plainTest(d), plainName(d.File)
	// A project's wrapper script picks the right version of its tool.
	program := func(usual string) string {
		if len(given) > 0 && strings.HasPrefix(path.Base(given[0]), usual) {
			return given[0]
		}
		return usual
	}
	switch suite := plainName(d.Suite); {
	case d.Tool == "go test" && plainName(d.Package) != "":
		return goTestCommand(d, test, given)
	case d.Tool == "go build" && file != "":
		return []string{"go", "vet", "./" + strings.TrimPrefix(path.Dir(file), ".")}
	case d.Tool == "surefire" && suite != "" && strings.Contains(d.Task, "failsafe"):
		return []string{program("mvn"), "verify", "-Dit.test=" + suite, "-Dfailsafe.failIfNoSpecifiedTests=false"}
	case d.Tool == "surefire" && suite != "":
		return []string{program("mvn"), "test", "-Dtest=" + suite, "-Dsurefire.failIfNoSpecifiedTests=false"}
	case d.BuildSystem == "GRADLE" && plainName(d.Task) != "" && suite != "":
		return []string{program("gradle"), d.Task, "--tests", suite}
	case d.BuildSystem == "GRADLE" && plainName(d.Task) != "":
		return []string{program("gradle"), d.Task}
	case d.Tool == "jest" && suite != "":
		return []string{"npx", "--no", "jest", suite}
	case d.Tool == "vitest" && suite != "":
		return []string{"npx", "--no", "vitest", "run", suite}
	case d.Tool == "node --test" && suite != "":
		return []string{"node", "--test", suite}
	case d.Tool == "pytest" && suite != "" && test != "":
		return []string{"pytest", suite + "::" + strings.ReplaceAll(test, ".", "::")}
	case d.Tool == "unittest" && test != "":
		return []string{"python3", "-m", "unittest", test}
	case d.Tool == "cargo test" && test != "" && test == d.Test: // a doctest's name is a place
		return []string{"cargo", "test", test}
	}
	return nil
}

func goTestCommand(d *buildlog.Diagnostic, test string, given []string) []string {
	command := []string{"go", "test", "-count=1"}
	if d.Code == "race" || slices.Contains(given, "-race") {
		command = append(command, "-race")
	}
	if test != "" {
		command = append(command, "-run", "^"+test+"$")
	}
	return append(command, d.Package)
}
