package aggregate

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

// The depths of a flood's tree: templates are filed by class, then by their
// number of words, then by their first word.
const (
	classDepth = iota
	lengthDepth
	firstWordDepth
	templateDepth
)

const (
	// What may lie under one node before it collapses. Each is a few times the
	// one below, so that one flooding message does not take its neighbours along.
	maxFirstWordWeight = 256
	maxLengthWeight    = 1024
	maxClassWeight     = 4096

	// maxNamedWeight bounds the leaves of all classes together. It leaves room
	// for each of MaxClasses to collapse.
	maxNamedWeight = 2 * MaxClasses
	// floodCells is about how many cells a flooded table shares among its leaves.
	floodCells = 32 << 10
	// minLeafServices is how many services a leaf names at the least.
	minLeafServices = 4
	// maxWords is how many words of a template are compared; the last takes the rest.
	maxWords = 32

	wildcard = "<*>"
)

// A flood holds the leaves of a table that has too many to keep apart. It
// coarsens and never evicts: a node with too much under it collapses into one
// leaf, whose template keeps the words that all of its templates share.
type flood struct {
	limits
	classes     map[classKey]*node
	weight      int // of all classes
	namedWeight int // of those with a name, which compete for maxNamedWeight
	detail      *detail
}

// limits are a flood's caps that fall as it grows.
type limits struct {
	classWeight  int // what may lie under a named class
	leafServices int // how many services a leaf names
}

var tightest = limits{classWeight: 1, leafServices: minLeafServices}

type classKey struct {
	level ingest.Level
	class string
}

// A node has either children or a leaf. Its weight is the sum of its children's,
// one for a template, and one over its cap once collapsed: so collapsing does
// not hide that the templates were there, and no weight depends on their order.
type node struct {
	children map[string]*node
	leaf     *leaf
	weight   int
}

func newFlood(d *detail) *flood {
	return &flood{limits: limits{maxClassWeight, floodCells}, classes: map[classKey]*node{}, detail: d}
}

// branch returns the name of the child, of a node at depth, that template is filed under.
func branch(template string, depth int) string {
	switch depth {
	case classDepth:
		return strconv.Itoa(min(strings.Count(template, " ")+1, maxWords))
	case lengthDepth:
		first, _, _ := strings.Cut(template, " ")
		return first
	}
	return template
}

func (f *flood) find(key signature.Leaf) *leaf {
	n := f.classes[classKey{key.Level, key.Class}]
	for depth := classDepth; n != nil; depth++ {
		if n.leaf != nil {
			return n.leaf
		}
		n = n.children[branch(key.Template, depth)]
	}
	return nil
}

func (f *flood) cell(key signature.Leaf, depth int, service string) *cell {
	if key.Class == Other {
		depth = classDepth
	}
	class := classKey{key.Level, key.Class}
	n := f.classes[class]
	if n == nil {
		n = &node{}
		f.classes[class] = n
	}
	before := n.weight
	f.insert(n, classDepth, key, depth)
	if n.weight != before {
		f.reweigh(class, n.weight-before)
		f.rebalance()
	}
	return f.serviceCell(f.find(key), service)
}

// insert files key under n, which is at depth, in a leaf no deeper than leafDepth.
func (f *flood) insert(n *node, depth int, key signature.Leaf, leafDepth int) {
	if n.leaf != nil {
		n.leaf.Template = sharedWords(n.leaf.Template, key.Template)
		return
	}
	if depth == leafDepth {
		f.collapse(n, depth, key)
		return
	}
	name := branch(key.Template, depth)
	child := n.children[name]
	if child == nil {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		child = &node{}
		n.children[name] = child
	}
	n.weight -= child.weight
	f.insert(child, depth+1, key, leafDepth)
	if n.weight += child.weight; n.weight > f.capAt(depth, key.Class) {
		f.collapse(n, depth, key)
	}
}

func (f *flood) capAt(depth int, class string) int {
	if depth == classDepth && class != "" {
		return f.classWeight
	}
	return [...]int{maxClassWeight, maxLengthWeight, maxFirstWordWeight, 0}[depth]
}

// collapse makes n one leaf for key and all that lay under n.
func (f *flood) collapse(n *node, depth int, key signature.Leaf) {
	merged := &leaf{Leaf: key, depth: depth, cells: map[string]*cell{}}
	for l := range n.leaves {
		merged.Template = sharedWords(merged.Template, l.Template)
		for service, c := range l.cells {
			f.serviceCell(merged, service).absorb(c)
		}
	}
	*n = node{leaf: merged, weight: f.capAt(depth, key.Class) + 1}
}

// sharedWords returns a with a wildcard wherever b has another word.
func sharedWords(a, b string) string {
	if a == b || a == wildcard {
		return a
	}
	x, y := strings.SplitN(a, " ", maxWords), strings.SplitN(b, " ", maxWords)
	if len(x) != len(y) {
		return wildcard
	}
	changed := false
	for i := range x {
		if x[i] != y[i] && x[i] != wildcard {
			x[i], changed = wildcard, true
		}
	}
	if !changed {
		return a
	}
	return strings.Join(x, " ")
}

func (f *flood) reweigh(class classKey, by int) {
	f.weight += by
	if class.class != "" {
		f.namedWeight += by
	}
}

// rebalance lowers the limits as far as the flood's weight asks.
func (f *flood) rebalance() {
	perLeaf := floodCells >> bits.Len(uint(f.weight-1))
	f.tighten(limits{f.classWeight, max(perLeaf, minLeafServices)})
	for f.namedWeight > maxNamedWeight && f.classWeight > tightest.classWeight {
		f.tighten(limits{f.classWeight / 2, f.leafServices})
	}
}

// tighten lowers the limits to those given. It never raises them.
func (f *flood) tighten(to limits) {
	if to.leafServices < f.leafServices {
		f.leafServices = to.leafServices
		for l := range f.leaves {
			f.trimServices(l)
		}
	}
	if to.classWeight >= f.classWeight {
		return
	}
	f.classWeight = to.classWeight
	for class, n := range f.classes {
		if before := n.weight; before > f.capAt(classDepth, class.class) {
			for l := range n.leaves {
				f.collapse(n, classDepth, l.Leaf)
				break
			}
			f.reweigh(class, n.weight-before)
		}
	}
}

// absorb moves in the cells of a leaf that is not in f.
func (f *flood) absorb(l *leaf) {
	for service, c := range l.cells {
		f.cell(l.Leaf, l.depth, service).absorb(c)
	}
}

// dropClass moves a class's records to Other.
func (f *flood) dropClass(name string) {
	for level := ingest.Debug; level <= ingest.Fatal; level++ {
		class := classKey{level, name}
		n := f.classes[class]
		if n == nil {
			continue
		}
		delete(f.classes, class)
		f.reweigh(class, -n.weight)
		for l := range n.leaves {
			l.Class = Other
			f.absorb(l)
		}
	}
}

func (f *flood) leaves(yield func(*leaf) bool) {
	for _, n := range f.classes {
		if !n.walk(yield) {
			return
		}
	}
}

func (n *node) leaves(yield func(*leaf) bool) { n.walk(yield) }

func (n *node) walk(yield func(*leaf) bool) bool {
	if n.leaf != nil {
		return yield(n.leaf)
	}
	for _, child := range n.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}
