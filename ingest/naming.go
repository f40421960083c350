package ingest

import "bytes"

// A Claim says how surely the name that a record gives itself is that of its service.
type Claim byte

// The claims. A logger's name gives way to any that the path has, and a program's to one that it extends.
const (
	Stated Claim = iota
	OfLogger
	OfProgram
)

// YieldsTo reports whether a record that calls itself own takes the service that its path names.
func (c Claim) YieldsTo(own, service []byte) bool {
	return len(own) == 0 || len(service) > 0 && (c == OfLogger || c == OfProgram && extends(own, service))
}

// extends reports whether name is stem and a further word, as "cart-server" is of "cart".
func extends(name, stem []byte) bool {
	rest, found := bytes.CutPrefix(name, stem)
	return found && len(rest) > 0 && (rest[0] == '-' || rest[0] == '_' || rest[0] == '.')
}

// HostIsInstance reports whether a record that names a host and no instance is of that host, given
// what its path names. That holds only if the path has no better: several may run on one machine.
func HostIsInstance(host, service, instance []byte) bool {
	return len(host) > 0 && (len(instance) == 0 || bytes.Equal(instance, service))
}

func (r *Record) claim() Claim {
	switch {
	case r.source.ServiceIsLogger():
		return OfLogger
	case r.source.ServiceIsProgram():
		return OfProgram
	}
	return Stated
}

// name completes the record's service and instance with those of its file, which
// may be empty. A file's instance is its service unless the path tells several apart.
func (r *Record) name(service, instance []byte) {
	r.alone = len(service) == 0
	if r.ServiceFromPath = r.claim().YieldsTo(r.Service, service); r.ServiceFromPath {
		r.Service = service
	}
	if len(r.Instance) > 0 {
		return
	}
	isHost := HostIsInstance(r.Node, service, instance)
	if r.Instance, r.InstanceFromPath = instance, !isHost || r.alone; isHost {
		r.Instance = r.Node
	}
}

// OwnService returns what the record calls itself, if its service depends on
// which other files are read with its own. Otherwise byPath is false.
func (r *Record) OwnService() (own []byte, c Claim, byPath bool) {
	if r.source == nil || !r.ServiceFromPath && !r.alone {
		return nil, Stated, false
	}
	c = r.claim()
	return r.source.Service, c, r.ServiceFromPath || c != Stated
}
