package aggregate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
)

// A scanV1 is a scan as format 1 lists it, in place of the logs that it read.
type scanV1 struct {
	digest       [2]uint64
	label, flags string
}

func (d *decoder) scansV1() (scans []scanV1) {
	d.each(func() { scans = append(scans, scanV1{[2]uint64{d.Word(), d.Word()}, d.String(), d.String()}) })
	return scans
}

// migrateV1 gives a tally of format 1 its sources: the logs that its samples come from.
func (t *Tally) migrateV1(scans []scanV1) {
	sources := map[logFile]*source{}
	note := func(at stamp) {
		if sources[*at.from] == nil {
			sources[*at.from] = newSource(*at.from)
		}
		sources[*at.from].noteTime(at.time)
	}
	for c := range t.allCells {
		note(c.earliest)
		for _, p := range c.samples {
			note(p.at)
		}
	}
	t.sources = slices.SortedFunc(maps.Values(sources), compareSources)
	for _, s := range t.sources {
		s.records = 1 // at least
		own := slices.DeleteFunc(slices.Clone(scans), func(scan scanV1) bool { return scan.label != s.label })
		id := xxh3.HashString(fmt.Sprint(own, s.file))
		if s.first == ingest.NoTime {
			s.head = id // nothing else tells two scans of it apart
		}
		if i := slices.IndexFunc(own, func(scan scanV1) bool { return scan.flags != "" }); i >= 0 {
			s.filter = filterID{own[i].flags, id}
		}
	}
}

// instanceOfCell returns what a cell tells of its service's one unnamed instance: exact records and errors, and the samples' durations.
func instanceOfCell(c *cell) *instance {
	in := &instance{writer: writer{service: c.service}, records: c.count, activity: Activity{Width: c.series.Width}}
	var isError int64
	if c.leaf.Level >= ingest.Error {
		isError = 1
	}
	in.errors = isError * c.count
	for _, b := range c.series.Buckets {
		in.activity.Slots = append(in.activity.Slots, Slot{Bucket: b, Errors: isError * b.Count})
	}
	for _, p := range c.samples {
		if i := in.activity.index(unixSecond(p.at.time)); p.at.time != ingest.NoTime && p.details.Duration >= 0 && i < len(in.activity.Slots) {
			in.activity.Slots[i].Durations[binOf(p.details.Duration)]++
		}
	}
	return in
}
