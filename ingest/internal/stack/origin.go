package stack

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// causeMarks introduce the error that led to the one above.
var causeMarks = [...]string{"Caused by: ", "caused by: ", "[cause]: ", "---> ", "cause: "}

// Errors yields the lines of a trace that state an error, without any mark that makes one a cause.
func Errors(trace []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(trace) {
			if line, _ = errorLine(line); line != nil && !yield(line) {
				return
			}
		}
	}
}

func errorLine(line []byte) (stated []byte, isCause bool) {
	text := bytes.TrimSpace(line)
	for _, mark := range &causeMarks {
		if hasPrefix(text, mark) {
			return text[len(mark):], true
		}
	}
	class, _ := Headline(text)
	if IsClass(class) || class != nil && len(text) > 0 && text[0] == line[0] && (bytes.IndexByte(class, '.') > 0 || string(class) == "Error") {
		return text, false
	}
	return nil, false
}

// Innermost returns the class and text of the error that a trace's others were
// raised for: the last cause or, as Python and PHP print it first, the first error.
func Innermost(trace []byte) string {
	var found []byte
	for line := range bytes.Lines(trace) {
		if stated, isCause := errorLine(line); isCause || found == nil {
			found = stated
		}
	}
	class, text := Headline(bytes.TrimSuffix(found, []byte(" {")))
	switch {
	case class == nil:
		return string(found)
	case len(text) == 0:
		return string(Short(class))
	}
	return string(Short(class)) + ": " + string(text)
}

// frameForms match one frame, each with the groups file, line and function. Only lines with the mark are tried.
var frameForms = [...]struct {
	mark string
	*regexp.Regexp
}{
	{`File "`, regexp.MustCompile(`(?m)^\s*File "(?P<file>[^"]+)", line (?P<line>\d+), in (?P<function>\S+)`)},             // Python
	{`at `, regexp.MustCompile(`(?m)^\s*at (?:\S+/)?(?P<function>[\w$.<>]+)\((?P<file>[\w$]+\.\w+):(?P<line>\d+)\)`)},      // Java
	{`:line `, regexp.MustCompile(`(?m)^\s*at (?P<function>[^(\n]+)\(.*\) in (?P<file>.+):line (?P<line>\d+)`)},            // .NET
	{`.rs:`, regexp.MustCompile(`(?m)^\s*\d+: (?P<function>\S+)\r?\n\s+at (?P<file>\S+\.rs):(?P<line>\d+)`)},               // Rust
	{`at `, regexp.MustCompile(`(?m)^\s*at (?:async )?(?:(?P<function>[^(\n]+) \()?(?P<file>[^\s()]+):(?P<line>\d+):\d+`)}, // JavaScript
	{`.go:`, regexp.MustCompile(`(?m)^(?P<function>\S+?)(?:\([^()\n]*\))?\r?\n\s+(?P<file>\S+\.go):(?P<line>\d+)`)},        // Go
	{`.rb:`, regexp.MustCompile("(?m)^\\s*(?:from )?(?P<file>\\S+\\.rb):(?P<line>\\d+):in [`'](?P<function>[^'\\n]+)'")},   // Ruby
	{`.php(`, regexp.MustCompile(`(?m)^#\d+ (?P<file>\S+\.php)\((?P<line>\d+)\): (?P<function>[^(\n]+)`)},                  // PHP
}

// Frames of a runtime or a library have one of these in their file, or start their function with one of those.
var (
	libraryFiles = strings.Fields(`node_modules/ node: internal/process/ internal/modules/ site-packages/ dist-packages/ /lib/python <frozen /vendor/ /gems/
		/lib/ruby/ <internal: /pkg/mod/ /go/src/runtime/ /go/src/net/ /usr/local/go/ /usr/lib/go /rustc/ /.cargo/ @v`)
	libraryFunctions = strings.Fields(`java. javax. jakarta. jdk. sun. com.sun. kotlin. kotlinx. scala. akka. reactor. feign. okhttp3. okio. redis.clients.
		io.netty. io.grpc. io.micrometer. io.lettuce. io.undertow. io.vertx. io.quarkus. io.opentelemetry. org.springframework. org.apache. org.hibernate.
		org.eclipse. org.postgresql. org.jboss. org.glassfish. org.aspectj. com.mysql. com.mongodb. com.zaxxer. com.google. com.fasterxml. com.netflix.
		com.rabbitmq. System. Microsoft. Npgsql. StackExchange. Grpc. runtime. runtime/ net/http. std:: core:: tokio::`)
)

// OwnFrame returns the frame of the program's own code that is nearest to where a trace's error was raised, as "file:line function".
func OwnFrame(trace []byte) string {
	lines := slices.Collect(bytes.Lines(trace))
	for i, form := range &frameForms {
		if !bytes.Contains(trace, []byte(form.mark)) {
			continue
		}
		twoLines := form.mark == ".rs:" || form.mark == ".go:" // the function stands above its file
		for n := range lines {
			if i == 0 { // Python prints the innermost call last
				n = len(lines) - 1 - n
			}
			text := lines[n]
			if !bytes.Contains(text, []byte(form.mark)) || isLibraryFunction(bytes.TrimPrefix(unindented(text), []byte("at "))) || isLibraryFile(text) {
				continue
			}
			if twoLines && n > 0 {
				text = slices.Concat(lines[n-1], text)
			}
			if frame := form.FindSubmatch(text); frame != nil {
				part := func(name string) []byte { return frame[form.SubexpIndex(name)] }
				if function := part("function"); string(function) != "panic" && !isLibraryFunction(function) {
					return strings.TrimSpace(string(part("file")) + ":" + string(part("line")) + " " + string(function))
				}
			}
		}
	}
	return ""
}

func isLibraryFile(text []byte) bool {
	return slices.ContainsFunc(libraryFiles, func(s string) bool { return bytes.Contains(text, []byte(s)) })
}

func isLibraryFunction(text []byte) bool {
	return slices.ContainsFunc(libraryFunctions, func(s string) bool { return hasPrefix(text, s) })
}
