package blame

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/ingest/redact"
)

// The strengths of a link between an error and the patch.
const (
	weakLink   = 0.4  // the patch could reach it; enough unless something speaks against
	firmLink   = 0.6  // the patch touches what it is about
	fileLink   = 0.75 // it is in a changed file
	directLink = 0.85 // the patch removed what it misses, or changed a line close by
	exactLink  = 0.95 // it is on a changed line
)

const (
	// nearLines is about a short function's length.
	nearLines = 10
	// minName keeps names such as "of" and "get" from linking everything.
	minName = 4
)

// correlate finds the strongest link between d and the patch.
func (c *changes) correlate(d *buildlog.Diagnostic) *Error {
	if c.patch == nil {
		return &Error{Diagnostic: d, Correlation: Unknown, Reason: "no patch was given"}
	}
	best := &Error{Diagnostic: d, Correlation: Unknown, Reason: "nothing links it to the patch"}
	var links []func(*buildlog.Diagnostic) *Error
	kind := d.Kind
	if d.IsGuess() { // a guess is linked by its place alone, whatever it looks like
		kind = buildlog.UnknownError
	}
	switch kind {
	case buildlog.InfrastructureError:
	case buildlog.DependencyError, buildlog.PluginError, buildlog.PolicyError, buildlog.ModuleSelectionError:
		links = append(links, c.byManifest, c.byNewImport)
	case buildlog.UnknownError, buildlog.LintError, buildlog.FormatError:
		links = append(links, c.byPlace, c.byConfiguration)
	default:
		links = append(links, c.byPlace, c.bySymbol, c.byManifest, c.bySubject, c.byImport, c.byReach, c.byConfiguration)
	}
	for _, try := range links {
		if best.Confidence >= directLink {
			break
		}
		if e := try(d); e != nil && e.Confidence > best.Confidence {
			best = e
		}
	}
	// The patch's file names have not been through the log's reader.
	best.Reason, best.Origin.File = redact.Safe(best.Reason), redact.Safe(best.Origin.File)
	return best
}

func link(d *buildlog.Diagnostic, how Correlation, confidence float64, origin buildlog.Place, format string, args ...any) *Error {
	return &Error{Diagnostic: d, Correlation: how, Confidence: confidence, Origin: origin, Reason: fmt.Sprintf(format, args...)}
}

// byPlace links an error that lies in a changed file, or whose stack passes through one.
func (c *changes) byPlace(d *buildlog.Diagnostic) *Error {
	var best *Error
	for i, place := range append([]buildlog.Place{d.Place}, d.Stack...) {
		file := c.files[place.File]
		if file == nil {
			continue
		}
		subject, origin := "it is", buildlog.Place{File: file.Path, Line: nearest(file, place.Line)}
		if i > 0 {
			subject = "its stack is"
		}
		e := link(d, InChangedFile, fileLink, origin, "%s in %s, which the patch changes", subject, file.Path)
		switch gap := distance(origin.Line, place.Line); {
		case place.Line == 0 || origin.Line == 0:
		case gap == 0:
			e = link(d, NearChangedHunk, exactLink, origin, "%s on line %d of %s, which the patch changes", subject, place.Line, file.Path)
		case gap <= nearLines:
			e = link(d, NearChangedHunk, directLink, origin, "%s close to the patch's change at %s:%d", subject, file.Path, origin.Line)
		}
		if best == nil || e.Confidence > best.Confidence {
			best = e
		}
	}
	return best
}

// bySymbol links an error that names something which the patch removed or changed.
func (c *changes) bySymbol(d *buildlog.Diagnostic) *Error {
	if origin, ok := c.removed[d.Symbol]; ok {
		return link(d, DownstreamCallsite, directLink, origin, "the patch removes %s from %s", d.Symbol, origin.File)
	}
	if origin, ok := c.declared[d.Symbol]; ok {
		return link(d, DownstreamCallsite, directLink, origin, "the patch changes %s in %s", d.Symbol, origin.File)
	}
	// In prose any word could be a function's name, so it must look like code.
	for _, word := range words(d.Message) {
		origin, ok := c.declared[word]
		if ok && len(word) >= minName && sameLanguage(origin.File, d.File) && (d.Test == "" || strings.Contains(d.Message, word+"(")) {
			return link(d, DownstreamCallsite, firmLink, origin, "it names %s, which the patch changes in %s", word, origin.File)
		}
	}
	if gone := missingFile(d.Message); gone != "" {
		if files := c.byStem[strings.ToLower(gone)]; len(files) > 0 {
			return link(d, DownstreamCallsite, fileLink, buildlog.Place{File: files[0]}, "it needs %s, which the patch changes or removes", files[0])
		}
	}
	return nil
}

// missingFile is the stem of the relative import that a message quotes, or "".
func missingFile(message string) string {
	for part := range strings.FieldsFuncSeq(message, func(r rune) bool { return r == '\'' || r == '"' }) {
		if strings.HasPrefix(part, "./") || strings.HasPrefix(part, "../") {
			return stem(part)
		}
	}
	return ""
}

func sameLanguage(a, b string) bool { return b == "" || languageOf(a) == languageOf(b) }

func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

// subjectOf is the name of what a test file tests: cart for cart.test.js,
// test_cart.py, cart_test.go and CartTest.java.
func subjectOf(file string) string {
	name := strings.TrimPrefix(stem(file), "test_")
	for _, suffix := range []string{"_test", "_spec", "Tests", "Test", "IT", "Spec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.ToLower(name)
}

// bySubject links a test of a changed file, and any error in a changed Go package.
func (c *changes) bySubject(d *buildlog.Diagnostic) *Error {
	if path.Ext(d.File) == ".go" || d.File == "" && d.Package != "" {
		dir := path.Dir(d.File)
		for _, pkg := range c.goPackages {
			if d.File != "" && dir == pkg.dir || d.File == "" && strings.HasSuffix(d.Package, "/"+pkg.dir) {
				return link(d, DownstreamCallsite, firmLink, c.firstChange(pkg.file), "the patch changes %s, in the same package", pkg.file)
			}
		}
	}
	if d.Test == "" {
		return nil
	}
	for _, test := range append([]buildlog.Place{d.Place}, d.Stack...) {
		for _, file := range c.byStem[subjectOf(test.File)] {
			if sameLanguage(file, test.File) {
				return link(d, DownstreamCallsite, firmLink, c.firstChange(file), "it tests %s, which the patch changes", file)
			}
		}
	}
	return nil
}

// byReach is the link of last resort: the patch changes code of the same language.
// That says little of a test which lies beside its own, unchanged, subject.
func (c *changes) byReach(d *buildlog.Diagnostic) *Error {
	if d.Kind == buildlog.Timeout || d.Test != "" && !livesApart(d.File) {
		return nil
	}
	for _, file := range c.byLanguage {
		if sameLanguage(file, d.File) {
			return link(d, DownstreamCallsite, weakLink, buildlog.Place{File: file}, "the patch changes %s, which it may depend on", file)
		}
	}
	return nil
}

func livesApart(testFile string) bool {
	if path.Ext(testFile) == ".go" {
		return false
	}
	return !strings.Contains(testFile, "/") || path.Ext(testFile) == ".rs" ||
		slices.ContainsFunc(strings.Split(path.Dir(testFile), "/"), func(dir string) bool {
			return strings.Contains(strings.ToLower(dir), "test") || dir == "spec" || dir == "e2e"
		})
}
