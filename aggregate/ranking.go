package aggregate

import (
	"container/heap"
	"math"

	"github.com/zeebo/xxh3"
)

// A serviceRanking is a heap of the services that a leaf in a flood names, highest hash first.
type serviceRanking []rankedService

type rankedService struct {
	hash uint64
	name string
}

func (a rankedService) above(b rankedService) bool {
	return a.hash > b.hash || a.hash == b.hash && a.name > b.name
}

func (r *serviceRanking) Len() int           { return len(*r) }
func (r *serviceRanking) Less(i, j int) bool { return (*r)[i].above((*r)[j]) }
func (r *serviceRanking) Swap(i, j int)      { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *serviceRanking) Push(s any)         { *r = append(*r, s.(rankedService)) }
func (r *serviceRanking) Pop() (last any) {
	last, *r = (*r)[len(*r)-1], (*r)[:len(*r)-1]
	return last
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
	if len(l.services) >= f.leafServices && ranked.above(l.services[0]) {
		return f.serviceCell(l, Other)
	}
	c := newCell(l, service, f.detail)
	l.cells[service] = c
	heap.Push(&l.services, ranked)
	f.trimServices(l)
	return c
}

func (f *flood) trimServices(l *leaf) {
	for len(l.services) > f.leafServices {
		s := heap.Pop(&l.services).(rankedService)
		f.serviceCell(l, Other).absorb(l.cells[s.name])
		delete(l.cells, s.name)
	}
}

// serviceCutoff returns the highest hash of a service that cannot be among l's Other.
func (l *leaf) serviceCutoff() uint64 {
	if len(l.services) == 0 || l.cells[Other] == nil {
		return math.MaxUint64
	}
	return l.services[0].hash
}

// serviceWithin returns service if its counts are whole under cutoff, or else Other.
func serviceWithin(service string, cutoff uint64) string {
	if cutoff != math.MaxUint64 && xxh3.HashString(service) > cutoff {
		return Other
	}
	return service
}
