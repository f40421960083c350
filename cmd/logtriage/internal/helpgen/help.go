package main

import (
	"fmt"
	"regexp"
	"strings"
)

// defaultCommand runs when none is named. Its help lists the others.
const defaultCommand = "scan"

type command struct {
	name, summary string
	text          string // its help, up to the flags
	flags         []flag
}

type flag struct {
	name, value, usage string // value is empty for a switch
}

var (
	flagLine   = regexp.MustCompile(`^  (?:-\w,|   ) --([\w-]+)(?: (\S+))? {2,}(.*)`)
	choiceList = regexp.MustCompile(`: (\w+(?:, \w+)+)(?: \(default \w+\))?$`)
)

// choices returns the values that the flag's usage lists, with spaces between.
func (f flag) choices() string {
	if m := choiceList.FindStringSubmatch(f.usage); m != nil {
		return strings.ReplaceAll(m[1], ",", "")
	}
	return ""
}

func readCommands(helpOf func(command string) (string, error)) (commands []command, err error) {
	overview, err := helpOf(defaultCommand)
	if err != nil {
		return nil, err
	}
	_, list, _ := strings.Cut(overview, "\nCommands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.SplitSeq(list, "\n") {
		name, summary, _ := strings.Cut(strings.TrimSpace(line), " ")
		help, err := helpOf(name)
		if err != nil {
			return nil, err
		}
		text, flags, _ := strings.Cut(help, "\nFlags:\n")
		c := command{name, strings.TrimSpace(summary), text, readFlags(flags)}
		if name == "" || len(c.flags) == 0 {
			return nil, fmt.Errorf("the help lists no commands, or no flags for %q", name)
		}
		commands = append(commands, c)
	}
	return commands, nil
}

func readFlags(list string) (flags []flag) {
	for line := range strings.Lines(list) {
		if m := flagLine.FindStringSubmatch(line); m != nil {
			flags = append(flags, flag{m[1], m[2], m[3]})
		} else if len(flags) > 0 { // a wrapped usage
			flags[len(flags)-1].usage += " " + strings.TrimSpace(line)
		}
	}
	return flags
}
