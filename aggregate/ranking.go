package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// A serviceRanking lists the services that a leaf in a flood names, lowest hash first.
type serviceRanking []rankedService

type rankedService struct {
	hash uint64
	name string
}

// serviceCell returns l's cell for service, or its cell for Other if l already
// names as many services as it may, all with lower hashes.
func (f *flood) serviceCell(l *leaf, service string) *cell {
	if c := l.cells[service]; c != nil {
		return c
	}
	if service == Other {
		l.cells[Other] = newCell(l, Other, f.detail)
		return l.cells[Other]
	}
	ranked := rankedService{xxh3.HashString(service), service}
	i, _ := slices.BinarySearchFunc(l.services, ranked, func(a, b rankedService) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.name, b.name))
	})
	if i >= f.leafServices {
		return f.serviceCell(l, Other)
	}
	c := newCell(l, service, f.detail)
	l.cells[service] = c
	l.services = slices.Insert(l.services, i, ranked)
	f.trimServices(l)
	return c
}

func (f *flood) trimServices(l *leaf) {
	keep := min(len(l.services), f.leafServices)
	for _, s := range l.services[keep:] {
		f.serviceCell(l, Other).absorb(l.cells[s.name])
		delete(l.cells, s.name)
	}
	l.services = l.services[:keep]
}

// serviceBar returns the highest hash of a service that cannot be among l's Other.
func (l *leaf) serviceBar() uint64 {
	if len(l.services) == 0 || l.cells[Other] == nil {
		return math.MaxUint64
	}
	return l.services[len(l.services)-1].hash
}

// serviceWithin returns service if its counts are whole under bar, or else Other.
func serviceWithin(service string, bar uint64) string {
	if bar != math.MaxUint64 && xxh3.HashString(service) > bar {
		return Other
	}
	return service
}
