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
	"plain.jsonl":       `genlog --scenario fleet --size $SIZE > new`,
	"interleaved.jsonl": `genlog --scenario fleet --size $SIZE --interleaved > new`,
	"tenth.jsonl":       `genlog --scenario fleet --size $((SIZE / 10)) > new`,
	"tenfold.jsonl":     `for i in $(seq 10); do cat plain.jsonl; done > new`,
	"plain.jsonl.gz":    `gzip -c plain.jsonl > new`,
	"media":             `genlog --repeat "$ROOT/testdata/systems/media" --size $SIZE --into new`,
	"shop":              `genlog --repeat "$ROOT/testdata/systems/shop" --size $SIZE --into new`,
	"snapshots": `mkdir new && for i in $(seq 1000); do genlog --scenario fleet --size $((SIZE / 2000)) --seed $i |
		logtriage --workers 1 --label host$i --save - > new/$i.snap; done`,
}

// A lab is a folder of inputs, with fresh builds of logtriage and the generator.
type lab struct {
	dir string
	env []string
}

func newLab(dir string, size int64, other string) (*lab, error) {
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
		"SQL="+filepath.Join(root, "bench", "speed"), "OTHER="+absolute(other), fmt.Sprint("SIZE=", size))}
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return nil, err
	}
	_, err = l.run(`go build -C "$ROOT" -pgo=auto -o "$PWD/bin/" ./cmd/logtriage ./bench/genlog ./bench/speed`)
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
