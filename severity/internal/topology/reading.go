package topology

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

const (
	// votes is how many samples are read for a symptom. Those of one stream seldom differ.
	votes = 3
	// leastPeerShare leaves out peers that change from record to record, as customers' hosts do.
	leastPeerShare = 0.3
)

// A Reading is what some samples of a stream say.
type Reading struct {
	Sample  *aggregate.Sample // a typical one
	Words   []string          // of that one, without its route
	Symptom lexicon.Symptom
	Act     lexicon.Act
	Peers   []string // the parties that many of them name
}

// Read reads samples of a stream, of which there must be one.
func Read(stream *aggregate.Stream, samples []aggregate.Sample) *Reading {
	r := readSample(stream, &samples[0])
	if n := len(samples); n >= votes && stream.Signature.Level >= ingest.Warn {
		middle := readSample(stream, &samples[n/2])
		if middle.Symptom != r.Symptom && middle.Symptom == readSample(stream, &samples[n-1]).Symptom {
			r = middle
		}
	}
	counts := map[string]float64{}
	enough := leastPeerShare * float64(len(samples))
	for i := range samples {
		if peer := samples[i].Peer; peer != "" {
			if counts[peer]++; counts[peer] >= enough && counts[peer]-1 < enough {
				r.Peers = append(r.Peers, peer)
			}
		}
	}
	if r.Peers == nil && r.Sample.Route == "" && (r.Symptom.OfPeer() || r.Symptom == lexicon.Denied) {
		if found := calledURL().FindStringSubmatch(r.Sample.Message); found != nil {
			r.Peers = found[1:]
		}
	}
	if r.Peers == nil && r.Symptom.OfPeer() {
		if found := namedHost().FindStringSubmatch(r.Sample.Message); found != nil {
			r.Peers = found[1:]
		}
	}
	if r.Peers == nil && r.Symptom == lexicon.Unreachable {
		if found := namedService().FindStringSubmatch(r.Sample.Message); found != nil {
			r.Peers = found[1:]
		}
	}
	return r
}

var calledURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://([\w.:-]+)`) })

// namedHost finds a peer in a line below warn, or beside a request, where the record has none.
var namedHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:host=["']|backend=)([a-zA-Z][\w.-]+)`) })

// namedService finds the name that a client of a registry or a mesh looked for.
var namedService = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:for|to|of) (?:service|backend|upstream|cluster|host)?[:= ]*["']?([a-z][a-z0-9]*(?:-[a-z0-9]+)+)\b`)
})

// errorKeys are the fields that say more of what failed.
var errorKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[._])(err|error|errmsg|exc|exception|reason|cause|panic|detail)($|[._](code|type|name|message|msg)$)`)
})

// option finds the arguments of a command line, which name failures and tell of none: -XX:+ExitOnOutOfMemoryError.
var option = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` -(?:XX:|D[a-z])\S+`) })

func readSample(stream *aggregate.Stream, s *aggregate.Sample) *Reading {
	sig, text := stream.Signature, s.Message
	if _, path, ok := strings.Cut(s.Route, " "); ok && len(path) > 1 {
		text = strings.ReplaceAll(text, path, " ")
	}
	if strings.Contains(text, " -") {
		text = option().ReplaceAllString(text, "")
	}
	text += " " + sig.Class + " " + s.Cause
	for _, f := range s.Fields {
		if sig.Level >= ingest.Warn && errorKeys().MatchString(f.Key) {
			text += " " + f.Value
		}
	}
	r := &Reading{Sample: s, Words: lexicon.Words(text)}
	r.Symptom = lexicon.SymptomOf(r.Words)
	vague := r.Symptom == lexicon.None || r.Symptom == lexicon.Failure && sig.Class == "" && isAccessLine(s)
	switch {
	case s.Status >= 500 && sig.Class == "" && (vague && isAccessLine(s) || r.Symptom == lexicon.Relayed && s.Route != ""):
		r.Symptom = lexicon.Failed
	case s.Status == 499 && vague: // the client gave up waiting
		r.Symptom = lexicon.Failed
	case s.Status >= 400 && s.Status < 500 && (vague || isAccessLine(s)):
		r.Symptom = lexicon.Rejected
	case s.Status > 0 && s.Status < 400 && sig.Level < ingest.Warn:
		r.Symptom = lexicon.None
	case r.Symptom == lexicon.Exhausted && sig.Level >= ingest.Warn && lexicon.StoreBehind(r.Words) != nil && lexicon.ProgramNamed(stream.Service) == nil:
		r.Symptom = lexicon.Refused // it quotes a store
	case s.Route != "" || s.Status != 0:
	case r.Symptom == lexicon.None && sig.Level < ingest.Fatal && sig.Class == "", // some programs write all but their access log as errors
		r.Symptom == lexicon.Failure && sig.Level < ingest.Error, r.Symptom != lexicon.Crash && sig.Level == ingest.Info:
		if r.Act = lexicon.ActOf(lexicon.Words(s.Message), stream.Service); r.Act != "" {
			r.Symptom = lexicon.None
		}
	}
	return r
}

// Store returns the store that an error's words, or the libraries in its stack trace, point to. It may be nil.
func (r *Reading) Store() *lexicon.Program {
	store := lexicon.StoreBehind(r.Words)
	if store == nil || store.Name == "" {
		return cmp.Or(lexicon.StoreBehind(lexicon.Words(r.Sample.Stack)), store)
	}
	return store
}

// isAccessLine reports whether a sample's message says no more than that a request was answered.
func isAccessLine(s *aggregate.Sample) bool {
	const mostWords = 4 // as in "request completed with status"
	_, path, _ := strings.Cut(s.Route, " ")
	before, after, found := strings.Cut(s.Message, path)
	if !found || path == "" {
		before, after = s.Message, ""
	}
	return !strings.Contains(after, ": ") && len(strings.Fields(before)) <= mostWords+1
}
