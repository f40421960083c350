//go:build linux

// Watch measures logtriage watch on a generated day: its CPU time against a scan's,
// its memory as the day is replayed, and its CPU when the logs stand still.
//
//	go build ./cmd/logtriage && go run ./bench/watch [--size 1GB] ./logtriage
package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/logtriage/logtriage/bench/gen"
)

// Linux counts a process's CPU time in hundredths of a second.
const clockTick = 10 * time.Millisecond

func main() {
	size := pflag.String("size", "1GB", "size of the day's log")
	idle := pflag.Duration("idle", time.Minute, "how long to measure an idle watch for")
	dir := pflag.String("dir", ".cache/bench", "where the log is made and kept")
	pflag.Parse()
	bytes, err := humanize.ParseBytes(*size)
	if err != nil || pflag.NArg() != 1 {
		err = errors.New("give the logtriage binary, and a --size such as 1GB")
	} else {
		err = run(pflag.Arg(0), filepath.Join(*dir, "day-"+*size+".jsonl"), int64(bytes), *idle)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "watch:", err)
		os.Exit(1)
	}
}

func run(binary, day string, size int64, idle time.Duration) error {
	if err := generate(day, size); err != nil {
		return err
	}
	var scan time.Duration
	for _, args := range [][]string{{"scan", "--verify=false"}, {"watch"}, {"watch", "--replay"}} {
		cpu, peak, memory, err := measure(day, binary, append(args, "--json")...)
		if err != nil {
			return err
		}
		if scan == 0 {
			scan = cpu
		}
		fmt.Printf("%-20s %6.2f s of CPU, %.2f of scan's throughput, peak %d MiB, by quarter %v\n",
			strings.Join(args, " "), cpu.Seconds(), scan.Seconds()/cpu.Seconds(), peak, memory)
	}
	share, err := measureIdle(binary, day, idle)
	if err == nil {
		fmt.Printf("the first %v after the logs fall silent, with a full window: %.2f%% of a core\n", idle, 100*share)
	}
	return err
}

func generate(path string, size int64) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = gen.Write(f, gen.Config{Seed: 1, Scenario: "day", Bytes: size})
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// measure pipes a log to a command. It returns its CPU time, and its resident MiB at the most and in each quarter of the run.
func measure(log, binary string, args ...string) (cpu time.Duration, peak int64, quarters [4]int64, err error) {
	f, err := os.Open(log)
	if err != nil {
		return 0, 0, quarters, err
	}
	defer f.Close() //nolint:errcheck // only read
	cmd := exec.Command(binary, args...)
	cmd.Stdin, cmd.Stderr = bufio.NewReaderSize(f, 1<<20), os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, 0, quarters, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	var resident []int64
	for running := true; running; {
		select {
		case err = <-done:
			running = false
		case <-time.After(50 * time.Millisecond):
			resident = append(resident, stat(cmd.Process.Pid, 24)*int64(os.Getpagesize())>>20)
		}
	}
	for i := range quarters {
		quarters[i] = slices.Max(append([]int64{0}, resident[i*len(resident)/4:(i+1)*len(resident)/4]...))
	}
	state := cmd.ProcessState
	return state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10, quarters, err
}

// measureIdle follows the day and then a log of one line, which shows that the logs are alive and have all fallen silent.
func measureIdle(binary, day string, idle time.Duration) (share float64, err error) {
	dir, err := os.MkdirTemp("", "logtriage-idle-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it changes no result
	cmd := exec.Command(binary, "watch", "--json", day, dir)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	cpu := func() time.Duration {
		return time.Duration(stat(cmd.Process.Pid, 14)+stat(cmd.Process.Pid, 15)) * clockTick
	}
	for before := -time.Second; cpu()-before > 2*clockTick; time.Sleep(3 * time.Second) {
		before = cpu()
	}
	if err := os.WriteFile(filepath.Join(dir, "last.log"), []byte("good night\n"), 0o600); err != nil {
		return 0, err
	}
	before := cpu()
	time.Sleep(idle)
	return (cpu() - before).Seconds() / idle.Seconds(), nil
}

// stat returns a field of /proc/PID/stat, as proc(5) numbers them, or 0 if the process is gone.
func stat(pid, field int) int64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	if field-3 >= len(fields) {
		return 0
	}
	n, _ := strconv.ParseInt(fields[field-3], 10, 64)
	return n
}
