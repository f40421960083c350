package stat

import "math"

// A Run is the stretch [From:To] of a sequence.
type Run struct {
	From, To int
	In, Out  Share
	Evidence float64 // that hits are denser inside, less the cost of having searched
}

// DensestRun finds the stretch in which hits are most surely denser than in the
// rest of the sequence and in prior, which are further tries known to be usual.
func DensestRun(sequence []Share, prior Share) Run {
	all := prior
	for _, s := range sequence {
		all = all.Plus(s)
	}
	var best Run
	if all.Hits == 0 || all.Hits == all.Tries {
		return best
	}
	// Guess the two shares, find the best run for them, and refit.
	const rounds = 3
	out := all.Rate()
	in := min(3*out, (1+out)/2)
	for range rounds {
		run := bestRun(sequence, math.Log(in/out), math.Log((1-in)/(1-out)))
		run.Out = all.Minus(run.In)
		run.Evidence = run.In.Above(run.Out) - SearchCost(all.Tries-prior.Tries, run.In.Tries, run.To == len(sequence))
		if run.To == run.From || best.To > 0 && run.Evidence <= best.Evidence {
			break
		}
		best = run
		in, out = (run.In.Hits+0.5)/(run.In.Tries+1), (run.Out.Hits+0.5)/(run.Out.Tries+1)
	}
	return best
}

// bestRun returns the stretch with the greatest sum of scores.
func bestRun(sequence []Share, hitScore, missScore float64) Run {
	var best, run Run
	for i, s := range sequence {
		if run.Evidence <= 0 {
			run = Run{From: i}
		}
		run.To = i + 1
		run.In = run.In.Plus(s)
		run.Evidence += s.Hits*hitScore + (s.Tries-s.Hits)*missScore
		if run.Evidence > best.Evidence {
			best = run
		}
	}
	return best
}

// SearchCost is the evidence that chance gains when a part may lie anywhere in
// a whole, or, if it is anchored, only at an end of it.
func SearchCost(whole, part float64, anchored bool) float64 {
	const edge = 1 // for the freedom to place one edge
	switch {
	case part >= whole:
		return 0
	case anchored:
		return edge
	}
	return 2*edge + math.Log(whole/max(part, 1))
}
