//go:build linux

// Limits runs logtriage on inputs at and past its stated limits, and fails if a
// run takes over 512 MiB or 20 seconds, or does not answer as documented.
//
//	go run ./bench/limits [--timeout 20s] [CASE...]
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/bytedance/sonic"
	"github.com/spf13/pflag"
)

const maxResident = 512 << 20

var maxTime = pflag.Duration("timeout", 20*time.Second, "the most that a run may take")

func main() {
	pflag.Parse()
	if err := run(pflag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "limits:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	dir, err := os.MkdirTemp("", "limits")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only temporary files stay behind
	program := filepath.Join(dir, "logtriage")
	if out, err := exec.Command("go", "build", "-o", program, "./cmd/logtriage").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	var failures []error
	for _, c := range cases {
		if len(names) > 0 && !slices.Contains(names, c.name) {
			continue
		}
		if err := c.try(program, filepath.Join(dir, "input")); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return errors.Join(failures...)
}

// A limitCase is an input, and what logtriage must make of it.
type limitCase struct {
	name  string
	write func(w *bufio.Writer)
	files int // that write is called for, if more than one
	args  []string
	// baseline compares the input with a copy that differs in its first line. page asks for HTML.
	baseline, page bool

	status  int
	records int64  // or 0 if the input is cut short
	says    string // on standard output or error
	// losesRare excuses the summary from naming the rare error, which every input has.
	losesRare bool
}

func (c limitCase) try(program, input string) error {
	args := append(slices.Clone(c.args), "--json")
	files := max(c.files, 1)
	if c.page {
		args = append(args[:len(args)-1], "--format", "html")
	}
	if c.baseline {
		files++
	}
	for i := range files {
		f, err := os.Create(fmt.Sprint(input, i))
		if err != nil {
			return err
		}
		w := bufio.NewWriter(f)
		if c.baseline && i == 0 {
			args = append(args, "--baseline")
			fmt.Fprintln(w, `{"ts":"2026-03-09T20:00:00Z","level":"info","message":"started"}`)
		}
		c.write(w)
		if err := errors.Join(w.Flush(), f.Close()); err != nil {
			return err
		}
		args = append(args, f.Name())
	}

	ctx, cancel := context.WithTimeout(context.Background(), *maxTime)
	defer cancel()
	var out, warnings bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &out, &warnings
	began := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	resident := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	fmt.Printf("%-18s %5.1f s %5.1f s of CPU %4d MiB  exit %d\n", c.name, time.Since(began).Seconds(),
		(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), resident>>20, cmd.ProcessState.ExitCode())
	if ctx.Err() != nil || resident > maxResident {
		return errors.New("over the cap")
	}
	return c.judge(cmd.ProcessState.ExitCode(), out.String(), warnings.String())
}

func (c limitCase) judge(status int, out, warnings string) error {
	var summary struct {
		Input   struct{ Records int64 }
		Classes map[string]int64
	}
	switch {
	case c.page && status == c.status && strings.Contains(out, rareClass):
	case status != c.status || sonic.UnmarshalString(out, &summary) != nil:
		return fmt.Errorf("want a summary and exit status %d; it said %.300q", c.status, warnings)
	case c.records > 0 && summary.Input.Records != c.records:
		return fmt.Errorf("%d records, want %d", summary.Input.Records, c.records)
	case !c.losesRare && summary.Classes[rareClass] != 1:
		return errors.New("the rare error is not named")
	case !strings.Contains(out+warnings, c.says):
		return fmt.Errorf("it does not say %q, but %.300q", c.says, warnings)
	}
	return nil
}
