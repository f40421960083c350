package blame

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

// languages groups the extensions of files that can refer to one another.
var languages = [][]string{
	{".go"}, {".rs"}, {".py", ".pyi"}, {".java", ".kt", ".scala", ".groovy"},
	{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"},
	{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm"},
	{".cs"}, {".swift"}, {".hs"}, {".rb"}, {".php"},
}

// languageOf is an index into languages, or -1.
func languageOf(file string) int {
	return slices.IndexFunc(languages, func(exts []string) bool { return slices.Contains(exts, path.Ext(file)) })
}

// declaration matches the name that a line declares, in most languages.
var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:func(?: \([^)]*\))?|function|def|fn|fun|class|interface|struct|enum|type|trait) +(\w+)` +
		`|^\s*(?:export +)(?:const|let|var) +(\w+)|^\s*(?:(?:public|protected|private|static|final) +)+[\w<>\[\], ?.]+ (\w+) *\(` +
		`|^[a-z_][\w *]*[ *](\w+)\([^;]*$|^\s+(?:readonly |pub )?(\w+)\??: [\w\[\]<>| ]+[;,]$`)
})

// changes is a patch, indexed for the questions that errors ask of it.
type changes struct {
	patch      *buildlog.Patch
	tree       fs.FS
	files      map[string]*buildlog.ChangedFile
	sources    []string            // the changed files that are code
	byLanguage []string            // the first of them in each language
	byStem     map[string][]string // those that are not Go, by their stem in lower case
	goPackages []goPackage
	manifests  map[string][]*buildlog.ChangedFile // by build system, lockfiles last
	settings   string                             // a changed file that says what a tool checks
	removed    map[string]buildlog.Place          // words that a hunk removes and does not put back
	declared   map[string]buildlog.Place          // names whose declarations or bodies change
	imports    map[string]string                  // by file, the changed file that it imports
}

// A goPackage is a directory, and the first Go file in it that the patch changes.
type goPackage struct{ dir, file string }

func indexPatch(patch *buildlog.Patch, tree fs.FS) *changes {
	c := &changes{
		patch: patch, tree: tree, files: map[string]*buildlog.ChangedFile{}, byStem: map[string][]string{},
		removed: map[string]buildlog.Place{}, declared: map[string]buildlog.Place{}, imports: map[string]string{},
	}
	if patch == nil {
		return c
	}
	c.manifests = changedManifests(patch)
	for i, file := range patch.Files {
		c.files[file.Path] = &patch.Files[i]
		if c.settings == "" && matchesAny(configurations, file.Path) {
			c.settings = file.Path
		}
		if languageOf(file.Path) < 0 {
			continue
		}
		c.indexSource(file.Path)
		for _, hunk := range file.Hunks {
			c.indexHunk(file.Path, hunk)
		}
	}
	return c
}

func (c *changes) indexSource(file string) {
	c.sources = append(c.sources, file)
	if !slices.ContainsFunc(c.byLanguage, func(first string) bool { return sameLanguage(first, file) }) {
		c.byLanguage = append(c.byLanguage, file)
	}
	if name, dir := strings.ToLower(stem(file)), path.Dir(file); path.Ext(file) != ".go" {
		c.byStem[name] = append(c.byStem[name], file)
	} else if !slices.ContainsFunc(c.goPackages, func(pkg goPackage) bool { return pkg.dir == dir }) {
		c.goPackages = append(c.goPackages, goPackage{dir, file})
	}
}

// firstChange is where the patch starts to change a file.
func (c *changes) firstChange(file string) buildlog.Place {
	return buildlog.Place{File: file, Line: nearest(c.files[file], 0)}
}

func (c *changes) indexHunk(file string, hunk buildlog.Hunk) {
	added := map[string]bool{}
	for _, line := range hunk.Lines {
		if line.Op == '+' && !isComment(line.Text) {
			for _, word := range words(line.Text) {
				added[word] = true
			}
		}
	}
	enclosing := declaredName(hunk.Section)
	for _, line := range hunk.Lines {
		if isComment(line.Text) {
			continue
		}
		if name := declaredName(line.Text); name != "" {
			enclosing = name
		}
		if line.Op == ' ' || strings.TrimSpace(line.Text) == "" {
			continue
		}
		place := buildlog.Place{File: file, Line: line.Number}
		setOnce(c.declared, enclosing, place)
		if line.Op == '-' {
			for _, word := range words(line.Text) {
				if !added[word] {
					setOnce(c.removed, word, place)
				}
			}
		}
	}
}

func setOnce(places map[string]buildlog.Place, name string, place buildlog.Place) {
	if _, ok := places[name]; !ok && name != "" {
		places[name] = place
	}
}

func declaredName(line string) string {
	if m := declaration().FindStringSubmatch(line); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "# ")
}

func isWordRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

// nearest is the changed line of a file that is closest to line, or 0.
func nearest(file *buildlog.ChangedFile, line int) int {
	best := 0
	for _, hunk := range file.Hunks {
		for _, l := range hunk.Lines {
			if l.Op != ' ' && (best == 0 || distance(l.Number, line) < distance(best, line)) {
				best = l.Number
			}
		}
	}
	return best
}

func distance(a, b int) int { return max(a-b, b-a) }
