package aggregate

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/logtriage/logtriage/signature"
)

// maxExactCells is how many pairs of leaf and service a table holds before it
// coarsens anything. A large system has a few thousand.
const maxExactCells = 20_000

// A budget bounds the memory that one table's cells take. Cells start at the
// finest detail, which halves while the table could hold more than the total.
type budget struct{ finest, coarsest, total detail }

var (
	// 4,096 buckets are 10 s wide over six hours and 5 m wide over two weeks.
	// 256 samples put a share within 6 points of the truth, 19 times in 20.
	problemBudget = budget{finest: detail{4096, 256}, coarsest: detail{256, 8}, total: detail{512 << 10, 32 << 10}}
	// Routine records are a background to compare with, and need fewer samples.
	routineBudget = budget{finest: detail{4096, 64}, coarsest: detail{64, 2}, total: detail{512 << 10, 16 << 10}}
)

// A flood does not merge classes, so with more than manyClasses it may keep several times maxExactCells.
const manyClasses = 4000

var amongManyClasses = detail{16, 1}

// A leaf is a masked message with its level and class, counted by service.
type leaf struct {
	signature.Leaf
	depth    int // in a flood's tree; less than templateDepth if it stands for many templates
	cells    map[string]*cell
	services serviceRanking // in a flood only
}

// A table holds the leaves of some levels. Problems and routine records have a
// table each, so that a flood of one costs the other nothing.
//
// Every decision to keep less is taken on a measure that can only grow as
// records are added. So a part of the input never keeps less than the whole
// would, and merged parts end up exactly as the whole does.
type table struct {
	budget *budget
	detail detail
	leaves map[signature.Leaf]*leaf // nil in a flood
	cells  int                      // in leaves
	flood  *flood
}

func newTable(b *budget) *table {
	return &table{budget: b, detail: b.finest, leaves: map[signature.Leaf]*leaf{}}
}

// cell returns the cell that counts key's records from service. A depth below
// templateDepth says that key comes from a table that had coarsened it.
func (t *table) cell(key signature.Leaf, depth int, service string) *cell {
	if t.flood != nil {
		return t.flood.cell(key, depth, service)
	}
	l := t.leaves[key]
	if l == nil {
		l = &leaf{Leaf: key, depth: templateDepth, cells: map[string]*cell{}}
		t.leaves[key] = l
	}
	c := l.cells[service]
	if c == nil {
		c = newCell(l, service, &t.detail)
		l.cells[service] = c
		if t.cells++; t.cells > maxExactCells {
			t.startFlood()
		}
	}
	return c.current()
}

// find returns the leaf that counted key, or nil.
func (t *table) find(key signature.Leaf) *leaf {
	if t.flood != nil {
		return t.flood.find(key)
	}
	return t.leaves[key]
}

func (t *table) startFlood() {
	if t.flood != nil {
		return
	}
	t.setDetail(t.budget.coarsest)
	t.flood = newFlood(&t.detail)
	for _, l := range t.leaves {
		t.flood.absorb(l)
	}
	t.leaves = nil
}

// allLeaves yields the leaves in no particular order.
func (t *table) allLeaves() iter.Seq[*leaf] {
	if t.flood != nil {
		return t.flood.leaves
	}
	return maps.Values(t.leaves)
}

func (t *table) allCells(yield func(*cell) bool) {
	for l := range t.allLeaves() {
		for _, c := range l.cells {
			if !yield(c) {
				return
			}
		}
	}
}

// fit lowers the table's detail until its cells are within the budget.
func (t *table) fit() {
	if t.flood != nil {
		return
	}
	var counts []int64
	for c := range t.allCells {
		counts = append(counts, c.count)
	}
	b := t.budget
	t.setDetail(detail{
		buckets: largestShare(counts, t.detail.buckets, b.coarsest.buckets, b.total.buckets),
		samples: largestShare(counts, t.detail.samples, b.coarsest.samples, b.total.samples),
	})
}

// largestShare halves share, down to least, until giving each count up to that
// much takes no more than total.
func largestShare(counts []int64, share, least, total int) int {
	for ; share > least; share /= 2 {
		var sum int64
		for _, n := range counts {
			sum += min(n, int64(share))
		}
		if sum <= int64(total) {
			break
		}
	}
	return share
}

// setDetail lowers the table's detail to d. It never raises it.
func (t *table) setDetail(d detail) {
	d = detail{min(d.buckets, t.detail.buckets), min(d.samples, t.detail.samples)}
	if d == t.detail {
		return
	}
	t.detail = d
	for c := range t.allCells {
		c.fit()
	}
}

// match makes t keep no more than src does, ready to take in its cells.
func (t *table) match(src *table) {
	t.setDetail(src.detail)
	if src.flood != nil {
		t.startFlood()
		t.flood.tighten(src.flood.limits)
	}
}

func compareLeaves(a, b *leaf) int {
	return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.Class, b.Class),
		cmp.Compare(a.Template, b.Template), cmp.Compare(a.depth, b.depth))
}

func (l *leaf) sortedCells() []*cell {
	return slices.SortedFunc(maps.Values(l.cells), func(a, b *cell) int { return cmp.Compare(a.service, b.service) })
}
