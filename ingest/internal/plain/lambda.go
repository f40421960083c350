package plain

import "bytes"

// lambdaFailures are what the Lambda platform writes, with no level, when an invocation or its start fails.
var lambdaFailures = [...]string{"Status: timeout", "Status: error", "Status: failure", " Error: Runtime ", "Process exited before completing request"}

// LambdaFailed reports whether a message is the Lambda platform's word that a function timed out, crashed or was killed.
func LambdaFailed(message []byte) bool {
	first, rest := word(message)
	switch string(first) {
	case "REPORT", "INIT_REPORT", "RESTORE_REPORT", "RequestId:", "END":
		for _, failure := range &lambdaFailures {
			if bytes.Contains(rest, []byte(failure)) {
				return true
			}
		}
	}
	return hasPrefix(message, "Task timed out after ") || hasPrefix(rest, "Task timed out after ")
}
