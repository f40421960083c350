package gen

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	minute = 60.0
	hour   = 60 * minute

	slotSeconds = minute // traffic is constant within a slot
	tenants     = 200
	hosts       = 6 // of each service
)

// A world is the system that writes a log. A scenario sets its window and
// background, and adds the flows of the incident.
type world struct {
	Config
	rand    *rand.Rand
	start   time.Time
	seconds float64
	traffic []float64 // the relative load in each slot; nil if it is constant
	noise   float64   // how far each flow wanders from the traffic

	drawn        bool // Records was drawn, and the incident comes on top of it
	wholeSeconds bool // times have no fraction
	classless    bool // errors name no class

	flows    []*flow
	cause    *Cause
	services []string
	nonsense map[string]string
	unused   []spec // faults that no flow has taken
}

func newWorld(c Config) *world {
	return &world{
		Config:   c,
		rand:     rand.New(rand.NewPCG(c.Seed, 0x6c6f67)),
		start:    time.Date(2026, time.March, 9, 20, 47, 0, 0, time.UTC),
		seconds:  6 * hour,
		nonsense: map[string]string{},
		unused:   slices.Clone(faults),
	}
}

func (w *world) trafficAt(second float64) float64 {
	if w.traffic == nil {
		return 1
	}
	return w.traffic[min(int(second/slotSeconds), len(w.traffic)-1)]
}

// background adds the everyday flows: shares says how much of the log each
// level is, and skew how fast a level's shapes fall off from its loudest.
func (w *world) background(shares [failure + 1]float64, skew float64) {
	var ranks, sums [failure + 1]float64
	for _, s := range everyday {
		if shares[s.level] == 0 {
			continue
		}
		ranks[s.level]++
		f := &flow{shape: w.shape(s), to: w.seconds, weight: math.Pow(ranks[s.level], -skew)}
		sums[s.level] += f.weight
		w.flows = append(w.flows, f)
	}
	for _, f := range w.flows {
		f.weight *= shares[f.shape.level] / sums[f.shape.level]
	}
}

// vary draws the window, the size, the traffic and the logger's habits, and
// adds a background to match.
func (w *world) vary(leastSeconds, mostSeconds float64) {
	r := w.rand
	w.start = w.start.Add(time.Duration(r.IntN(200*24*3600)) * time.Second)
	w.seconds = math.Round(w.between(leastSeconds, mostSeconds))
	w.drawn = w.Records == 0
	w.Records = cmp.Or(w.Records, int64(w.between(2000, 60_000)))
	w.wholeSeconds, w.classless = w.chance(0.3), w.chance(0.2)
	w.Meaningless = w.chance(0.3) || w.Meaningless
	if w.chance(0.7) {
		w.noise = w.between(0.05, 0.3)
	}
	w.traffic = wander(r, int(w.seconds/slotSeconds)+1, w.noise/2)
	swing, phase := 0.75*r.Float64(), r.Float64()
	for i := range w.traffic {
		w.traffic[i] *= 1 + swing*math.Sin(2*math.Pi*(phase+float64(i)*slotSeconds/(24*hour)))
	}
	errors := w.between(0.02, 0.4)
	shares := pick(r, [][failure + 1]float64{
		{failure: 1},
		{warn: 1 - errors, failure: errors},
		{info: 0.9 - errors, warn: 0.1, failure: errors},
		{debug: 0.1, info: 0.85 - errors, warn: 0.05, failure: errors},
	})
	w.background(shares, w.between(0.8, 2.5))
}

// fit shares out among the background what the other flows leave of Records.
func (w *world) fit() {
	left, weights := w.Records, 0.0
	for _, f := range w.flows {
		if !w.drawn {
			left -= f.count
		}
		weights += f.weight
	}
	left = max(left, 0)
	sum, given := 0.0, int64(0)
	for _, f := range w.flows {
		if f.weight > 0 {
			sum += f.weight
			share := int64(math.Round(float64(left)*sum/weights)) - given
			f.count += share
			given += share
		}
	}
}

func (w *world) shape(s spec) *shape {
	if !slices.Contains(w.services, s.service) {
		w.services = append(w.services, s.service)
	}
	i := slices.Index(w.services, s.service)
	made := &shape{
		level: s.level, service: w.reword(s.service),
		logger: i % len(loggers), version: fmt.Sprintf("%d.%d.%d", 1+i%3, 4+i*7%23, i%5),
		millis: w.between(8, 400),
	}
	if s.class != "" && !w.classless {
		class := w.reword(s.class)
		made.class = strings.ToUpper(class[:1]) + class[1:]
	}
	made.setMessage(s.message, w.reword)
	return made
}

// reword replaces each word by nonsense, always the same, if the world asks for that.
func (w *world) reword(text string) string {
	if !w.Meaningless {
		return text
	}
	words := strings.Split(text, " ")
	for i, word := range words {
		if len(word) < 2 {
			continue
		}
		if w.nonsense[word] == "" {
			var made []byte
			for range 4 {
				made = append(made, pick(w.rand, []byte("gklmnprstvz")), pick(w.rand, []byte("aeiou")))
			}
			w.nonsense[word] = string(made)
		}
		words[i] = w.nonsense[word]
	}
	return strings.Join(words, " ")
}

func (w *world) chance(p float64) bool { return w.rand.Float64() < p }

// between draws a number whose logarithm is uniform.
func (w *world) between(least, most float64) float64 {
	return least * math.Pow(most/least, w.rand.Float64())
}
