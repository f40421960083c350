package source

import "strings"

// A Scheme starts the name of a store, and of each of its streams.
type Scheme string

// The schemes.
const (
	Kubernetes Scheme = "k8s:"
	Journal    Scheme = "journal:"
	Loki       Scheme = "loki:"
	OpenSearch Scheme = "opensearch:"
	Elastic    Scheme = "elastic:"
	CloudWatch Scheme = "cloudwatch:"
	S3         Scheme = "s3://"
)

// Cut splits name after its scheme, which is "" if it has none.
func Cut(name string) (scheme Scheme, target string) {
	for _, scheme := range [...]Scheme{Kubernetes, Journal, Loki, OpenSearch, Elastic, CloudWatch, S3} {
		if target, ok := strings.CutPrefix(name, string(scheme)); ok {
			return scheme, target
		}
	}
	return "", name
}

// Covers reports whether input surely reads nothing but what allowed does.
func Covers(allowed, input string) bool {
	scheme, whole := Cut(allowed)
	rest, extends := strings.CutPrefix(input, strings.TrimSuffix(allowed, "*"))
	starred, bare := strings.HasSuffix(allowed, "*"), !strings.Contains(whole, "/")
	switch {
	case scheme == "" || !extends:
		return false
	case input == allowed:
		return true
	case scheme == Kubernetes:
		return !starred && (bare && strings.HasPrefix(rest, "/") || rest == "#events")
	case scheme == S3:
		return !starred && (!bare || strings.HasPrefix(rest, "/"))
	case scheme == CloudWatch:
		return starred
	case scheme == OpenSearch || scheme == Elastic: // a comma adds or takes away indexes, and a colon names another cluster
		return starred && !strings.ContainsAny(whole+rest, ",:")
	}
	return whole == ""
}
