package topology

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

// mostAnnouncements is more starts than a log holds of one program. A line that comes more often is routine.
const mostAnnouncements = 200

// quietSeconds is how long a store that dies may go on logging.
const quietSeconds = 2

// The weights of the clues that point to a part: its name, a port that it announced, the program that it is, and a word of its name.
const byName, byPort, byProgram, byWord = 12, 4, 3, 2

// A Target is a part that an error may be about.
type Target struct {
	*Part
	Instance string // if the address is that of one
	Address  string // as written; "" if the error's words alone point to the part
	Guessed  bool   // nothing but a word that is also in its name points to it
}

// Targets returns the parts that an error of from is about. There are several if it could be any of them.
func (m *Map) Targets(from *Part, r *Reading) []Target { return m.targets(from, r, false) }

func (m *Map) targets(from *Part, r *Reading, loggedOnly bool) []Target {
	if from.Role == lexicon.Store && (len(r.Peers) == 0 || !r.Symptom.OfPeer()) {
		return nil
	}
	var all []Target
	for _, address := range r.Peers {
		found := m.addresses[address]
		if found == nil {
			found = m.resolve(from, address, r)
		}
		if found == nil && !loggedOnly {
			found = []Target{m.stranger(from, address, r)}
		}
		all = append(all, found...)
	}
	var app *Part
	if all == nil && from.Role == lexicon.Proxy && !loggedOnly {
		app = m.behind(r.Sample.Route)
	}
	if app != nil {
		all = []Target{{Part: app, Guessed: true}}
	} else if len(r.Peers) == 0 {
		if all = m.resolve(from, "", r); all == nil {
			if store := r.Store(); store != nil && store.Name != "" {
				all = []Target{{Part: m.unloggedStore(store)}}
			}
		}
	}
	if (all == nil || all[0].Unnamed) && from.Role == lexicon.App && r.Symptom == lexicon.Unreachable && !loggedOnly && !slices.Contains(r.Words, "http") {
		all = append(all, m.quietStores(r.Sample.Time/1e9, all != nil)...)
	}
	// An error that names several instances of a part is about the part.
	var targets []Target
	for _, t := range all {
		if i := slices.IndexFunc(targets, func(known Target) bool { return known.Part == t.Part }); i >= 0 && targets[i].Instance != t.Instance {
			targets[i].Instance = ""
		} else if i < 0 && t.Part != from {
			targets = append(targets, t)
		}
	}
	return targets
}

// splitAddress returns the host and port of an address. Either may be empty.
func splitAddress(address string) (host, port string) {
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		address, _, _ = strings.Cut(rest, "/")
	}
	if host, port, err := net.SplitHostPort(address); err == nil && strings.Trim(port, "0123456789") == "" {
		return host, port
	}
	return address, ""
}

func isName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err != nil && host != "" && host != "localhost"
}

// resolve returns the parts with a log that most clues point to.
func (m *Map) resolve(from *Part, address string, r *Reading) []Target {
	host, port := splitAddress(address)
	store, atPort := r.Store(), lexicon.ProgramAt(port)
	var inHost, inText []Target
	if host != "" {
		inHost = m.named(host)
	}
	if isName(host) && store == nil {
		store = lexicon.ProgramNamed(host)
	}
	if (!isName(host) || inHost != nil) && (store == nil || store.Name == "") && atPort == nil {
		inText = m.Mentioned(from, r)
	}
	var best []Target
	most := 0
	for _, p := range m.Logged() {
		instance, clues := p.at(host, port, inHost)
		t := Target{Part: p, Instance: instance, Address: address}
		if store.MayBe(p.program) || atPort.MayBe(p.program) || store == nil && r.Symptom.OfStore() && p.Role == lexicon.Store && p.program.Kind == "sql" {
			clues += byProgram
		}
		if slices.ContainsFunc(inText, func(t Target) bool { return t.Part == p }) {
			clues += byWord
		}
		switch t.Guessed = clues == byWord; {
		case p == from && clues < byName/2 || p.Role == lexicon.Supervisor || clues == 0 || clues < most:
		case clues > most:
			best, most = []Target{t}, clues
		default:
			best = append(best, t)
		}
	}
	// Of the programs on one host, it is one that answers requests.
	if servers := slices.DeleteFunc(slices.Clone(best), func(t Target) bool { return !t.Serves() }); len(servers) > 0 {
		return servers
	}
	return best
}

// at returns how far an address points to p, and to which of its instances. Those in inHost are named after the host.
func (p *Part) at(host, port string, inHost []Target) (instance string, clues int) {
	if i := slices.IndexFunc(inHost, func(t Target) bool { return t.Part == p }); i >= 0 {
		instance, clues = inHost[i].Instance, byName/len(inHost)
	}
	if known, has := p.ips[host]; has {
		instance, clues = known, clues+byName
	}
	if instances := p.ports[cmp.Or(port, host)]; instances != nil && (!isName(host) || port == "" || clues > 0) {
		exact := p.ports[host+":"+port]
		switch {
		case exact != nil:
			instances, clues = exact, clues+2*byPort
		case port == "" || host == "localhost" || host == "127.0.0.1" || host == "::1":
			clues += byPort
		default: // programs on other machines use the same ports
			clues++
		}
		if len(instances) == 1 && (len(p.ports) > 1 || exact != nil) {
			instance = cmp.Or(instance, instances[0])
		}
	}
	stem := strings.TrimRight(host, "0123456789")
	isSibling := func(in *aggregate.Instance) bool { return strings.TrimRight(in.Name, "0123456789") == stem }
	switch {
	case inHost == nil && isName(host) && stem != host && slices.ContainsFunc(p.Log.Instances, isSibling): // one whose log is missing
		return host, clues
	case len(p.Log.Instances) < 2:
		return "", clues
	}
	return instance, clues
}

// quietStores returns the stores that could be behind a failed connection to an unknown peer.
// If its address is known, those whose own address is cannot.
func (m *Map) quietStores(at int64, addressed bool) (found []Target) {
	for _, p := range m.Parts {
		if p.Role == lexicon.Store && !p.Unnamed && (!addressed || len(p.ports) == 0) && (p.Log == nil || p.Log.Activity.Between(at+quietSeconds, at+straySeconds).Count == 0) {
			found = append(found, Target{Part: p, Guessed: true})
		}
	}
	return found
}

// stranger returns a part for an address that no log is known for.
func (m *Map) stranger(from *Part, address string, r *Reading) Target {
	host, port := splitAddress(address)
	program := cmp.Or(lexicon.ProgramAt(port), r.Store())
	if from.Role == lexicon.Proxy {
		if app := m.behind(r.Sample.Route); app != nil {
			return Target{Part: app, Address: address, Guessed: true}
		}
		program = nil
	}
	switch {
	case isName(host):
		name := host
		if labels := strings.Split(host, "."); len(labels) > 1 && slices.ContainsFunc(labels[1:], isPrivateDomain) {
			name = labels[0]
		}
		return Target{Part: m.Unlogged(name, cmp.Or(program, lexicon.ProgramNamed(name))), Address: address}
	case program != nil && program.Name != "":
		return Target{Part: m.unloggedStore(program), Address: address}
	}
	if found := wrappedCall().FindStringSubmatch(r.Sample.Message); found != nil {
		m.addresses[address] = []Target{{Part: m.Unlogged(found[1], nil), Address: address}}
		return m.addresses[address][0]
	}
	p := m.Unlogged(address, program)
	p.Unnamed = p.Log == nil
	return Target{Part: p, Address: address}
}

// wrappedCall finds the one word in which a Go program wraps a failed call, which is mostly the name of what it called.
var wrappedCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`: ([a-z][\w-]+): (?:Get|Head|Post|Put|Patch|Delete) "http`)
})

// unloggedStore returns the part that runs a program, by whatever name it is known.
func (m *Map) unloggedStore(program *lexicon.Program) *Part {
	if i := slices.IndexFunc(m.Parts, func(p *Part) bool { return p.Log == nil && p.program == program }); i >= 0 {
		return m.Parts[i]
	}
	return m.Unlogged(program.Name, program)
}

func isPrivateDomain(label string) bool {
	return slices.Contains([]string{"svc", "local", "internal", "lan", "consul", "default", "localdomain"}, label)
}

// announcement finds an IP address with a port, a port alone, or a socket.
var announcement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(\d+\.\d+\.\d+\.\d+):|(?:^|\D):|\bport(?:\(s\))?\W{1,3}|listening on )(\d{2,5})(?:$|[^\w:.]|\.$|\. )|(/[\w/.-]+\.sock\b)`)
})

// noteAddresses learns the addresses that a shipper gives for a part's instances.
func (p *Part) noteAddresses(samples []aggregate.Sample) {
	at := slices.IndexFunc(samples[0].Fields, func(f ingest.Field) bool {
		return len(f.Value) <= len("255.255.255.255") && lexicon.IsOwnAddress(f.Key)
	})
	for i := 0; i < len(samples) && at >= 0; i++ {
		if fields := samples[i].Fields; at < len(fields) && fields[at].Key == samples[0].Fields[at].Key {
			p.ips[fields[at].Value] = samples[i].Instance
		}
	}
}

// noteAnnouncements learns the ports and sockets that a part says it listens on.
func (p *Part) noteAnnouncements(samples []aggregate.Sample) {
	for i := range samples {
		s := &samples[i]
		text := s.Message
		for _, f := range s.Fields {
			switch words := lexicon.Words(f.Key); {
			case slices.Contains(words, "port"):
				text += " port " + f.Value
			case slices.ContainsFunc(words, func(w string) bool { return w == "addr" || w == "address" || w == "listen" || w == "bind" }):
				text += " " + f.Value
			}
		}
		for _, found := range announcement().FindAllStringSubmatch(text, -1) {
			keys := []string{found[2] + found[3]}
			if found[1] != "" {
				keys = append(keys, found[1]+":"+found[2])
			}
			for _, key := range keys {
				if !slices.Contains(p.ports[key], s.Instance) {
					p.ports[key] = append(p.ports[key], s.Instance)
				}
			}
		}
	}
}
