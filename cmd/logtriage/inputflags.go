package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
)

// inputFlags is the flags shared by every command that reads logs, as they were typed.
type inputFlags struct {
	report.Flags
	workers, chunkSize int
	noMmap, noRedact   bool
}

func (f *inputFlags) register(fs *flagSet) {
	fs.StringVar(&f.Since, "since", "", "only records from `TIME` on: 2026-03-10T02:30, 02:30 (the latest one past) or 30m (ago)")
	fs.StringVar(&f.Until, "until", "", "only records before `TIME`")
	fs.StringVar(&f.Level, "level", "", "only `LEVEL` and above: debug, info, warn, error, fatal")
	fs.StringArrayVar(&f.Service, "service", nil, "only the service `NAME` (repeatable)")
	fs.StringArrayVar(&f.Where, "where", nil, "only records where `KEY=VALUE`, or KEY!=VALUE (repeatable)")
	fs.StringArrayVar(&f.Grep, "grep", nil, "only records that match `REGEXP` (repeatable)")
	fs.StringArrayVar(&f.Baseline, "baseline", nil, "compare with the healthy period in `INPUT` (repeatable)")
	fs.StringArrayVar(&f.Field, "field", nil,
		"name the key for a role, as `ROLE=PATH`: time, level, service, class, message, error, trace, duration")
	fs.StringVar(&f.TZ, "tz", "", "the `ZONE` of times that name none: Europe/Paris, +02:00, Local (default UTC)")
	parsedVar(fs, &f.workers, "workers", "read with `N` workers (default: one a core, up to 16)", atLeast(1))
	fs.BoolVar(&f.noMmap, "no-mmap", false, "read files as streams instead of mapping them")
	fs.BoolVar(&f.noRedact, "no-redact", false, "leave secrets in samples and shown records")

	parsedVar(fs, &f.chunkSize, "chunk-size", "hand workers `SIZE` bytes at a time", parseSize)
	fs.Lookup("chunk-size").Hidden = true // for tests and tuning: results never depend on it
}

// options checks the flags and makes relative times absolute.
func (f *inputFlags) options(now time.Time) (opts aggregate.Options, err error) {
	flags := f.Flags
	flags.TZ = zoneName(flags.TZ)
	if opts, err = (report.Flags{TZ: flags.TZ}).Options(); err != nil {
		return opts, withHint(err, "use a name such as Europe/Paris, or an offset such as +02:00")
	}
	if flags.Since, err = absolute("since", flags.Since, now, opts.Read.Zone); err != nil {
		return opts, err
	}
	if flags.Until, err = absolute("until", flags.Until, now, opts.Read.Zone); err != nil {
		return opts, err
	}
	for _, field := range flags.Field {
		if !strings.Contains(field, "=") {
			return opts, withHint(fmt.Errorf("--field %q is not ROLE=PATH", field), "for example, --field time=created")
		}
	}
	if opts, err = flags.Options(); err != nil {
		return opts, err
	}
	opts.NoRedact = f.noRedact
	opts.Read.Workers, opts.Read.ChunkSize, opts.Read.NoMmap, opts.Read.Now = f.workers, f.chunkSize, f.noMmap, now
	return opts, nil
}

// job returns the job that reads inputs, or piped standard input if there are none.
func (f *inputFlags) job(inputs []string, s streams) (*job, error) {
	opts, err := f.options(time.Now().Truncate(time.Second))
	if err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		if isTerminal(s.in) {
			return nil, withHint(errors.New("no input"), "name a log file or directory, or pipe logs in; see logtriage --help")
		}
		inputs = []string{ingest.Stdin}
	}
	if slices.Contains(inputs, ingest.Stdin) && slices.Contains(f.Baseline, ingest.Stdin) {
		return nil, errors.New("standard input cannot be both an input and the baseline")
	}
	return &job{
		inputs: inputs, baselines: f.Baseline, opts: opts,
		open: ingest.OpenOptions{Stdin: s.in}, progress: progressOn(s.err),
	}, nil
}

// scanToReread scans inputs that a command will read again. If it cannot, it says why and returns the exit status.
func (f *inputFlags) scanToReread(ctx context.Context, fs *flagSet, inputs []string, s streams) (*triage, int) {
	j, err := f.job(inputs, s)
	if err != nil {
		return nil, fs.misused(err, s)
	}
	j.open.Reread = true
	t, err := j.scan(ctx)
	if err != nil {
		return nil, s.fail(err)
	}
	return t, exitOK
}

func absolute(flag, text string, now time.Time, zone *time.Location) (string, error) {
	if text == "" {
		return "", nil
	}
	t, err := parseWhen(text, now, zone)
	if err != nil {
		return "", withHint(fmt.Errorf("cannot read --%s %q as a time", flag, text), "%v", err)
	}
	return t.UTC().Format(time.RFC3339Nano), nil
}

// zoneName returns the one spelling of a zone that has several.
func zoneName(text string) string {
	switch strings.ToLower(text) {
	case "utc", "z":
		return ""
	case "local":
		return "Local"
	}
	for _, layout := range [...]string{"-0700", "-07"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Format("-07:00")
		}
	}
	return text
}
