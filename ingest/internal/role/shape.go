package role

import (
	"bytes"
	"slices"
	"strings"
)

// Absent reports whether a value is one of the ways to write that there is no error or class.
func Absent(value []byte) bool {
	switch string(value) {
	case "", "-", "0", "false", "null", "nil", "<nil>", "none", "None", "undefined", "NoneType: None", "{}", "[]":
		return true
	}
	return false
}

// Failed reports whether an Outcome's value says that the work failed.
func Failed(value []byte, form Form) bool {
	if form == Truth {
		return bytes.EqualFold(value, []byte("false"))
	}
	return len(value) > 0 && value[0]-'0' >= 10 && slices.ContainsFunc(failures, func(word string) bool { return strings.EqualFold(word, string(value)) })
}

// failures are the outcomes of jobs and cloud operations that failed, and gRPC's codes for a server's fault.
var failures = strings.Fields(`error errored fail failed failure fault timeout timedout timed_out crashed oomkilled
	internal unavailable deadlineexceeded deadline_exceeded dataloss data_loss`)

// OriginName returns the service that a pod, container, unit or log group is named after, if any.
func OriginName(name []byte, form Form) []byte {
	switch form {
	case Container:
		return containerOwner(bytes.TrimPrefix(name, []byte("/")))
	case Replica:
		return trimReplica(name)
	case Pod:
		return podOwner(name)
	case Unit:
		return bytes.TrimSuffix(name, []byte(".service"))
	case Group:
		return name[bytes.LastIndexByte(name, '/')+1:]
	}
	return name
}

// containerOwner takes off what Kubernetes, ECS and Compose add to a container's name.
func containerOwner(name []byte) []byte {
	const hex, shortID, ecsHash = "0123456789abcdef", 12, 20
	if rest, ok := bytes.CutPrefix(name, []byte("k8s_")); ok {
		name, _, _ = bytes.Cut(rest, []byte("_"))
	} else if task, ok := bytes.CutPrefix(name, []byte("ecs-")); ok && len(task)-len(bytes.TrimRight(task, hex)) == ecsHash {
		// The task's family, its revision, the container and a hash.
		for i := 1; i < len(task); i++ {
			if task[i-1] == '-' && task[i]-'0' < 10 {
				return task[:i-1]
			}
		}
	}
	if len(name) >= shortID && len(bytes.TrimLeft(name, hex)) == 0 {
		return nil
	}
	switch name = trimReplica(name); string(name) {
	case "app", "main", "application", "container", "default", "user-container":
		return nil
	}
	return name
}

// trimReplica takes the -1 or _1 off a name.
func trimReplica(name []byte) []byte {
	stem := name
	for len(stem) > 0 && stem[len(stem)-1]-'0' < 10 {
		stem = stem[:len(stem)-1]
	}
	if n := len(stem); n > 1 && n < len(name) && (stem[n-1] == '-' || stem[n-1] == '_') {
		return stem[:n-1]
	}
	return name
}

// Kubernetes draws a name's suffixes from digits and consonants, and older ones from hex digits.
const (
	drawnDigit = 1 << iota
	hexVowel
	notDrawn
)

var drawnKinds = func() (kinds [256]uint8) {
	for c := range kinds {
		kinds[c] = notDrawn
	}
	for letters, kind := range map[string]uint8{"bcdfghjklmnpqrstvwxz": 0, "0123456789": drawnDigit, "ae": hexVowel} {
		for _, c := range []byte(letters) {
			kinds[c] = kind
		}
	}
	return kinds
}()

func kindsIn(suffix []byte) (kinds uint8) {
	for _, c := range suffix {
		kinds |= drawnKinds[c]
	}
	return kinds
}

// podOwner takes off what Kubernetes adds to a workload's name: an ordinal, or
// five random characters that may follow a template's hash or a job's number.
func podOwner(pod []byte) []byte {
	dash := bytes.LastIndexByte(pod, '-')
	if dash < 1 || len(pod)-dash != len("-x2k4q") {
		return trimReplica(pod)
	}
	if before := bytes.LastIndexByte(pod[:dash], '-'); before > 0 && dash-before > 5 && dash-before <= 11 {
		if kinds := kindsIn(pod[before+1 : dash]); kinds&notDrawn == 0 && kinds&drawnDigit != 0 {
			return pod[:before]
		}
	}
	if kindsIn(pod[dash+1:])&(notDrawn|hexVowel) == 0 {
		return pod[:dash]
	}
	return pod
}

// NamesService reports whether a logger's name could be a service's, and not a module's or a class's.
func NamesService(logger []byte) bool {
	switch string(logger) {
	case "", "root", "main", "__main__", "default", "stdout", "stderr", "production", "staging", "local", "testing":
		return false
	}
	for _, c := range logger {
		if c-'a' >= 26 && c-'0' >= 10 && c != '-' && c != '_' {
			return false
		}
	}
	return logger[0]-'a' < 26
}

// TraceID returns the id in a trace field, or nothing if it is all zeros or not an id.
func TraceID(value []byte, form Form) []byte {
	const w3cPrefix, w3cID = len("00-"), 32
	if len(value) > w3cID {
		if value[w3cPrefix-1] == '-' && len(value) > w3cPrefix+w3cID && value[w3cPrefix+w3cID] == '-' {
			value = value[w3cPrefix : w3cPrefix+w3cID]
		} else if value[0] == 'p' && bytes.HasPrefix(value, []byte("projects/")) {
			value = value[bytes.LastIndexByte(value, '/')+1:]
		}
	}
	if form == Located && (len(value) < 8 || bytes.ContainsAny(value, " \n")) {
		return nil
	}
	if !IsBareTraceID(value) && (Absent(value) || len(bytes.Trim(value, "0-")) == 0) {
		return nil
	}
	return value
}

// IsBareTraceID reports whether value is surely an id and nothing more. One test
// of three bytes settles nearly all ids, without a branch that a random digit could sway.
func IsBareTraceID(value []byte) bool {
	const shortest, uuid = len("undefined") + 1, 36
	n := len(value)
	return n >= shortest && n <= uuid && value[2] != '-' && value[8] != '/' && (value[0]^'0')|(value[1]^'0')|(value[n-1]^'0') != 0
}

// IsPodName reports whether a host's name is one that Kubernetes made for a pod of a Deployment.
func IsPodName(host []byte) bool {
	return len(host) >= len("a-5d8f7-x2k4q") && hasTemplateHash(host)
}

// hasTemplateHash stays out of line so that IsPodName, which most hosts fail by their length, can be inlined.
//
//go:noinline
func hasTemplateHash(host []byte) bool {
	n := len(host)
	return host[n-len("-x2k4q")] == '-' && n-len(podOwner(host)) > len("-x2k4q")
}

// IsName reports whether value could name a machine or an instance.
func IsName(value []byte, form Form) bool {
	switch {
	case len(value) < len("a-1") && Absent(value):
		return false
	case form == Undotted:
		return !bytes.ContainsAny(value, ".:") && string(value) != "localhost"
	case form == Worded:
		return !bytes.ContainsAny(value, " /")
	}
	return true
}

// IsVersion reports whether value could be a program's version, and not a protocol's or a row's.
func IsVersion(value []byte) bool {
	const longestCounter = 6
	if len(value) > 2 && value[1] == '.' {
		return true
	}
	return (len(value) > longestCounter || len(bytes.Trim(value, "0123456789")) > 0) && !Absent(value) && !bytes.ContainsAny(value, " /")
}
