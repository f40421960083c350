package paths

import (
	"path"
	"strings"
)

// A Class is what a log tells of a JVM source file.
type Class struct {
	File    string // its bare name
	Package string // may be unknown
	Module  string // the name of the module being built
	Dir     string // that module's directory, if known
	IsTest  bool
}

// ClassFile resolves a file that a stack trace names. If neither the patch nor
// the workspace has it, it goes by the standard layout.
func (r *Resolver) ClassFile(c Class) string {
	pkgDir := strings.ReplaceAll(c.Package, ".", "/")
	if file := r.only(path.Join(pkgDir, c.File), c.Module); file != "" {
		return file
	}
	dir := ""
	if c.Dir != "" {
		dir = r.File(c.Dir)
	}
	// A test mostly lies in the package and the module of the class that it is named for.
	for _, changed := range r.Changed {
		module, rest, ok := strings.Cut("/"+changed, "/src/")
		parts := strings.SplitN(rest, "/", 3) // main, java, com/acme/Invoice.java
		if !ok || len(parts) < 3 {
			continue
		}
		stem := strings.TrimSuffix(path.Base(changed), path.Ext(changed))
		if pkgDir == "" && strings.HasPrefix(c.File, stem) {
			pkgDir = path.Dir(parts[2])
		}
		if c.Dir == "" && (path.Dir(parts[2]) == pkgDir || path.Base(module) == c.Module) {
			dir = strings.TrimPrefix(module, "/")
		}
	}
	if pkgDir == "" {
		return c.File
	}
	set, language := "main", strings.TrimPrefix(path.Ext(c.File), ".")
	if c.IsTest {
		set = "test"
	}
	if language == "kt" {
		language = "kotlin"
	}
	if IsAbsolute(dir) || strings.HasPrefix(dir, "~") {
		dir = ""
	}
	return path.Join(dir, "src", set, language, pkgDir, c.File)
}
