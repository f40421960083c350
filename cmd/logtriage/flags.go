package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// helpWidth is the terminal that help is written for.
const helpWidth = 100

// A flagSet is one command's flags and its help.
type flagSet struct {
	*pflag.FlagSet
	help         string // usage and examples; the flags are listed after it
	wantsHelp    bool
	wantsVersion bool
	checks       []func() error
}

func newFlagSet(command, help string) *flagSet {
	fs := &flagSet{FlagSet: pflag.NewFlagSet(command, pflag.ContinueOnError), help: help}
	fs.SortFlags = false
	fs.SetOutput(io.Discard)
	return fs
}

// parse reads args. If the command has no more to do, for it was misused or
// asked for help, done is set and status is its exit status.
func (fs *flagSet) parse(args []string, s streams) (status int, done bool) {
	fs.BoolVarP(&fs.wantsHelp, "help", "h", false, "print this help")
	fs.BoolVar(&fs.wantsVersion, "version", false, "print the version")
	err := fs.Parse(args)
	for _, check := range fs.checks {
		if err == nil {
			err = check()
		}
	}
	switch {
	case err != nil:
		return fs.misused(err, s), true
	case fs.wantsHelp:
		return s.print(fs.help + "\nFlags:\n" + fs.usages()), true
	case fs.wantsVersion:
		return s.print(versionLine()), true
	}
	return exitOK, false
}

// usages lists the flags. Switches are shown bare, as they are typed.
func (fs *flagSet) usages() string {
	const choice = "[=true|false]"
	return strings.ReplaceAll(fs.FlagUsagesWrapped(helpWidth), choice, strings.Repeat(" ", len(choice)))
}

// misused prints err, with a pointer to the help unless it has a better hint.
func (fs *flagSet) misused(err error, s streams) int {
	if _, ok := errors.AsType[hinted](err); !ok {
		err = withHint(err, "see logtriage %s --help", fs.Name())
	}
	return s.fail(err)
}

// format adds --format, with these choices of which the first is the default, and its short form --json.
func (fs *flagSet) format(choices ...string) *string {
	format, list := choices[0], strings.Join(choices, ", ")
	fs.Func("format", "output `FORMAT`: "+list+" (default "+format+")", func(name string) error {
		if format = strings.ToLower(name); !slices.Contains(choices, format) {
			return errors.New("use " + list)
		}
		return nil
	})
	json := fs.Bool("json", false, "short for --format json")
	fs.checks = append(fs.checks, func() error {
		if *json && fs.Changed("format") && format != "json" {
			return fmt.Errorf("--json contradicts --format %s", format)
		}
		if *json {
			format = "json"
		}
		return nil
	})
	return &format
}

// parsedVar adds a flag whose value parse reads.
func parsedVar[T any](fs *flagSet, target *T, name, usage string, parse func(string) (T, error)) {
	fs.Func(name, usage, func(text string) (err error) {
		*target, err = parse(text)
		return err
	})
}

// parseSize reads a positive number of bytes: 4096, 4KiB, 8k.
func parseSize(text string) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 {
		return 0, errors.New("use a size above zero, such as 4096, 4KiB or 8k")
	}
	return int(min(n, math.MaxInt32)), nil
}

// atLeast returns a parser of whole numbers from least up.
func atLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("use a whole number from %d up", least)
		}
		return n, nil
	}
}
