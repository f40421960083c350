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
	args := redact.Arguments(command)
	for i, arg := range args {
		args[i] = redact.Safe(arg)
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
	maven := []string{"-P", "-f", "--file", "-s", "--settings"}
	switch suite := plainName(d.Suite); {
	case d.Tool == "go test" && plainName(d.Package) != "" && d.Package != "command-line-arguments":
		return goTestCommand(d, test, given)
	case d.Tool == "go build" && file != "":
		return slices.Concat([]string{"go", "vet"}, flagsOf(given, []string{"-tags"}), []string{"./" + strings.TrimPrefix(path.Dir(file), ".")})
	case d.Tool == "surefire" && suite != "" && strings.Contains(d.Task, "failsafe"):
		return append([]string{program("mvn"), "verify", "-Dit.test=" + suite, "-Dfailsafe.failIfNoSpecifiedTests=false"}, flagsOf(given, maven)...)
	case d.Tool == "surefire" && suite != "":
		return append([]string{program("mvn"), "test", "-Dtest=" + suite, "-Dsurefire.failIfNoSpecifiedTests=false"}, flagsOf(given, maven)...)
	case d.BuildSystem == "GRADLE" && plainName(d.Task) != "" && suite != "":
		return []string{program("gradle"), d.Task, "--tests", suite}
	case d.BuildSystem == "GRADLE" && plainName(d.Task) != "":
		return []string{program("gradle"), d.Task}
	case d.Tool == "jest" && suite != "":
		return []string{"npx", "--no", "jest", suite}
	case d.Tool == "vitest" && suite != "":
		return []string{"npx", "--no", "vitest", "run", suite}
	case d.Tool == "node --test" && (strings.Contains(suite, "test") || strings.Contains(suite, "spec")): // any other file passes, as it has no tests
		return []string{"node", "--test", suite}
	case d.Tool == "pytest" && suite != "" && test != "":
		return []string{"pytest", suite + "::" + strings.ReplaceAll(test, ".", "::")}
	case d.Tool == "unittest" && test != "":
		return unittestCommand(test)
	case d.Tool == "cargo test" && test != "" && test == d.Test: // a doctest's name is a place
		return cargoTestCommand(d, given)
	}
	return nil
}

// flagsOf picks from a command the flags that decide which tests exist: those that
// take a value, with it, and the switches.
func flagsOf(command, valued []string, switches ...string) (picked []string) {
	for i, arg := range command {
		name, _, _ := strings.Cut(arg, "=")
		isJoined := len(arg) > 2 && arg[:2] == "-P" && slices.Contains(valued, "-P") // as in -Pslow
		switch {
		case slices.Contains(valued, arg) && i+1 < len(command):
			picked = append(picked, arg, command[i+1])
		case slices.Contains(valued, name) || slices.Contains(switches, arg) || isJoined:
			picked = append(picked, arg)
		}
	}
	return picked
}

func goTestCommand(d *buildlog.Diagnostic, test string, given []string) []string {
	command := append([]string{"go", "test", "-count=1"}, flagsOf(given, []string{"-tags", "--tags"})...)
	if d.Code == "race" || slices.Contains(given, "-race") {
		command = append(command, "-race")
	}
	if strings.HasPrefix(test, "Benchmark") {
		name, _, _ := strings.Cut(test, "-") // it may end in the number of CPUs
		command = append(command, "-run", "^$", "-bench", "^"+name+"$")
	} else if test != "" {
		command = append(command, "-run", "^"+test+"$")
	}
	return append(command, d.Package)
}

func unittestCommand(test string) []string {
	if strings.HasPrefix(test, "__main__.") || strings.HasPrefix(test, "unittest.loader.") {
		return nil // these name no module that can be imported
	}
	for _, fixture := range []string{".setUpClass", ".tearDownClass", ".setUpModule", ".tearDownModule"} {
		test = strings.TrimSuffix(test, fixture)
	}
	return []string{"python3", "-m", "unittest", test}
}

// cargoTestCommand must select the test's package and features: Cargo passes when a filter matches nothing.
func cargoTestCommand(d *buildlog.Diagnostic, given []string) []string {
	target := strings.Fields(d.Target)
	if slices.ContainsFunc(target, func(arg string) bool {
		return !slices.Contains([]string{"-p", "--lib", "--bin", "--test", "--example", "--bench"}, arg) && plainName(arg) == ""
	}) {
		return nil
	}
	if !slices.Contains(target, "-p") {
		target = append(flagsOf(given, []string{"-p", "--package"}, "--workspace", "--all"), target...)
	}
	features := flagsOf(given, []string{"--features", "-F", "--manifest-path"}, "--all-features", "--no-default-features", "--release")
	command := slices.Concat([]string{"cargo", "test"}, target, features, []string{d.Test})
	if len(flagsOf(given, nil, "--ignored", "--include-ignored", "--run-ignored")) > 0 {
		command = append(command, "--", "--include-ignored")
	}
	return command
}
