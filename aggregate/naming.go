package aggregate

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/origin"
)

// A path names a service or an instance only beside all the other paths, which
// a tally of a part of the input does not know. So a tally keeps the path, behind
// a byte that no name holds, and the name is given when the tally is read out.
const pathMark = "\x00"

// appendPathService appends the key of a service: the group of its log's path, and what its records call themselves.
func appendPathService(key []byte, group string, claim ingest.Claim, own []byte) []byte {
	return append(append(append(append(key, pathMark...), group...), pathMark[0], byte(claim)), own...)
}

func splitPathService(key string) (group string, claim ingest.Claim, own string, ok bool) {
	rest, marked := strings.CutPrefix(key, pathMark)
	group, rest, _ = strings.Cut(rest, pathMark)
	if !marked || rest == "" || rest[0] > byte(ingest.OfProgram) {
		return "", 0, "", false
	}
	return group, ingest.Claim(rest[0]), rest[1:], true
}

// serviceKey is Name for a service that may stand for a path.
func serviceKey(raw []byte) string {
	if len(raw) > 0 && raw[0] == pathMark[0] {
		if group, claim, own, ok := splitPathService(string(raw)); ok {
			return string(appendPathService(nil, group, claim, []byte(Name([]byte(own)))))
		}
	}
	return Name(raw)
}

// pathInstance returns the key of an instance: its log, and the host that its records name.
func pathInstance(f logFile, host string) string {
	return pathMark + f.label + pathMark + f.file + pathMark + host
}

// names gives the names that a tally's keys stand for.
type names struct {
	byFile   map[string]origin.Name
	byGroup  map[string]string
	labelled bool // its logs come from several machines

	services  map[string]string
	instances sync.Map // of strings
}

func newNames(sources []*source) *names {
	n := &names{byGroup: map[string]string{}, services: map[string]string{}}
	var files []string
	for _, s := range sources {
		files, n.labelled = append(files, s.file), n.labelled || s.label != sources[0].label
	}
	slices.Sort(files)
	files = slices.Compact(files)
	n.byFile = origin.Names(files)
	for _, file := range files {
		n.byGroup[groupOf(file)] = n.byFile[file].Service
	}
	return n
}

// groupOf returns a path's group, short enough to leave room in a key for a name.
func groupOf(file string) string {
	group := origin.Group(file)
	return strings.ReplaceAll(group[max(0, len(group)-maxRawName/2):], pathMark, "/")
}

func (n *names) service(key string) string {
	group, claim, name, ok := splitPathService(key)
	if !ok {
		return key
	}
	if known, ok := n.services[key]; ok {
		return known
	}
	if fromPath := []byte(n.byGroup[group]); claim.YieldsTo([]byte(name), fromPath) {
		name = Name(fromPath)
	}
	n.services[key] = name
	return name
}

func (n *names) instance(key string) string {
	if !strings.HasPrefix(key, pathMark) {
		return key
	}
	if known, ok := n.instances.Load(key); ok {
		return known.(string)
	}
	label, rest, _ := strings.Cut(key[1:], pathMark)
	file, host, _ := strings.Cut(rest, pathMark)
	of := n.byFile[file]
	name := of.Instance
	switch {
	case ingest.HostIsInstance([]byte(host), []byte(of.Service), []byte(name)):
		name = host
	case n.labelled && (name == "" || name == of.Service):
		name = cmp.Or(label, name)
	case n.labelled && label != "":
		name = label + "/" + name
	}
	name = Name([]byte(name))
	n.instances.Store(key, name)
	return name
}
