package tools

import (
	"strings"
)

// packageErrors classifies what npm, pnpm and yarn say for themselves; the first
// row to match decides. Anything else from them wraps another tool's failure.
var packageErrors = []struct {
	kind    Kind
	phrases []string
}{
	{Selection, []string{"issing script", "ERR_PNPM_NO_SCRIPT", "RECURSIVE_RUN_NO_SCRIPT", "No workspaces found", "Unknown workspace", "error Command \"", "Couldn't find a script named", "Could not read package.json", "NO_IMPORTER_MANIFEST", "ERR_PNPM_NO_PKG_MANIFEST"}},
	{Infrastructure, []string{"code E50", "code E429", "code E401", "code E403", "code EACCES", "code EBADENGINE", "FETCH_50", "FETCH_401", "FETCH_403", "META_FETCH_FAIL", "UNSUPPORTED_ENGINE", "The engine \""}},
	{Dependency, []string{
		"ERESOLVE", "ETARGET", "E404", "EINTEGRITY", "EJSONPARSE", "EOVERRIDE", "ELOCKVERIFY", "are in sync", "can only install",
		"LOCKFILE", "NO_MATCHING_VERSION", "FETCH_404", "PEER_DEP_ISSUES", "WORKSPACE_PKG_NOT_FOUND", "TARBALL_INTEGRITY",
		"lockfile needs to be updated", "Couldn't find any versions", "Couldn't find package", ": Not found", "404 Not Found", "Integrity check failed",
		"YN0028", "YN0082", "YN0035", "YN0018",
	}},
}

var (
	packageCode   = lazy(`^code (\w+)|(ERR_PNPM_\w+)|(YN\d{4})`)
	packageNames  = lazy(`(?:^|[\s'"])(@?[a-z][\w.-]*(?:/[\w.-]+)?)@["^~<>=*\dn]|(?:versions for|find package) "(@?[^"@]+)|https?://\S+?/((?:@[\w.-]+(?:/|%2[fF]))?[\w.-]+)(?::? |$)`)
	packageScript = lazy(`issing script: "?([\w:.-]+)|Command "([^"]+)" not found|script named "([^"]+)"`)
	packageSelf   = lazy(`While resolving: \S+`)
)

func npmRules() []rule {
	return []rule{
		{[]string{"^npm ERR!", "^npm error"}, (*scan).npm},
		{[]string{"ERR_PNPM_"}, (*scan).pnpm},
		{[]string{"^error ", "^➤ YN00", "^Usage Error: "}, (*scan).yarn},
	}
}

func cutNPM(raw string) (string, bool) {
	if rest, ok := strings.CutPrefix(raw, "npm ERR!"); ok {
		return trim(rest), true
	}
	rest, ok := strings.CutPrefix(raw, "npm error")
	return trim(rest), ok
}

func (s *scan) npm(string) int {
	s.result.Failed = true
	var said []string
	end := s.until(0, func(raw string) bool {
		text, ok := cutNPM(trim(raw))
		if ok && text != "" && len(said) < maxCited {
			said = append(said, text)
		}
		return !ok
	})
	if len(said) == 0 {
		return end
	}
	// The rest is npm's advice, which is often to force the matter.
	text := strings.Join(said, " ")
	for _, advice := range []string{" Fix the upstream", " A complete log", " To see a list", " In most cases", " Clean install", " Note that you"} {
		text, _, _ = strings.Cut(text, advice)
	}
	s.packageFailure("npm", text, end)
	return end
}

func (s *scan) pnpm(text string) int {
	s.result.Failed = true
	end := s.until(1, func(raw string) bool { return contains(raw, "ERR_PNPM_", "ELIFECYCLE") })
	s.packageFailure("pnpm", strings.TrimSpace(strings.ReplaceAll(text, "\u2009", " ")), min(end, passageLines))
	return 1
}

func (s *scan) yarn(text string) int {
	if strings.HasPrefix(text, "error Command failed") || !hasPrefix(text, "error ", "➤", "Usage") {
		return 0
	}
	if !contains(text, "YN00", "Usage", "lockfile", `"`, "https://") || !s.packageFailure("yarn", text, 1) {
		return 0
	}
	return 1
}

// packageFailure reports a package manager's message if it is about its own work.
func (s *scan) packageFailure(tool, text string, end int) bool {
	f := Finding{Tool: tool, Message: text}
	for _, e := range packageErrors {
		if f.Kind == "" && contains(text, e.phrases...) {
			f.Kind = e.kind
		}
	}
	if f.Kind != Selection && fetchKind(text) == Infrastructure {
		f.Kind = Infrastructure
	}
	switch f.Kind {
	case "":
		return false
	case Selection:
		f.Subjects = packageScript.all(text)
	case Dependency:
		if !contains(text, "LOCKFILE", "lockfile") { // it is stale as a whole
			f.Subjects = packageNames.all(strings.ReplaceAll(packageSelf().ReplaceAllString(text, ""), "%2f", "/"))
		}
	}
	f.Code = packageCode.first(text)
	s.report(f, 0, end)
	return true
}
