// Package paths turns the file names in a log, which may be absolute on another
// machine or bare, into paths relative to the repository.
package paths

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// checkouts matches the directories that CI services check a repository out in.
var checkouts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`/(?:home|Users)/[^/]+/work/[^/]+/[^/]+`, `[A-Za-z]:/a/[^/]+/[^/]+`, `/__w/[^/]+/[^/]+`, `.*/_work/[^/]+/[^/]+`, `/github/workspace`,
		`/(?:home|Users)/travis/build/[^/]+/[^/]+`, `/builds/[^/]+/[^/]+`, `/home/circleci/(?:project|repo)`,
		`.*/jenkins[^/]*(?:/agent)?/workspace/[^/]+`, `/opt/atlassian/pipelines/agent/build`,
	}, "|") + `)/`)
})

var homes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w.~-])(?:(?:/home|/Users|[A-Za-z]:[/\\]+Users)[/\\]+[^/\\\s:'"()]+|/root\b)`)
})

// A Resolver knows a repository by its workspace, its patch and its log. It is
// not safe for concurrent use.
type Resolver struct {
	Roots      []string // the workspace's absolute paths, the surest first
	Changed    []string // the patch's files
	Tree       fs.FS    // the workspace, or nil
	GoPackages []string // the import paths that the log names

	byName map[string][]string // Tree's files; built when first needed
}

func slashed(file string) string {
	file = strings.ReplaceAll(strings.TrimPrefix(file, "file://"), `\`, "/")
	if len(file) > 3 && file[0] == '/' && file[2] == ':' { // from a file URL
		file = file[1:]
	}
	return file
}

// IsAbsolute reports whether file is absolute on Unix or on Windows.
func IsAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || len(file) > 2 && (file[1:3] == ":/" || file[1:3] == `:\`)
}

// Learn looks for the repository's root in an absolute path: the path may end
// in one of the patch's files or the workspace's, or start as CI checkouts do.
func (r *Resolver) Learn(file string) {
	file = slashed(file)
	if _, known := r.underRoot(file); known || !IsAbsolute(file) {
		return
	}
	root := checkouts().FindString(file)
	longest := 0
	for _, changed := range r.Changed {
		if len(changed) > longest && strings.HasSuffix(file, "/"+changed) && (root == "" || strings.Contains(changed, "/")) {
			root, longest = file[:len(file)-len(changed)], len(changed)
		}
	}
	for i := 0; root == "" && i < len(file); i++ {
		if file[i] == '/' && r.exists(file[i+1:]) {
			root = file[:i]
		}
	}
	if root != "" {
		r.Roots = append(r.Roots, root)
	}
}

func (r *Resolver) underRoot(file string) (string, bool) {
	for _, root := range r.Roots {
		root = strings.TrimSuffix(slashed(root), "/") + "/"
		// Windows tools disagree on the case of a drive's letter.
		if root != "/" && len(file) >= len(root) && strings.EqualFold(file[:2], root[:2]) && file[2:len(root)] == root[2:] {
			return file[len(root):], true
		}
	}
	return "", false
}

func (r *Resolver) exists(file string) bool {
	if r.Tree == nil || !fs.ValidPath(file) {
		return false
	}
	info, err := fs.Stat(r.Tree, file)
	return err == nil && info.Mode().IsRegular()
}

// File resolves a path that may be absolute, or relative to some directory of
// the repository. One outside the repository only loses its home directory.
func (r *Resolver) File(file string) string {
	if file == "" {
		return ""
	}
	file = path.Clean(slashed(file))
	if IsAbsolute(file) {
		if rel, ok := r.underRoot(file + "/"); ok {
			return strings.TrimSuffix(rel, "/")
		}
		return r.Text(file)
	}
	if slices.Contains(r.Changed, file) || r.exists(file) {
		return file
	}
	suffix := file
	for strings.HasPrefix(suffix, "../") { // as from a build directory
		suffix = suffix[len("../"):]
	}
	// What stands before a space may be some wrapper's words, and no part of the path.
	return cmp.Or(r.only(suffix, ""), r.only(suffix[strings.LastIndexByte(suffix, ' ')+1:], ""), file)
}

// only is the one known file that ends in suffix, or "". Among several, it takes
// the one in a directory named module.
func (r *Resolver) only(suffix, module string) string {
	var found []string
	for _, file := range r.named(path.Base(suffix)) {
		if strings.HasSuffix("/"+file, "/"+suffix) {
			found = append(found, file)
		}
	}
	if len(found) > 1 && module != "" {
		found = slices.DeleteFunc(found, func(file string) bool { return !strings.Contains("/"+file, "/"+module+"/") })
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(file string) bool { return !slices.Contains(r.Changed, file) })
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// Text makes the paths in a line relative, and hides home directories.
func (r *Resolver) Text(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	for _, root := range r.Roots {
		if root = strings.TrimSuffix(slashed(root), "/"); root != "" {
			text = cutRoot(text, "file://"+root+"/")
			text = cutRoot(text, root+"/")
			text = cutRoot(text, strings.ReplaceAll(root+"/", "/", `\`))
		}
	}
	if !strings.Contains(text, "/home") && !strings.Contains(text, "Users") && !strings.Contains(text, "/root") {
		return text
	}
	return homes().ReplaceAllString(text, "$1~")
}

// cutRoot removes root wherever it starts a path: /app/ is no root in src/app/.
func cutRoot(text, root string) string {
	for from := 0; ; {
		i := strings.Index(text[from:], root)
		if i < 0 {
			return text
		}
		if from += i; from == 0 || strings.IndexByte(" \t\"'`([{<=:,", text[from-1]) >= 0 {
			text = text[:from] + text[from+len(root):]
		} else {
			from++
		}
	}
}
