package origin

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// A kind says what a folder's or file's name is made of.
type kind byte

const (
	plain    kind = '.' // api
	numbered kind = '#' // api-1, postgresql-15-main
	glued    kind = '+' // api1, but also s3 and apache2
	pod      kind = '*' // api-7d9f8b6c5-x2k4p
	machine  kind = '@' // host1, 10.0.0.7, db.example.com
)

// A part is the name of a folder or a file, without dates and extensions.
type part struct {
	text string
	base string // text without what tells one instance from the next
	kind kind
}

func (p part) key() string { return p.base + string(p.kind) }

func (p part) in(words map[string]bool) bool { return words[strings.ToLower(p.base)] }

// isCopy reports whether the name says which copy of a store it is, as db-primary does.
func (p part) isCopy() bool {
	return copies[strings.ToLower(p.base[strings.LastIndexAny(p.base, "-_.")+1:])]
}

// A location is a path, taken apart.
type location struct {
	folders []part
	file    part   // empty if the name is only a channel or a date
	channel string // access, error, out
	named   bool   // a container runtime laid the path out, so it names its writer even when alone
}

func (l location) group() string {
	group := keys(l.folders) + l.file.key() + ":" + l.channel
	if l.named {
		return "/" + group
	}
	return group
}

func keys(folders []part) string {
	var b strings.Builder
	for _, p := range folders {
		b.WriteString(p.key() + "/")
	}
	return b.String()
}

const (
	// Kubernetes leaves vowels and look-alike digits out of the names it generates.
	generated = `[bcdfghjklmnpqrstvwxz2456789]`
	uuid      = `[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}`
)

// patterns are compiled on first use, which keeps them out of start-up.
var patterns = sync.OnceValue(func() (p struct{ podFolder, podLink, docker, date, address, replica, number, glog, hosted *regexp.Regexp }) {
	p.podFolder = regexp.MustCompile(`(?:(?:^|/)pods/[^/_]+_([^/_]+)_[^/_]+|(?:^|/)[^/_]+_([^/_]+)_` + uuid + `)/([^/]+)/\d+\.log[^/]*$`)
	p.podLink = regexp.MustCompile(`(?:^|/)([^/_]+)_[^/_]+_([^/_]+)-[0-9a-f]{64}\.log[^/]*$`)
	p.docker = regexp.MustCompile(`(?:^|/)([0-9a-f]{12})[0-9a-f]{52}-json\.log[^/]*$`)
	p.date = regexp.MustCompile(`(?:^|[-_. =]|\B)(?:(?:19|20)\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:0[1-9]|[12]\d|3[01])` +
		`|\d\d[-_.]\d\d[-_.]20\d\d|20\d\d-(?:0[1-9]|1[0-2])\b|1\d{9})(?:[-_.:T ]?\d+)*Z?|-(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)$| \(\d+\)$|(?: -)? [cC]opy(?: \d+)?$|---supervisor-\w+$`)
	p.address = regexp.MustCompile(`^(?:\d+(?:\.\d+){3}|.+\.(?:com|net|org|io|internal|local|lan)|` + uuid + `|(?:i-)?[0-9a-f]{12,})$`)
	p.replica = regexp.MustCompile(`^(.+?)(?:-(?:` + generated + `{6,10}|[0-9a-f]{8,10})-[0-9a-z]{5}|-(` + generated + `{5})|[-_.](?:` + uuid + `|[0-9a-f]{12,}))$`)
	p.number = regexp.MustCompile(`^(?:\d+|(.+?)[-_.@]\d+(?:[-_.].*)?)$`)
	p.glog = regexp.MustCompile(`^([^.]+)\.(.+)\.[^.]+\.log\.(?:INFO|WARNING|ERROR|FATAL)\.\d{8}-`)
	p.hosted = regexp.MustCompile(`^([a-z]+-?\d+)[-_.]([a-z][a-z_.-]+)$`)
	return p
})

func locate(name string) location {
	if name == "-" {
		name = "stdin"
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if l, ok := locateContainer(name); ok {
		return l
	}
	var l location
	folders, file := path.Split(strings.Replace(name, "/storage/logs/", "/logs/", 1)) // Laravel's
	for folder := range strings.SplitSeq(folders, "/") {
		text := undated(folder[strings.IndexByte(folder, '=')+1:]) // a partition's key says nothing
		if p := partOf(text); p.kind == machine || p.base != "" && !p.in(filing) && !p.in(channels) {
			l.folders = append(l.folders, p)
		}
	}
	if host, rest := cutHost(file); host != "" {
		l.folders, file = append(l.folders, part{host, "", machine}), rest
	}
	l.file, l.channel = fileOf(file)
	return l
}

// locateContainer knows the paths that the kubelet and Docker write to.
func locateContainer(name string) (location, bool) {
	var podName, container string
	if m := patterns().podFolder.FindStringSubmatch(name); m != nil {
		podName, container = m[1]+m[2], m[3]
	} else if m := patterns().podLink.FindStringSubmatch(name); m != nil {
		podName, container = m[1], m[2]
	} else if m := patterns().docker.FindStringSubmatch(name); m != nil {
		return location{folders: []part{{m[1], m[1], pod}}, named: true}, true
	} else {
		return location{}, false
	}
	return location{folders: []part{{podName, Workload(podName), pod}}, file: part{container, container, plain}, named: true}, true
}

// cutHost takes a machine's name out of a file's, as in web1_nginx.log, or in glog's program.host.user.log.INFO.
func cutHost(name string) (host, rest string) {
	if m := patterns().glog.FindStringSubmatch(name); m != nil {
		return m[2], m[1]
	}
	if m := patterns().hosted.FindStringSubmatch(undated(name)); m != nil && partOf(m[0]).kind != pod && !patterns().address.MatchString(m[0]) {
		if file, _ := fileOf(m[2]); file.in(programs) || file.base != "" && partOf(m[1]).kind == machine {
			return m[1], m[2]
		}
	}
	return "", name
}

// fileOf splits a name such as gunicorn-access.log.2.gz into its writer and its channel.
func fileOf(name string) (file part, channel string) {
	if i := strings.Index(strings.ToLower(name), ".log."); i >= 0 {
		name = name[:i]
	}
	name = strings.TrimSuffix(undated(name), ".service")
	for _, lead := range [...]string{"logs-", "logs_"} {
		name = strings.TrimPrefix(name, lead)
	}
	file = partOf(name)
	for file.kind != machine && file.base != "" {
		i := strings.LastIndexAny(file.base, "-_.")
		word := strings.ToLower(file.base[i+1:])
		if channels[word] {
			channel = word
		} else if !filing[word] || i >= 0 && word != "log" && word != "logs" && word != "previous" {
			break
		}
		if i < 0 {
			return part{kind: plain}, channel
		}
		file = partOf(file.base[:i] + file.text[len(file.base):])
	}
	return file, channel
}

// undated takes dates, extensions and rotation numbers off a name.
func undated(name string) string {
	for !patterns().address.MatchString(name) {
		rest := strings.Trim(patterns().date.ReplaceAllString(name, ""), "-_. ")
		if i := strings.LastIndexByte(rest, '.'); i >= 0 && rest == name {
			if last := strings.ToLower(rest[i+1:]); extensions[last] || extensions[withoutNumber(last)] || withoutNumber(last) == "" {
				rest = rest[:i]
			}
		}
		if rest == name {
			break
		}
		name = rest
	}
	return name
}

func withoutNumber(name string) string { return strings.TrimRight(name, "0123456789-_") }

func partOf(text string) part {
	p := part{text, text, plain}
	if patterns().address.MatchString(text) {
		return part{text, "", machine}
	}
	// Five consonants may be a word, such as "httpd", unless a digit is among them.
	if m := patterns().replica.FindStringSubmatch(text); m != nil && (m[2] == "" || strings.ContainsAny(m[2], "2456789")) {
		p.base, p.kind = m[1], pod
	} else if m := patterns().number.FindStringSubmatch(text); m != nil {
		p.base, p.kind = m[1], numbered
	} else if base := withoutNumber(text); base != text {
		p.base, p.kind = base, glued
	} else if i := len(text) - 2; i > 0 && text[i] == '-' && machines[text[:i]] {
		p.base, p.kind = text[:i], numbered
	}
	if p.kind != plain && p.in(machines) {
		p.kind = machine
	}
	return p
}

// Workload returns a pod's or container's name without the number or the hashes
// that tell it from its replicas.
func Workload(name string) string {
	if m := patterns().replica.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	if i := strings.LastIndexAny(name, "-_."); i > 0 && withoutNumber(name[i:]) == "" {
		return name[:i]
	}
	return name
}
