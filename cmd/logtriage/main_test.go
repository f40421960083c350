package main

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/logtriage/logtriage/bench/gen"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"logtriage": main})
}

var update = flag.Bool("update", false, "rewrite the golden outputs in testdata/scripts")

// TestScripts runs the transcripts in testdata/scripts.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "../../testdata/scripts",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			sample, err := os.ReadFile("../../testdata/incident.jsonl")
			return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "incident.jsonl"), sample, 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": scriptStatus, "genlog": scriptGenlog},
	})
}

// scriptStatus is `status N PROGRAM ARG...`: exec, for a program that must exit with status N.
func scriptStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	if got := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// scriptGenlog is `genlog FILE SCENARIO RECORDS [SEED]`: it writes a generated log.
func scriptGenlog(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 3 {
		ts.Fatalf("usage: genlog FILE SCENARIO RECORDS [SEED]")
	}
	records, err := strconv.ParseInt(args[2], 10, 64)
	ts.Check(err)
	seed, err := strconv.ParseUint(append(args, "1")[3], 10, 64)
	ts.Check(err)
	_, err = generate(ts.MkAbs(args[0]), gen.Config{Scenario: args[1], Records: records, Seed: seed})
	ts.Check(err)
}

func generate(path string, config gen.Config) (gen.Truth, error) {
	f, err := os.Create(path)
	if err != nil {
		return gen.Truth{}, err
	}
	truth, err := gen.Write(f, config)
	return truth, errors.Join(err, f.Close())
}

// exitStatus returns the status behind a command's error, or -1 if it has none.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// succeed runs logtriage in this process, and returns its output.
func succeed(t *testing.T, stdin io.Reader, args ...string) string {
	t.Helper()
	var out, errs bytes.Buffer
	if status := run(t.Context(), args, streams{stdin, &out, &errs}); status != exitOK {
		t.Fatalf("logtriage %s: exit status %d\n%s", strings.Join(args, " "), status, &errs)
	}
	return out.String()
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	for _, c := range commands() {
		help := succeed(t, nil, c.name, "--help")
		if !strings.Contains(help, "Examples:") || help != succeed(t, nil, "help", c.name) {
			t.Errorf("%s has no examples, or two helps:\n%s", c.name, help)
		}
		for line := range strings.Lines(help) {
			if len([]rune(line)) > helpWidth+1 {
				t.Errorf("%s: this line of help is too wide:\n%s", c.name, line)
			}
		}
	}
}
