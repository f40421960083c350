package blame

import (
	"path"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

// manifests are the files that declare dependencies, plugins and tasks, as
// patterns for their base names, by build system.
var manifests = map[string][]string{
	"GO":     {"go.mod", "go.sum", "go.work", "modules.txt"},
	"MAVEN":  {"pom.xml", "extensions.xml"},
	"GRADLE": {"*.gradle", "*.gradle.kts", "*.versions.toml", "gradle.properties", "*.lockfile"},
	"NODE":   {"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock"},
	"GENERIC": {
		"Cargo.toml", "Cargo.lock", "requirements*.txt", "pyproject.toml", "setup.py", "setup.cfg", "poetry.lock", "uv.lock",
		"Makefile", "CMakeLists.txt",
	},
}

// configurations change what the tools check, without being code or manifests.
var configurations = []string{
	"tsconfig*.json", ".eslintrc*", "eslint.config.*", ".prettierrc*", "prettier.config.*", ".golangci.*", "staticcheck.conf",
	"jest.config.*", "vite*.config.*", "webpack.config.*", "babel.config.*", "pytest.ini", "checkstyle*.xml", "*rustfmt.toml", "clippy.toml",
}

func matchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, path.Base(file)) // the patterns are well formed
		return ok
	})
}

func isLockfile(file string) bool {
	return strings.Contains(path.Base(file), "lock") || path.Ext(file) == ".sum"
}

// changedManifests lists each build system's manifests in a patch, lockfiles last.
func changedManifests(patch *buildlog.Patch) map[string][]*buildlog.ChangedFile {
	changed := map[string][]*buildlog.ChangedFile{}
	for system, patterns := range manifests {
		for _, locks := range []bool{false, true} {
			for i, file := range patch.Files {
				if isLockfile(file.Path) == locks && matchesAny(patterns, file.Path) {
					changed[system] = append(changed[system], &patch.Files[i])
				}
			}
		}
	}
	return changed
}

// byManifest links an error to the change of the dependency, plugin or script
// that it is about. A change to some other one does not count.
func (c *changes) byManifest(d *buildlog.Diagnostic) *Error {
	changed := c.manifests[d.BuildSystem]
	for _, file := range changed {
		for _, subject := range d.Subjects {
			if line := changeOf(file, subject); line > 0 {
				return link(d, ManifestRelated, directLink, buildlog.Place{File: file.Path, Line: line}, "the patch changes %s in %s", subject, file.Path)
			}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	file := changed[0]
	if own := c.files[d.File]; slices.Contains(changed, own) {
		file = own
	}
	origin := buildlog.Place{File: file.Path, Line: nearest(file, d.Line)}
	switch {
	case file.Path == d.File && d.Line > 0 && distance(origin.Line, d.Line) <= 1:
		return link(d, ManifestRelated, directLink, origin, "it is where the patch changes %s", file.Path)
	case d.Kind == buildlog.DependencyError && (len(d.Subjects) == 0 || len(file.Hunks) == 0), d.Kind == buildlog.PolicyError && d.Code != "coverage":
		return link(d, ManifestRelated, firmLink, origin, "the patch changes the dependencies in %s", file.Path)
	case isCodeFailure(d.Kind):
		return link(d, ManifestRelated, weakLink, origin, "the patch changes %s, which it may depend on", file.Path)
	}
	return nil
}

// changeOf is the line at which a manifest's entry for subject changes, or 0.
func changeOf(file *buildlog.ChangedFile, subject string) int {
	name, version := splitSubject(subject)
	for _, hunk := range file.Hunks {
		for i, line := range hunk.Lines {
			if line.Op == ' ' {
				continue
			}
			// A version may be set in a property, far from the name.
			setsVersion := line.Op == '+' && version != "" && mentions(line.Text, version) && !isEntry(line.Text) && entryOf(hunk.Lines, i) == ""
			if setsVersion || declares(line.Text, name) || declares(entryOf(hunk.Lines, i), name) {
				return line.Number
			}
		}
	}
	return 0
}

// splitSubject reads group:artifact:jar:1.0 as artifact and 1.0.
func splitSubject(subject string) (name, version string) {
	parts := strings.Split(subject, ":")
	if len(parts) < 2 || len(parts) == 2 && !strings.Contains(parts[0], ".") { // a script such as build:web
		return subject, ""
	}
	for _, part := range parts[2:] {
		if part != "" && '0' <= part[0] && part[0] <= '9' {
			version = part
		}
	}
	return strings.TrimSuffix(parts[1], ".gradle.plugin"), version
}

// isEntry reports whether a line names a Gradle dependency in full.
func isEntry(line string) bool { return strings.Count(line, ":") >= 2 }

// entryOf is the line that names the entry whose version, checksum or scope is
// on line i, for formats that spread an entry over several lines.
func entryOf(lines []buildlog.PatchLine, i int) string {
	own := strings.TrimLeft(lines[i].Text, " \t\"<")
	if !slices.ContainsFunc([]string{"version", "scope>", "type>", "classifier>", "integrity", "resolved", "checksum"}, func(key string) bool { return strings.HasPrefix(own, key) }) {
		return ""
	}
	for _, line := range slices.Backward(lines[:i]) {
		text := strings.TrimSpace(line.Text)
		if strings.Contains(text, "<artifactId>") || strings.HasPrefix(text, "name = ") || strings.HasSuffix(text, "{") || strings.HasSuffix(text, ":") {
			return text
		}
	}
	return ""
}

// declares reports whether a manifest's line names a dependency, or the module or
// package that contains it.
func declares(line, name string) bool {
	for !mentions(line, name) {
		parent := path.Dir(name)
		if parent == "." || parent == name || strings.HasPrefix(parent, "@") && !strings.Contains(parent, "/") || strings.Contains(parent, ".") && !strings.Contains(parent, "/") {
			return false
		}
		name = parent
	}
	return true
}

// mentions reports whether text has name as a whole: left-pad does not have pad.
func mentions(text, name string) bool {
	text = strings.ReplaceAll(text, "node_modules/", " ")
	inName := func(r rune) bool { return isWordRune(r) || strings.ContainsRune("-./", r) }
	for rest := text; name != ""; {
		before, after, ok := strings.Cut(rest, name)
		if !ok {
			break
		}
		if strings.TrimRightFunc(before, inName) == before && strings.TrimLeftFunc(after, inName) == after {
			return true
		}
		rest = rest[len(before)+len(name)-1:]
		if len(name) == 1 {
			rest = rest[1:]
		}
	}
	return false
}

// byNewImport links a missing dependency to the line of code that starts to use it,
// or to the file that was it.
func (c *changes) byNewImport(d *buildlog.Diagnostic) *Error {
	if d.Kind == buildlog.PolicyError && d.Code == "coverage" {
		return c.byReach(d)
	}
	if e := c.byPlace(d); e != nil && e.Confidence >= exactLink {
		return e
	}
	for _, name := range c.sources {
		if slices.ContainsFunc(d.Subjects, func(subject string) bool { return provides(name, subject) }) {
			return link(d, DownstreamCallsite, fileLink, buildlog.Place{File: name}, "it needs %s, which the patch changes or removes", name)
		}
		for _, hunk := range c.files[name].Hunks {
			for _, line := range hunk.Lines {
				uses := func(subject string) bool { return mentions(line.Text, subject) }
				if line.Op == '+' && (isImport(line.Text) || path.Ext(name) == ".go") && slices.ContainsFunc(d.Subjects, uses) {
					return link(d, NearChangedHunk, directLink, buildlog.Place{File: name, Line: line.Number}, "the patch imports it in %s", name)
				}
			}
		}
	}
	if file := c.files[d.File]; file != nil && len(file.Hunks) == 0 {
		return link(d, InChangedFile, fileLink, buildlog.Place{File: file.Path}, "it is in %s, which the patch adds", file.Path)
	}
	return nil
}

// provides reports whether a file is, or is in, the project's own package or
// module of that name. Go and Python miss one as they would a dependency.
func provides(file, name string) bool {
	switch path.Ext(file) {
	case ".go":
		return strings.HasSuffix(name, "/"+path.Dir(file))
	case ".py":
		return stem(file) == name || stem(file) == "__init__" && path.Base(path.Dir(file)) == name
	}
	return false
}

// byConfiguration links an error to a change in what the tools are told to check.
func (c *changes) byConfiguration(d *buildlog.Diagnostic) *Error {
	if c.settings == "" || !isCodeFailure(d.Kind) {
		return nil
	}
	return link(d, ManifestRelated, weakLink, buildlog.Place{File: c.settings}, "the patch changes the settings in %s", c.settings)
}

// locateInManifest gives an error that has no place of its own the manifest's line
// which caused it. The log's diagnostic stays as it is.
func (e *Error) locateInManifest() {
	if e.Correlation != ManifestRelated || e.Confidence < firmLink {
		return
	}
	if e.File == "" || e.Line == 0 && path.Base(e.File) == path.Base(e.Origin.File) {
		located := *e.Diagnostic
		located.Place = e.Origin
		e.Diagnostic = &located
	}
}
