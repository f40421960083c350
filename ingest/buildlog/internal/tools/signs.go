package tools

import (
	"slices"
	"strings"
)

// The phrases by which tools of every sort tell of trouble outside the code.
var (
	networkPhrases = []string{
		"could not resolve host", "temporary failure in name resolution", "no such host", "name or service not known",
		"unknown host", "unknownhostexception", "enotfound", "eai_again", "econnreset", "econnrefused", "etimedout", "esockettimedout",
		"connection refused", "connection reset", "connection timed out", "connect timed out", "read timed out", "i/o timeout",
		"tls handshake timeout", "network is unreachable", "no route to host", "socket hang up", "empty reply from server", "pkix path building failed",
		"service unavailable", "bad gateway", "gateway timeout", "gateway time-out", "too many requests", "toomanyrequests",
		"status code 50", "status code: 50", "500 internal server error", "certificate has expired", "certificate verify failed",
		"401 unauthorized", "403 forbidden", "status code 401", "status code: 401", "status code 403", "status code: 403",
		"returned error: 50", "returned error: 401", "returned error: 403", "(http 50", "(http 401", "(http 403", "unexpected http response: 5", "rate limit exceeded",
	}
	resourcePhrases = []string{
		"no space left on device", "enospc", "disk quota exceeded", "cannot allocate memory", "out of memory", "outofmemoryerror",
		"oomkilled", "signal: killed", "killed signal terminated program", "too many open files", "daemon disappeared unexpectedly",
		"sigkill",
	}
	machinePhrases = []string{
		": command not found", "is not recognized as an internal or external command", "cannot connect to the docker daemon",
		"runner has received a shutdown signal", "lost communication with the server", "java_home is not", "java_home is set to an invalid",
		"executable file not found in", "resource not accessible by", "bad credentials", "input required and not supplied",
		"permission denied (publickey", "authentication failed for", "could not read username for", "pull access denied",
		"username and password required", "unable to locate credentials", "could not load credentials",
	}
)

// IsNetwork reports whether text tells of a network or a server that failed.
func IsNetwork(text string) bool { return hasPhrase(text, networkPhrases) }

// IsExhaustion reports whether text tells of memory or disk running out.
func IsExhaustion(text string) bool { return hasPhrase(text, resourcePhrases) }

// hasPhrase finds a phrase, in any case, where it starts a word: there is no
// ENOTFOUND in FileNotFoundError.
func hasPhrase(text string, phrases []string) bool {
	text = strings.ToLower(text)
	for _, phrase := range phrases {
		for rest := text; ; {
			before, after, found := strings.Cut(rest, phrase)
			if !found {
				break
			}
			if before == "" || !isLetter(phrase[0]) || !isLetter(before[len(before)-1]) {
				return true
			}
			rest = after
		}
	}
	return false
}

// fetchKind tells a dependency that is not there from one that was out of reach.
func fetchKind(text string) Kind {
	if IsNetwork(text) || IsExhaustion(text) {
		return Infrastructure
	}
	return Dependency
}

var (
	killedLine    = lazy(`^Killed(?:: 9)?$|: +\d+ Killed\b`)
	shellNotFound = lazy(`^\S*sh: \d+: \S+: not found$`)
)

var signPhrases = slices.Concat(networkPhrases, resourcePhrases, machinePhrases)

func signRules() []rule {
	return []rule{
		{signPhrases, (*scan).phraseSign},
		{[]string{"killed", ": not found$"}, (*scan).shellSign},
	}
}

// sign notes such a phrase. Only the last few count: a build that went on for
// long after one has survived it.
func (s *scan) sign(text string) int {
	from := 0
	if earlier := s.passages.signLines; len(earlier) > 0 { // signs close together tell of one failure
		if gap := s.window[s.at].No - earlier[0].No; gap < passageLines {
			from = -gap
		}
	}
	s.passages.noteSign(Finding{Kind: Infrastructure, Standing: Sign, Tool: "system", Message: text}, s.span(from, 1))
	return 0
}

func (s *scan) phraseSign(text string) int {
	if !hasPhrase(text, signPhrases) {
		return 0
	}
	return s.sign(text)
}

func (s *scan) shellSign(text string) int {
	if !strings.Contains(text, "Killed") && !strings.HasSuffix(text, "not found") {
		return 0
	}
	if killedLine.matches(text) || shellNotFound.matches(text) {
		return s.sign(text)
	}
	return 0
}
