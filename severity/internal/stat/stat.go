// Package stat holds the tests that findings rest on. Each returns evidence: the
// natural logarithm of a likelihood ratio, so that chance alone reaches x about
// once in e^x tries.
package stat

import "math"

// falseAlarm is how often one kind of test may raise an alarm on a log in which
// nothing changed. There are a handful of kinds, and together they aim under 1%.
const falseAlarm = 0.002

// Threshold returns the evidence needed to single out one of so many tests.
func Threshold(tests int) float64 { return math.Log(float64(max(tests, 1)) / falseAlarm) }

// A Count is a number of records, and the time or traffic in which they came.
type Count struct {
	N, Exposure float64
	// Dispersion is the squared coefficient of variation of the rate behind N:
	// zero for a Poisson count, more for the negative binomial of real traffic.
	Dispersion float64
}

// Rate returns records per unit of exposure.
func (c Count) Rate() float64 {
	if c.Exposure <= 0 {
		return 0
	}
	return c.N / c.Exposure
}

// Plus pools two counts as Poisson.
func (c Count) Plus(d Count) Count { return Count{N: c.N + d.N, Exposure: c.Exposure + d.Exposure} }

// Differ returns the evidence that a and b come from different rates.
func Differ(a, b Count) float64 {
	if a.Exposure <= 0 || b.Exposure <= 0 || a.N+b.N == 0 {
		return 0
	}
	rate := a.Plus(b).Rate()
	if a.Dispersion > 0 || b.Dispersion > 0 {
		const rounds = 8 // of reweighting, which settles in three or four
		for range rounds {
			wa, wb := 1/(1+a.Dispersion*rate*a.Exposure), 1/(1+b.Dispersion*rate*b.Exposure)
			rate = (wa*a.N + wb*b.N) / (wa*a.Exposure + wb*b.Exposure)
		}
	}
	return a.misfit(rate) + b.misfit(rate)
}

// Exceeds returns the evidence that a comes from a higher rate than b.
func Exceeds(a, b Count) float64 {
	if a.Rate() <= b.Rate() {
		return 0
	}
	return Differ(a, b)
}

// misfit is half the deviance of c from a rate.
func (c Count) misfit(rate float64) float64 {
	mean := rate * c.Exposure
	if c.Dispersion <= 0 {
		return xlog(c.N, mean) - c.N + mean
	}
	size := 1 / c.Dispersion
	return xlog(c.N, mean) - (c.N+size)*math.Log1p((c.N-mean)/(mean+size))
}

// A Share is a number of hits among some tries.
type Share struct{ Hits, Tries float64 }

// Rate returns hits per try.
func (s Share) Rate() float64 { return Count{N: s.Hits, Exposure: s.Tries}.Rate() }

// Plus pools two shares.
func (s Share) Plus(t Share) Share { return Share{s.Hits + t.Hits, s.Tries + t.Tries} }

// Try returns the share of one try.
func Try(hit bool) Share {
	if hit {
		return Share{1, 1}
	}
	return Share{0, 1}
}

// AtMost scales s down to so many tries.
func (s Share) AtMost(tries float64) Share {
	if s.Tries <= tries {
		return s
	}
	return Share{s.Rate() * tries, tries}
}

// Minus takes a part out of a share.
func (s Share) Minus(t Share) Share { return Share{s.Hits - t.Hits, s.Tries - t.Tries} }

// Above returns the evidence that s is a larger share than t: a binomial test.
func (s Share) Above(t Share) float64 {
	if t.Tries <= 0 || s.Rate() <= t.Rate() {
		return 0
	}
	p := s.Plus(t).Rate()
	misfit := func(u Share) float64 { return xlog(u.Hits, p*u.Tries) + xlog(u.Tries-u.Hits, (1-p)*u.Tries) }
	return misfit(s) + misfit(t)
}

func xlog(x, mean float64) float64 {
	if x <= 0 || mean <= 0 {
		return 0
	}
	return x * math.Log(x/mean)
}

// Median returns the lower middle of sorted values, of which there must be one.
func Median[T any](sorted []T) T { return sorted[(len(sorted)-1)/2] }
