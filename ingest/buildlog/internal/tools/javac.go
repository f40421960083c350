package tools

import "strings"

func javacRules() []rule {
	return []rule{
		{[]string{"warnings found and -Werror specified", "^Failing due to -Werror"}, (*scan).fatalWarnings},
		{[]string{".java:", ".kt:", ".kts:", ".scala:", ".groovy:"}, (*scan).jvmDiagnostic},
	}
}

func (s *scan) fatalWarnings(string) int {
	s.promote(Compile)
	return 1
}

var lintRuleName = lazy(`\[(\w+)\]$|^\(\w+\) (\w+):`)

// jvmDiagnostic reads javac, kotlinc, scalac and Checkstyle, alone or under Maven
// or Gradle.
func (s *scan) jvmDiagnostic(text string) int {
	if strings.HasPrefix(text, "at ") {
		return 0
	}
	text, isCheckstyle := strings.CutPrefix(text, "[ant:checkstyle] ")
	level, text := cutLevel(text)
	if hasPrefix(text, "e: ", "w: ") {
		level, text = map[byte]string{'e': "ERROR", 'w': "WARNING"}[text[0]], text[3:]
	}
	where, message, ok := cutLocation(text)
	if !ok {
		return 0
	}
	if rest, found := strings.CutPrefix(message, "error: "); found {
		level, message = "ERROR", rest
	} else if rest, found := strings.CutPrefix(message, "warning: "); found {
		level, message = "WARNING", rest
	}
	f := Finding{Kind: jvmPluginKind(s.jvm.task, Compile), Tool: "javac", Frame: where, Message: message}
	switch level {
	case "ERROR", "error":
	case "WARNING", "WARN", "warn":
		f.Standing = Warning
	default:
		return 0
	}
	if strings.Contains(where.File, ".kt") {
		f.Tool = "kotlinc"
	}
	if isCheckstyle || f.Kind == Lint {
		f.Kind, f.Tool, f.Code = Lint, "jvm lint", lintRuleName.first(message)
		return s.report(f, 0, 1)
	}
	return s.report(f, 0, s.javacDetail(&f))
}

// javacDetail adds the lines under a message to it, and returns their end.
func (s *scan) javacDetail(f *Finding) int {
	end := 1
	if _, under := cutLevel(s.line(2)); isCarets(under) {
		end = 3
	}
	for ; end < maxCited; end++ {
		_, text := cutLevel(s.line(end))
		if !hasPrefix(text, "symbol:", "symbol  :", "location:", "required:", "found:", "reason:") {
			break
		}
		if strings.HasPrefix(text, "symbol") {
			_, symbol, _ := strings.Cut(text, ":")
			f.Message += ": " + trim(symbol)
		}
	}
	return end
}

// cutLevel removes Maven's "[ERROR] " and the like.
func cutLevel(text string) (level, rest string) {
	if end := strings.IndexByte(text[:min(len(text), len("[WARNING]"))], ']'); end > 1 && text[0] == '[' && isLetter(text[1]) {
		return text[1:end], trim(text[end+1:])
	}
	return "", text
}
