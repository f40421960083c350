//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// recipes are the shell commands that make each input as "new". Child processes
// do that work because a child's peak memory starts at its parent's.
var recipes = map[string]string{
	"plain.jsonl":       `genlog --size $SIZE > new`,
	"interleaved.jsonl": `genlog --size $SIZE --interleaved > new`,
	"tenfold.jsonl":     `genlog --size $((10 * SIZE)) > new`,
	"small.jsonl":       `genlog --size 1MB > new`,
	"plain.jsonl.gz":    `gzip -c plain.jsonl > new`,
	"plain.jsonl.zst":   `zstd -qc plain.jsonl > new`,
	"files":             `mkdir new && split -a 3 -l $(($(wc -l < plain.jsonl) / 1000 + 1)) plain.jsonl new/app.`,
	"real.jsonl": `zstd -qdc "$CORPUS"/incidents/*/incident.jsonl.zst > once &&
		for i in $(seq $((SIZE / $(wc -c < once) + 1))); do cat once; done > new && rm once`,
	"plain.snap": `logtriage --save new plain.jsonl > /dev/null`,
	"snapshots": `mkdir new && for i in $(seq 1000); do
		genlog --size $((SIZE / 100)) --seed $i | logtriage --label host$i --save - > new/$i.snap; done`,
}

// A lab is a folder of inputs, with fresh builds of logtriage and the generator.
type lab struct {
	dir string
	env []string
}

func newLab(dir string, size int64, corpus string) (*lab, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(root, path)
	}
	bin := filepath.Join(absolute(dir), "bin")
	l := &lab{dir: absolute(dir), env: append(os.Environ(),
		"PATH="+bin+":"+os.Getenv("PATH"), "CGO_ENABLED=0", "ROOT="+root,
		"SQL="+filepath.Join(root, "bench", "speed"), "CORPUS="+absolute(corpus), fmt.Sprint("SIZE=", size))}
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return nil, err
	}
	_, err = l.run(`go build -C "$ROOT" -o "$PWD/bin/" ./cmd/logtriage ./bench/genlog`)
	return l, err
}

// make makes an input unless it is there, and returns its size in bytes.
func (l *lab) make(input string) (size int64, err error) {
	path := filepath.Join(l.dir, input)
	if _, err := os.Stat(path); err != nil {
		if _, err := l.run("rm -rf new && " + recipes[input] + " && mv new " + input + " && sync"); err != nil {
			return 0, err
		}
	}
	err = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return err
	})
	return size, err
}

// A cost is what a command took, with all of its processes.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // resident bytes of the largest process
}

// run runs a shell command in the lab and discards its output.
func (l *lab) run(command string) (cost, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stderr = l.dir, l.env, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	state := cmd.ProcessState
	c := cost{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), peak: state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		c.peak *= 1024 // the others count in KiB
	}
	return c, nil
}
