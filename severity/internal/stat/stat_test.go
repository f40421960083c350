package stat

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestEvidenceIsALogLikelihoodRatio(t *testing.T) {
	for name, c := range map[string]struct{ got, want float64 }{
		"ten records, all in a tenth of the time": {Differ(Count{N: 10, Exposure: 1}, Count{Exposure: 9}), 10 * math.Log(10)},
		"equal rates":                       {Differ(Count{N: 5, Exposure: 1}, Count{N: 50, Exposure: 10}), 0},
		"a lower rate is not above":         {Exceeds(Count{N: 1, Exposure: 1}, Count{N: 50, Exposure: 1}), 0},
		"no exposure":                       {Differ(Count{N: 5}, Count{N: 5, Exposure: 1}), 0},
		"ten heads, and ten tails":          {Share{10, 10}.Above(Share{0, 10}), 20 * math.Ln2},
		"a lower share is not above":        {Share{0, 10}.Above(Share{10, 10}), 0},
		"the threshold, for ten more tests": {Threshold(100) - Threshold(10), math.Log(10)},
	} {
		if math.Abs(c.got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestDispersionCapsTheEvidenceOfLargeCounts(t *testing.T) {
	usual := Count{N: 1e6, Exposure: 100}
	steady, dispersed := Exceeds(Count{N: 15000, Exposure: 1}, usual), Exceeds(Count{N: 15000, Exposure: 1, Dispersion: 0.1}, usual)
	if steady < 1000 || dispersed > 1 {
		t.Errorf("a rise by half has evidence %v in a steady rate and %v in one that drifts by a third", steady, dispersed)
	}
}

func TestDensestRun(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	hits, alarms := make([]Share, 300), 0
	const tries = 1000
	for range tries {
		for i := range hits {
			hits[i] = Try(r.IntN(10) == 0)
		}
		if DensestRun(hits, Share{}).Evidence > Threshold(1) {
			alarms++
		}
	}
	if alarms > 5*falseAlarm*tries {
		t.Errorf("%d alarms in %d sequences without a run", alarms, tries)
	}
	for i := 90; i < 150; i++ {
		hits[i] = Try(100 <= i && i < 140)
	}
	if run := DensestRun(hits, Share{}); run.From != 100 || run.To != 140 || run.Evidence < Threshold(1) {
		t.Errorf("got %+v, want 100 to 140", run)
	}
}
