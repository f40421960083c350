package blame

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

const (
	// importsWithin is how far into a file its imports are looked for.
	importsWithin = 8 << 10
	// maxFollowed bounds the files whose imports are read for one log.
	maxFollowed = 200
)

// byImport links an error whose file, or Go package, imports a changed file.
func (c *changes) byImport(d *buildlog.Diagnostic) *Error {
	if c.tree == nil || !fs.ValidPath(d.File) || languageOf(d.File) < 0 {
		return nil
	}
	imported, known := c.imports[d.File]
	if !known && len(c.imports) < maxFollowed {
		imported = c.changedImport(d.File)
		c.imports[d.File] = imported
	}
	if imported == "" {
		return nil
	}
	return link(d, DownstreamCallsite, firmLink, c.firstChange(imported), "it imports %s, which the patch changes", imported)
}

func (c *changes) changedImport(file string) string {
	lines := c.importLines(file)
	if path.Ext(file) == ".go" {
		siblings, _ := fs.ReadDir(c.tree, path.Dir(file)) // none if the workspace is another project's
		for _, sibling := range siblings {
			if path.Ext(sibling.Name()) == ".go" {
				lines = append(lines, c.importLines(path.Join(path.Dir(file), sibling.Name()))...)
			}
		}
	}
	for _, changed := range c.sources {
		names := func(line string) bool { return slices.Contains(words(line), stem(changed)) }
		if path.Ext(changed) == ".go" {
			names = func(line string) bool { return strings.HasSuffix(line, "/"+path.Dir(changed)+`"`) }
		}
		if sameLanguage(changed, file) && !strings.HasSuffix(changed, "_test.go") && slices.ContainsFunc(lines, names) {
			return changed
		}
	}
	return ""
}

// importLines are the lines at the top of a file that bring in other code. A
// file that cannot be read has none.
func (c *changes) importLines(name string) []string {
	if info, err := fs.Stat(c.tree, name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := c.tree.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, importsWithin))
	var found []string
	for line := range strings.Lines(string(head)) {
		line = strings.TrimSpace(line)
		first, _, _ := strings.Cut(line, " ")
		if isImport(line) || first == "}" && strings.Contains(line, " from ") || path.Ext(name) == ".go" && strings.HasSuffix(line, `"`) {
			found = append(found, line)
		}
	}
	return found
}

func isImport(line string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return slices.Contains([]string{"import", "from", "use", "#include"}, first) || strings.Contains(line, "require(")
}
