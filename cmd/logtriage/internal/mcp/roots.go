package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/report/triage"
)

var errOutsideRoots = errors.New("outside the server's roots")

// Roots are the directories under which an agent may read.
type Roots struct {
	dirs    []string // absolute, with no symbolic link
	workDir string   // likewise
	stores  []string // that it may read too
}

func newRoots(dirs []string) (*Roots, error) {
	workDir, err := os.Getwd()
	if err == nil {
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	r := &Roots{workDir: workDir}
	if len(dirs) == 0 {
		dirs = []string{workDir}
	}
	for _, dir := range dirs {
		actual, err := filepath.EvalSymlinks(under(workDir, dir))
		if err != nil {
			return nil, fmt.Errorf("--root %s: %w", dir, err)
		}
		if info, err := os.Stat(actual); err != nil || !info.IsDir() || dir == "" {
			return nil, fmt.Errorf("--root %q is not a directory", dir)
		}
		r.dirs = append(r.dirs, actual)
	}
	return r, nil
}

func (r *Roots) String() string { return strings.Join(r.dirs, ", ") }

// under joins without cleaning: ".." after a link leads out of the link's target.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + path
}

func (r *Roots) contain(actual string) bool {
	return slices.ContainsFunc(r.dirs, func(dir string) bool {
		rest, err := filepath.Rel(dir, actual)
		return err == nil && filepath.IsLocal(rest)
	})
}

// allow passes a regular file or a directory that, with every link followed, is
// under a root. Its answer does not tell which files exist elsewhere.
func (r *Roots) allow(path string) error {
	path = archiveOf(under(r.workDir, path))
	actual, err := filepath.EvalSymlinks(path)
	if err != nil {
		if !r.contain(existingPart(path)) {
			return errOutsideRoots
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return pathErr.Err
		}
		return err
	}
	if !r.contain(actual) {
		return errOutsideRoots
	}
	if info, err := os.Stat(actual); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	return nil
}

// archiveOf returns the file that path goes through, as bundle.tar/app.log does, or else path.
func archiveOf(path string) string {
	for i := 1; i < len(path); i++ {
		if !os.IsPathSeparator(path[i]) || strings.Contains(path[i:], "..") {
			continue
		}
		if info, err := os.Stat(path[:i]); err == nil && info.Mode().IsRegular() {
			return path[:i]
		}
	}
	return path
}

// existingPart returns where the longest start of path that exists really is.
func existingPart(path string) string {
	for path != "" {
		path, _ = filepath.Split(strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator }))
		if actual, err := filepath.EvalSymlinks(path); err == nil {
			return actual
		}
	}
	return ""
}

// Resolve finds a path that an agent named. A relative one is tried against the
// working directory and then each root, since clients start a server anywhere.
func (r *Roots) Resolve(path string) (string, error) {
	const maxPath = 4096
	if path == ingest.Stdin || len(path) > maxPath {
		return "", triage.WithHint(fmt.Errorf("%.40q is not the path of a file", path), "the roots are %s", r)
	}
	candidates := []string{path}
	for _, dir := range r.dirs {
		candidates = append(candidates, under(dir, path))
	}
	failure := errOutsideRoots
	for _, candidate := range candidates {
		err := r.allow(candidate)
		if err == nil {
			return candidate, nil
		}
		if _, statErr := os.Lstat(candidate); statErr == nil && r.contain(existingPart(under(r.workDir, candidate))) {
			failure = err // it is there, and refused
			break
		}
		if !errors.Is(err, errOutsideRoots) {
			failure = err
		}
	}
	return "", triage.WithHint(fmt.Errorf("%s: %w", path, failure), "the roots are %s", r)
}

func (r *Roots) allowStore(input string) bool {
	return slices.ContainsFunc(r.stores, func(allowed string) bool { return source.Covers(allowed, input) })
}

// resolveInput is Resolve for what may also be a store.
func (r *Roots) resolveInput(input string) (string, error) {
	switch {
	case !triage.IsStore(input):
		return r.Resolve(input)
	case r.allowStore(input):
		return input, nil
	}
	return "", triage.WithHint(fmt.Errorf("%.200s: the server may not read this store", input),
		"it reads those named with --allow: %s", r.allowed())
}

func (r *Roots) allowed() string { return cmp.Or(strings.Join(r.stores, ", "), "none") }

// ResolveAll is Resolve for each path.
func (r *Roots) ResolveAll(paths []string) ([]string, error) { return resolveEach(paths, r.Resolve) }

func resolveEach(paths []string, resolve func(string) (string, error)) ([]string, error) {
	var resolved []string
	for _, path := range paths {
		found, err := resolve(path)
		if err != nil {
			return nil, err
		}
		resolved = append(resolved, found)
	}
	return resolved, nil
}
