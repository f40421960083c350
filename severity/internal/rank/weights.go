package rank

import "github.com/logtriage/logtriage/severity/internal/lexicon"

// All weights are odds. Those of explanations compete with a change's own weight as a root.
const (
	// skewSeconds is how far apart two machines' clocks may be.
	skewSeconds = 2
	// An effect follows its cause by a delay whose logarithm is uniform from lagSeconds to longestLag.
	lagSeconds, longestLag = 5, 15 * 60
	// apartSeconds separates two occurrences of a kind of change.
	apartSeconds = 20
	// buildUp is how many times longer that delay may be while the cause goes on.
	buildUp = 3
	// mostTiming caps what closeness in time can prove.
	mostTiming = 100
	// briefMillis is less than any caller gives up after.
	briefMillis = 400
	// leastFlood is how many further requests make a surge a flood.
	leastFlood = 100
	// sharpness is the power to which competing weights are raised, so that the best takes most.
	sharpness = 2

	// These are the steps in which a link or a root is weighed.
	sure, strong, fair, weak, faint = 10, 3, 1.0, 0.3, 0.05
)

// A trait says where a symptom points.
type trait struct {
	own     float64 // to the part that logs it
	outward float64 // to what that part calls
	depth   int     // within one part, the deeper symptom explains the shallower
}

var traits = map[lexicon.Symptom]trait{
	lexicon.Crash:       {strong, weak, 4},
	lexicon.Exhausted:   {strong, faint, 4},
	lexicon.Bug:         {strong, weak, 4},
	lexicon.Denied:      {strong, weak, 3},
	lexicon.Refused:     {weak, strong, 3},
	lexicon.Locked:      {weak, strong, 3},
	lexicon.Schema:      {weak, strong, 3},
	lexicon.Unreachable: {weak, strong, 3},
	lexicon.Saturated:   {fair, fair, 2},
	lexicon.SlowWork:    {weak, strong, 2},
	lexicon.Timeout:     {weak, strong, 2},
	lexicon.Failure:     {fair, fair, 2},
	lexicon.None:        {fair, fair, 2},
	lexicon.Relayed:     {weak, strong, 1},
	lexicon.Abandoned:   {weak, weak, 0},
	lexicon.Missing:     {fair, faint, 0},
	lexicon.Rejected:    {weak, fair, 0},
	lexicon.Failed:      {weak, strong, 0},
}
