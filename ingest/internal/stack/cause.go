package stack

import (
	"bytes"
	"slices"
)

// chainMarks are in a trace, escaped or not, whose error was raised for another.
var chainMarks = [...]string{"Caused by:", "---> ", "[cause]: ", " above exception", "[previous exception] "}

// HasCause reports whether a trace may tell of more than one error.
func HasCause(trace []byte) bool {
	return slices.ContainsFunc(chainMarks[:], func(mark string) bool { return bytes.Contains(trace, []byte(mark)) })
}

// lastCause returns the innermost of the causes that follow an error.
func lastCause(frames, firstFrame []byte) (stated []byte) {
	ruby := bytes.Contains(firstFrame, []byte(".rb:"))
	if !ruby && !HasCause(frames) {
		return nil
	}
	listed := false // below a bare "Caused by:", as Rust's anyhow and eyre write, each line is a cause
	for line := range bytes.Lines(frames) {
		text := bytes.TrimSpace(line)
		if listed = listed && hasPrefix(line, "   ") && len(text) > 0; listed {
			stated = bytes.TrimPrefix(bytes.TrimLeft(text, "0123456789"), []byte(": "))
			continue
		}
		if listed = string(text) == "Caused by:"; hasPrefix(line, "\tCaused by: ") { // of an error that was suppressed
			continue
		}
		if object, ok := bytes.CutPrefix(line, []byte("[previous exception] "+monologObject)); ok {
			stated = bytes.TrimSpace(object)
		} else if class, said := rubyHeadline(bytes.TrimSpace(line)); ruby && class != nil {
			stated = said
		} else if text, isCause := errorLine(line); isCause {
			stated = bytes.TrimSuffix(text, []byte(" {"))
		}
	}
	return stated
}

// firstOfChain returns the exception that began a chain of Python traces.
func firstOfChain(trace []byte) []byte {
	end := bytes.Index(trace, []byte(" above exception"))
	if end < 0 {
		return nil
	}
	for at := nextLine(trace, lastFrame(trace[:end])); at < end; at = nextLine(trace, at) {
		if line := lineAt(trace, at); endsPython(line) {
			return line
		}
	}
	return nil
}
