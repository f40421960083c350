package record

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// probeTimeout is enough for a JVM to start on a busy machine.
const probeTimeout = 3 * time.Second

// toolchains says how to ask for the version of what a program runs on. An
// unknown program is never run a second time.
var toolchains = []struct {
	programs []string
	probe    []string
}{
	{[]string{"go", "golangci-lint", "staticcheck", "gotestsum"}, []string{"go", "version"}},
	{[]string{"node", "npm", "npx", "pnpm", "yarn", "tsc", "jest", "vitest", "eslint"}, []string{"node", "--version"}},
	{[]string{"mvn", "mvnw", "gradle", "gradlew"}, []string{"java", "-version"}},
	{[]string{"cargo"}, []string{"rustc", "--version"}},
	{[]string{"pytest", "python", "python3", "tox"}, []string{"python3", "--version"}},
	{[]string{"make", "cmake", "ninja", "cc", "gcc", "clang"}, []string{"cc", "--version"}},
}

// An Environment tells one machine from another without any variable's value.
type Environment struct {
	OS        string            `json:"os"`
	Arch      string            `json:"arch"`
	CPUs      int               `json:"cpus"`
	Versions  map[string]string `json:"versions"`
	Variables []string          `json:"variables"`
}

// Fingerprint describes the environment in which program runs in dir.
func Fingerprint(ctx context.Context, program, dir string) Environment {
	env := Environment{OS: runtime.GOOS, Arch: runtime.GOARCH, CPUs: runtime.NumCPU(), Versions: map[string]string{}}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		env.Variables = append(env.Variables, name)
	}
	slices.Sort(env.Variables)

	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	program = strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))
	for _, t := range toolchains {
		if !slices.Contains(t.programs, program) {
			continue
		}
		cmd := exec.CommandContext(ctx, t.probe[0], t.probe[1:]...)
		cmd.Dir, cmd.WaitDelay = dir, time.Second
		if out, err := cmd.CombinedOutput(); err == nil {
			env.Versions[t.probe[0]] = versionLine(string(out))
		}
	}
	return env
}

// versionLine skips the JVM's echo of its option variables, which holds their values.
func versionLine(out string) string {
	for line := range strings.Lines(out) {
		if !strings.Contains(line, "Picked up ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
