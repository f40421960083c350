package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/triage"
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
	chosenFormat string
	commandLine  []string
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
	fs.commandLine = append([]string{"logtriage", fs.Name()}, args...)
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
	s.setFormat(fs.chosenFormat)
	return exitOK, false
}

// usages lists the flags. Switches are shown bare, as they are typed.
func (fs *flagSet) usages() string {
	const choice = "[=true|false]"
	return strings.ReplaceAll(fs.FlagUsagesWrapped(helpWidth), choice, strings.Repeat(" ", len(choice)))
}

// misused prints err, with a pointer to the help unless it has a better hint.
func (fs *flagSet) misused(err error, s streams) int {
	if !triage.HasHint(err) {
		err = triage.WithHint(err, "see logtriage %s --help", fs.Name())
	}
	return s.fail(err)
}

// format adds --format, with these choices of which the first is the default, and its short form --json.
func (fs *flagSet) format(choices ...string) *string {
	format := &fs.chosenFormat
	fs.add([]triage.Option{triage.FormatOption(format, choices...)})
	json := fs.Bool("json", false, "short for --format json")
	fs.checks = append(fs.checks, func() error {
		if *json && fs.Changed("format") && *format != "json" {
			return fmt.Errorf("--json contradicts --format %s", *format)
		}
		if *json {
			*format = "json"
		}
		return nil
	})
	return format
}

// parsedVar adds a flag whose value parse reads.
func parsedVar[T any](fs *flagSet, target *T, name, usage string, parse func(string) (T, error)) {
	fs.Func(name, usage, func(text string) (err error) {
		*target, err = parse(text)
		return err
	})
}

// add makes a flag of each option.
func (fs *flagSet) add(options []triage.Option) {
	for _, o := range options {
		switch o.Type {
		case triage.Switch:
			fs.BoolFunc(o.Name, o.Usage, o.Set)
		case triage.List:
			fs.Func(o.Name, o.Usage+" (repeatable)", o.Set)
		default:
			fs.Func(o.Name, o.Usage, o.Set)
		}
	}
}

// inputs adds the flags of every command that reads logs.
func (fs *flagSet) inputs(c *triage.Config) {
	fs.add(c.Options())
	fs.BoolVar(&c.NoRedact, "no-redact", false, "leave secrets in samples and shown records")
	parsedVar(fs, &c.ChunkSize, "chunk-size", "hand workers `SIZE` bytes at a time", triage.ParseSize)
	fs.Lookup("chunk-size").Hidden = true // for tests and tuning: results never depend on it
}

// scan scans inputs, or piped standard input if there are none. If it cannot, it
// says why and returns the exit status in place of a session.
func (fs *flagSet) scan(ctx context.Context, c *triage.Config, inputs []string, s streams) (*triage.Session, int) {
	if len(inputs) == 0 {
		if isTerminal(s.in) {
			return nil, s.fail(triage.WithHint(errors.New("no input"), "name a log file or directory, or pipe logs in; see logtriage --help"))
		}
		inputs = []string{ingest.Stdin}
	}
	c.Inputs, c.Stdin, c.Progress, c.Args = inputs, s.in, progressOn(s.err).start, fs.commandLine
	session, err := triage.New(*c)
	if err != nil {
		return nil, fs.misused(err, s)
	}
	if err := session.Run(ctx); err != nil {
		session.Close()
		return nil, s.fail(err)
	}
	return session, exitOK
}
