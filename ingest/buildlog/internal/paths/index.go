package paths

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxEntries keeps the walk of a huge workspace to about a second.
const maxEntries = 200_000

// generatedDirs hold no source of the project's.
var generatedDirs = []string{"node_modules", "vendor", "target", "venv", "__pycache__"}

// named lists the patch's and the workspace's files that have a given base name.
func (r *Resolver) named(base string) []string {
	if r.byName == nil {
		r.index()
	}
	return r.byName[base]
}

func (r *Resolver) index() {
	r.byName = map[string][]string{}
	changed := map[string]bool{}
	for _, file := range r.Changed {
		changed[file] = true
		r.byName[path.Base(file)] = append(r.byName[path.Base(file)], file)
	}
	if r.Tree == nil {
		return
	}
	entries := 0
	// The visit returns no error of its own: what cannot be listed is left out.
	_ = fs.WalkDir(r.Tree, ".", func(file string, entry fs.DirEntry, _ error) error {
		switch entries++; {
		case entry == nil || entries > maxEntries:
			return fs.SkipAll
		case entry.IsDir() && file != "." && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(generatedDirs, entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && !changed[file]:
			r.byName[entry.Name()] = append(r.byName[entry.Name()], file)
		}
		return nil
	})
}
