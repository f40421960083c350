package main

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

var helps = map[string]string{
	"scan": `Sums up.

Commands:
  scan      summarise logs
  show      print a log's records

Flags:
      --format FORMAT   output FORMAT: text,
                        json (default text)
      --fail-on LEVEL   exit 1 with
                        --save set
  -h, --help            print this help
`,
	"show": ".Prints.\n  logtriage show 'a\\b'\n\nFlags:\n      --full   clip nothing\n",
}

func read(t *testing.T) []command {
	commands, err := readCommands(func(command string) (string, error) { return helps[command], nil })
	if err != nil {
		t.Fatal(err)
	}
	return commands
}

func TestWrappedUsagesAreJoined(t *testing.T) {
	want := []flag{{"format", "FORMAT", "output FORMAT: text, json (default text)"}, {"fail-on", "LEVEL", "exit 1 with --save set"}, {"help", "", "print this help"}}
	if got := read(t); len(got) != 2 || !reflect.DeepEqual(got[0].flags, want) {
		t.Errorf("got %q", got)
	}
}

func TestHelpOfAnotherFormIsRefused(t *testing.T) {
	if commands, err := readCommands(func(string) (string, error) { return "usage: logtriage", nil }); err == nil {
		t.Errorf("got %q", commands)
	}
}

func TestHelpIsNotReadAsRoff(t *testing.T) {
	if page, want := manPage(read(t)), "\\&.Prints.\n.nf\n  logtriage show \\(aqa\\eb\\(aq\n.fi\n"; !strings.Contains(page, want) {
		t.Errorf("no %q in\n%s", want, page)
	}
}

func TestBashCompletes(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	for typed, want := range map[string]string{"sho": "show", "--f": "--format --fail-on", "show --f": "--full", "a.log --format j": "json", "show a": ""} {
		const press = `COMP_WORDS=(logtriage $1) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_logtriage logtriage "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}"; echo "${COMPREPLY[*]}"`
		got, err := exec.Command("bash", "-c", bash(read(t))+press, "bash", typed).CombinedOutput()
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s: got %q, want %q: %v", typed, got, want, err)
		}
	}
}
