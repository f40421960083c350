package aggregate

// wildRules say when records at either end are set apart from the window: they
// are at most this share of all, and lie beyond a gap of at least this many
// seconds. The first rule is for unset clocks, the second for a few stragglers.
var wildRules = []struct {
	share float64
	gap   int64
}{{0.25, 365 * day}, {0.01, 7 * day}}

// wildGapRatio is how many times longer than the rest's span such a gap must be.
const wildGapRatio = 10

// A window is the Unix seconds of the earliest and latest record that is not wild.
type window struct{ from, to int64 }

func (w window) holds(second int64) bool { return second >= w.from && second <= w.to }

// findWindow returns the window of all records, or false if none has a time.
func findWindow(all Series) (window, bool) {
	buckets := all.Buckets
	if len(buckets) == 0 {
		return window{1, 0}, false
	}
	total := float64(all.total())
	for _, rule := range wildRules {
		buckets = dropWild(buckets, int64(total*rule.share), rule.gap)
	}
	return window{buckets[0].First, buckets[len(buckets)-1].Last}, true
}

// dropWild starts from the buckets left when few records are taken off each
// end, and grows that core outwards until it meets a wide gap.
func dropWild(buckets []Bucket, few, minGap int64) []Bucket {
	lo, hi := 0, len(buckets)-1
	for n := buckets[lo].Count; n <= few && lo < hi; n += buckets[lo].Count {
		lo++
	}
	for n := buckets[hi].Count; n <= few && lo < hi; n += buckets[hi].Count {
		hi--
	}
	for {
		gap := max(minGap, wildGapRatio*(buckets[hi].Last-buckets[lo].First))
		switch {
		case lo > 0 && buckets[lo].First-buckets[lo-1].Last < gap:
			lo--
		case hi < len(buckets)-1 && buckets[hi+1].First-buckets[hi].Last < gap:
			hi++
		default:
			return buckets[lo : hi+1]
		}
	}
}

// cut returns the part of s within w. It shares its buckets with s.
func (w window) cut(s Series) Series {
	for len(s.Buckets) > 0 && !w.holds(s.Buckets[0].First) {
		s.Buckets = s.Buckets[1:]
	}
	for len(s.Buckets) > 0 && !w.holds(s.Buckets[len(s.Buckets)-1].First) {
		s.Buckets = s.Buckets[:len(s.Buckets)-1]
	}
	if len(s.Buckets) == 0 {
		return Series{}
	}
	return s
}
