// Package origin tells from a log's path which service and instance wrote it.
package origin

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Name says who wrote a log.
type Name struct {
	// Service is the program. Where a folder holds the logs of several, as
	// of a subsystem's daemons or a pod's sidecars, it is "folder/program".
	Service string
	// Instance is the host, pod or numbered process. That of a service with only one is the service.
	Instance string
}

// Group returns path without rotation and compression suffixes, dates, instance
// numbers and pod hashes. Paths of one group have one Service in every set.
func Group(path string) string { return locate(path).group() }

// Log returns a key that is equal for a log and its rotations, and for no other log.
func Log(path string) string {
	l := locate(path)
	key := l.file.text + ":" + l.channel
	for _, folder := range l.folders {
		key += "/" + folder.text
	}
	return key
}

// Names names each of paths so as to tell it from the others. The result does not
// depend on their order, nor on the folders that they all share, unless only such
// a folder can name them, as for nginx/access.log and nginx/error.log. A lone log,
// with its rotations, gets the zero Name unless a container runtime laid out its path.
func Names(paths []string) map[string]Name {
	logs := make([]location, len(paths))
	for i, path := range paths {
		logs[i] = locate(path)
	}
	t := newTree(logs)
	names := make(map[string]Name, len(paths))
	for i, path := range paths {
		names[path] = t.name(logs[i])
	}
	return names
}

// A tree is what a whole set of paths shows.
type tree struct {
	lone      bool
	shared    int                        // leading folders that say nothing, since all paths have them
	files     map[string]map[string]bool // by folder, the names of the programs in it
	hosts     map[string]bool            // the folders that are laid out as another is
	spellings map[string]map[string]bool // by key, the names with a number glued on
}

func newTree(logs []location) *tree {
	t := &tree{lone: true, shared: sharedFolders(logs), files: map[string]map[string]bool{},
		hosts: map[string]bool{}, spellings: map[string]map[string]bool{}}
	for _, l := range logs {
		first := logs[0]
		t.lone = t.lone && l.file == first.file && l.channel == first.channel && slices.Equal(l.folders, first.folders)
		if l.file.base != "" && l.file.kind != machine {
			add(t.files, keys(l.folders), l.file.base)
		}
		for _, p := range append(slices.Clip(l.folders), l.file) {
			if p.kind == glued {
				add(t.spellings, p.base, p.text)
			}
		}
	}
	alike := map[string][]string{}
	for folder, files := range t.files {
		layout := strings.Join(slices.Sorted(maps.Keys(files)), "/")
		alike[layout] = append(alike[layout], folder)
	}
	for _, folders := range alike {
		for _, folder := range folders {
			t.hosts[folder] = len(folders) > 1
		}
	}
	return t
}

func add(sets map[string]map[string]bool, key, member string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	sets[key][member] = true
}

// sharedFolders counts the leading folders of all logs, but for a last one that is their only name.
func sharedFolders(logs []location) int {
	logs = slices.DeleteFunc(slices.Clone(logs), func(l location) bool { return l.named })
	if len(logs) == 0 {
		return 0
	}
	shared := logs[0].folders
	for _, l := range logs {
		n := 0
		for n < min(len(shared), len(l.folders)) && shared[n] == l.folders[n] {
			n++
		}
		shared = shared[:n]
	}
	n := len(shared)
	if n == 0 || slices.ContainsFunc(logs, func(l location) bool {
		return len(l.folders) > n || l.file.base != "" && (l.channel == "" || !shared[n-1].in(programs))
	}) {
		return n
	}
	return n - 1
}

func (t *tree) name(l location) Name {
	if t.lone && !l.named {
		return Name{}
	}
	folders := l.folders
	if !l.named {
		folders = folders[t.shared:]
	}
	service, owner := t.service(l, folders)
	var instance []string
	for i, p := range folders {
		if i != owner || t.program(p) != p.text {
			instance = append(instance, p.text)
		}
	}
	switch p := l.file; {
	case p.kind == numbered && p.base == "" && service != "":
		instance = append(instance, service+"-"+p.text)
	case p.kind == machine || t.program(p) != p.text || p.isCopy() && owner >= 0 && folders[owner].in(programs):
		instance = append(instance, p.text)
	}
	return Name{service, cmp.Or(strings.Join(slices.Compact(instance), "/"), service)}
}

// service returns a log's service, and which of its own folders gave the name, or -1.
// It reads only what the logs of a group have in common.
func (t *tree) service(l location, folders []part) (name string, owner int) {
	file := t.program(l.file)
	for owner = len(folders) - 1; owner >= 0 && folders[owner].kind == machine; {
		owner--
	}
	if owner < 0 {
		if file == "" && len(folders) > 0 {
			file = folders[len(folders)-1].base
		}
		return cmp.Or(file, l.channel), -1
	}
	folder, at := folders[owner], keys(l.folders)
	switch name = t.program(folder); {
	case l.file.in(lodgers) && folder.in(programs) && !l.named:
		return file, owner
	case file == "" || l.file.kind == machine || strings.EqualFold(file, name) || folder.in(programs) && !l.named:
		return name, owner
	case l.file.in(vague):
		return name, owner
	case folder.kind == pod:
	case folder.kind != plain || l.file.in(programs) || t.hosts[at] || owner < len(folders)-1:
		return file, -1
	}
	if len(t.files[at]) == 1 {
		return name, owner
	}
	return name + "/" + file, owner
}

// program returns the name without its instance's number. A number that is glued
// on belongs to the name, as in s3, unless another name differs only in that.
func (t *tree) program(p part) string {
	if p.kind == glued && len(t.spellings[p.base]) == 1 {
		return p.text
	}
	return p.base
}
