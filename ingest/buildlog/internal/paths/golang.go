package paths

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// forges name a module by host, owner and repository.
var forges = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"}

// GoFile resolves a file that Go names without its directory, given the import
// path of its package.
func (r *Resolver) GoFile(file, pkg string) string {
	name := path.Clean(slashed(file))
	if pkg == "" || pkg == "command-line-arguments" {
		return r.File(file)
	}
	if strings.Contains(name, "/") {
		if rest, ok := strings.CutPrefix(name, pkg+"/"); ok { // built with -trimpath
			return path.Join(r.goDir(pkg, rest), rest)
		}
		return r.File(file)
	}
	if file != name && (slices.Contains(r.Changed, name) || r.exists(name)) { // the compiler's ./main.go
		return name
	}
	return path.Join(r.goDir(pkg, name), name)
}

// goDir finds a package's directory, by the surest means that there is.
func (r *Resolver) goDir(pkg, name string) string {
	if dir, ok := r.goDirByModule(pkg); ok {
		return dir
	}
	best := ""
	for _, file := range slices.Concat(r.named(name), r.Changed) {
		if dir := path.Dir(file); len(dir) > len(best) && strings.HasSuffix("/"+pkg, "/"+dir) {
			best = dir
		}
	}
	if best != "" {
		return best
	}
	if dir, ok := strings.CutPrefix(pkg+"/", r.goModule(pkg)+"/"); ok {
		return dir
	}
	return ""
}

func (r *Resolver) goDirByModule(pkg string) (dir string, found bool) {
	if r.Tree == nil {
		return "", false
	}
	longest := 0
	for _, file := range r.named("go.mod") {
		if !r.exists(file) {
			continue
		}
		text, err := fs.ReadFile(r.Tree, file)
		modulePath := modfile.ModulePath(text)
		if rest, ok := strings.CutPrefix(pkg+"/", modulePath+"/"); ok && err == nil && len(modulePath) > longest {
			dir, found, longest = path.Join(path.Dir(file), rest), true, len(modulePath)
		}
	}
	return dir, found
}

// goModule guesses the path of pkg's module from the patch and the other packages.
func (r *Resolver) goModule(pkg string) string {
	for _, other := range r.GoPackages {
		for _, file := range r.Changed {
			if prefix, ok := strings.CutSuffix(other, "/"+path.Dir(file)); ok && strings.HasPrefix(pkg+"/", prefix+"/") {
				return prefix
			}
		}
	}
	parts := strings.Split(pkg, "/")
	n := 1
	switch {
	case slices.Contains(forges, parts[0]):
		n = 3
	case strings.Contains(parts[0], "."):
		n = max(2, r.sharedParts(parts))
	}
	n = min(n, len(parts))
	if n < len(parts) {
		if _, major, _ := module.SplitPathVersion(strings.Join(parts[:n+1], "/")); major != "" {
			n++
		}
	}
	return strings.Join(parts[:n], "/")
}

// sharedParts counts the leading elements that all the log's packages have in
// common, short of a conventional directory. A lone package tells nothing else.
func (r *Resolver) sharedParts(parts []string) int {
	n, others := len(parts), false
	for _, other := range r.GoPackages {
		theirs := strings.Split(other, "/")
		shared := 0
		for shared < min(n, len(theirs)) && theirs[shared] == parts[shared] {
			shared++
		}
		n, others = shared, others || !slices.Equal(theirs, parts)
	}
	if i := slices.IndexFunc(parts[:n], func(part string) bool { return part == "internal" || part == "pkg" || part == "cmd" }); i >= 0 {
		return i
	}
	if !others {
		return 0
	}
	return n
}
