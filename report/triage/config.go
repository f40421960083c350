package triage

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report"
)

// A Config says what to read and how. The zero value holds the defaults.
type Config struct {
	Inputs       []string
	report.Flags // as typed: the settings that can change a result

	Workers, ChunkSize int
	NoMmap, NoRedact   bool
	Label              string // names this source in evidence
	Explain            bool   // note which key was taken for which role
	Reread             bool   // keep a copy of a pipe or a store, for all that reads the inputs again

	Stdin io.Reader               // what the input "-" reads
	Allow func(path string) error // if set, is asked before a file or folder is touched
	// AllowStore, if set, is asked before a store is read.
	AllowStore func(input string) bool
	Now        time.Time // in the user's zone; the clock by default
	// Args is the command line, if there is one, for a hint to correct.
	Args []string
	// Progress, if set, is called before each read. The read reports to update, and calls erase at its end.
	Progress func(activity string) (update func(done, total int64), erase func())
}

// Options returns the options of every command that reads logs. They set c.
func (c *Config) Options() []Option {
	return append(c.flagOptions(false),
		parsedOption(&c.Workers, "workers", Integer, "read with `N` workers (default: one a core, up to 16)", AtLeast(1)),
		switchOption(&c.NoMmap, "no-mmap", "read files as streams instead of mapping them"))
}

// ScanOptions returns the options that only a summary has a use for.
func (c *Config) ScanOptions() []Option { return c.flagOptions(true) }

func (c *Config) flagOptions(scanOnly bool) (options []Option) {
	for _, f := range c.Each() {
		switch {
		case f.ScanOnly != scanOnly:
		case f.Many != nil:
			options = append(options, ListOption(f.Many, f.Name, f.Usage))
		default:
			options = append(options, TextOption(f.One, f.Name, f.Usage))
		}
	}
	return options
}

// Inherit takes the settings that a summary was made with, for those that c does not have.
func (c *Config) Inherit(claim *Report) {
	made, _ := claim.Flags()
	theirs := made.Each()
	for i, f := range c.Each() {
		if f.Many != nil && *f.Many == nil {
			*f.Many = *theirs[i].Many
		} else if f.One != nil && *f.One == "" {
			*f.One = *theirs[i].One
		}
	}
}

// scanOptions checks c, and makes its relative times absolute.
func (c *Config) scanOptions() (opts aggregate.Options, err error) {
	flags := c.Flags
	flags.TZ = zoneName(flags.TZ)
	if opts, err = (report.Flags{TZ: flags.TZ}).Options(); err != nil {
		return opts, WithHint(err, "use a name such as Europe/Paris, or an offset such as +02:00")
	}
	if flags.Since, err = absolute("since", flags.Since, c.Now, opts.Read.Zone); err != nil {
		return opts, err
	}
	if flags.Until, err = absolute("until", flags.Until, c.Now, opts.Read.Zone); err != nil {
		return opts, err
	}
	for _, field := range flags.Field {
		if !strings.Contains(field, "=") {
			return opts, WithHint(fmt.Errorf("--field %q is not ROLE=PATH", field), "for example, --field time=created")
		}
	}
	if opts, err = flags.Options(); err != nil {
		return opts, err
	}
	opts.Label, opts.NoRedact = c.Label, c.NoRedact
	read := &opts.Read
	read.Workers, read.ChunkSize, read.NoMmap, read.Explain, read.Now = c.Workers, c.ChunkSize, c.NoMmap, c.Explain, c.Now
	return opts, nil
}

func absolute(flag, text string, now time.Time, zone *time.Location) (string, error) {
	if text == "" {
		return "", nil
	}
	t, err := parseWhen(text, now, zone)
	if err != nil {
		return "", WithHint(fmt.Errorf("cannot read --%s %q as a time", flag, text), "%v", err)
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
