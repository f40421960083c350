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

// frameForms match one frame, each with the groups file, line and function.
var frameForms = [...]*regexp.Regexp{
	regexp.MustCompile(`(?m)^\s*File "(?P<file>[^"]+)", line (?P<line>\d+), in (?P<function>\S+)`),                // Python
	regexp.MustCompile(`(?m)^\s*at (?:\S+/)?(?P<function>[\w$.<>]+)\((?P<file>[\w$]+\.\w+):(?P<line>\d+)\)`),      // Java
	regexp.MustCompile(`(?m)^\s*at (?P<function>[^(\n]+)\(.*\) in (?P<file>.+):line (?P<line>\d+)`),               // .NET
	regexp.MustCompile(`(?m)^\s*\d+: (?P<function>\S+)\r?\n\s+at (?P<file>\S+\.rs):(?P<line>\d+)`),                // Rust
	regexp.MustCompile(`(?m)^\s*at (?:async )?(?:(?P<function>[^(\n]+) \()?(?P<file>[^\s()]+):(?P<line>\d+):\d+`), // JavaScript
	regexp.MustCompile(`(?m)^(?P<function>\S+?)(?:\([^()\n]*\))?\r?\n\s+(?P<file>\S+\.go):(?P<line>\d+)`),         // Go
	regexp.MustCompile("(?m)^\\s*(?:from )?(?P<file>\\S+\\.rb):(?P<line>\\d+):in [`'](?P<function>[^'\\n]+)'"),    // Ruby
	regexp.MustCompile(`(?m)^#\d+ (?P<file>\S+\.php)\((?P<line>\d+)\): (?P<function>[^(\n]+)`),                    // PHP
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
	for i, form := range &frameForms {
		frames := form.FindAllSubmatch(trace, -1)
		if i == 0 { // Python prints the innermost call last
			slices.Reverse(frames)
		}
		for _, frame := range frames {
			part := func(name string) string { return string(frame[form.SubexpIndex(name)]) }
			file, function := part("file"), part("function")
			if function != "panic" && !slices.ContainsFunc(libraryFiles, func(s string) bool { return strings.Contains(file, s) }) &&
				!slices.ContainsFunc(libraryFunctions, func(s string) bool { return strings.HasPrefix(function, s) }) {
				return strings.TrimSpace(file + ":" + part("line") + " " + function)
			}
		}
	}
	return ""
}
