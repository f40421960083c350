package family

import "github.com/logtriage/logtriage/signature/internal/mask"

// How many different words make a slot a variable.
const (
	// sure is for a slot that can hold nothing but a value.
	sure = 2
	// several is more than the states that one event usually has.
	several = 6
	// plenty is more than the dependencies that usually fail in one way at once.
	plenty = 8
	// many is more than the outcomes or actions that one message usually names.
	many = 16
	// flood is more than any set of causes, codes or routes that differ in one word.
	flood = 96
)

// variantsNeeded gives the number of names that make a slot a variable, by its
// cue: in ordinary messages, and in failures.
var variantsNeeded = [...][2]int{
	cueNone:       {several, plenty},
	cueReason:     {many, flood},
	cueStatus:     {flood, flood},
	cueVerb:       {flood, flood},
	cueReply:      {several, many},
	cueRoute:      {flood, flood},
	cueCollection: {many, many},
	cuePlace:      {several, plenty},
	cueEntity:     {several, several},
	cuePerson:     {sure, sure},
	cueField:      {sure, sure},
}

// A column is what stands in one slot, over all the templates that share it.
type column struct {
	cue      cue
	failures bool
	count    [kindCount]int // different words of each kind
	words    int
	drawn    map[int]int // how many drawn words have each length
	oddCode  bool        // one of the numbers is no common HTTP status
}

func newColumn(templates []string, slots []slot, failures bool) *column {
	c := &column{cue: slots[0].cue, failures: failures}
	type variant struct {
		text string
		kind kind
	}
	seen := map[variant]bool{}
	for _, s := range slots {
		c.cue = min(c.cue, s.cue)
		text := s.text(templates)
		if seen[variant{text, s.kind}] {
			continue
		}
		seen[variant{text, s.kind}] = true
		c.count[s.kind]++
		if s.kind < kindMeasure {
			c.words++
		}
		if s.kind == kindDrawn {
			if c.drawn == nil {
				c.drawn = map[int]int{}
			}
			c.drawn[len(text)]++
		}
		c.oddCode = c.oddCode || s.kind == kindCode && !vocabulary().statuses[text]
	}
	return c
}

// placeholderFor returns what takes the place of the word in a slot, or "" if it stays.
func (c *column) placeholderFor(s slot) string {
	k := s.kind
	inRoute := c.cue == cueRoute || c.cue == cueCollection
	switch {
	case k >= kindMeasure:
		return ""
	case k == kindCode:
		if c.codesAreValues() {
			return mask.Num
		}
	case c.count[kindValue] > 0 && (k == kindDrawn || c.drawn[int(s.end-s.start)] >= several):
		// Among enough random letters of one length, some read like words.
		return mask.ID
	case c.holdsLists() && k > kindConstant:
		return mask.List
	case c.absorbs(k) && inRoute:
		return mask.ID
	case c.absorbs(k):
		return name
	}
	return ""
}

// codesAreValues reports whether what the masker took for codes are ordinary
// numbers: there are too many, or others stand beside them that it did mask.
func (c *column) codesAreValues() bool {
	if c.count[kindCode] >= flood {
		return true
	}
	masked := c.count[kindValue] > 0
	return masked && c.cue != cueStatus && (c.cue != cueReply || !c.failures || c.oddCode)
}

func (c *column) holdsLists() bool {
	return c.count[kindListed] > 0 || c.count[kindList] > 0 && c.words >= sure
}

// absorbs reports whether a word of this kind is a value of the slot. Words
// that carry meaning stay even where those beside them are values.
func (c *column) absorbs(k kind) bool {
	switch k {
	case kindState, kindConstant:
		return c.cue == cuePerson && c.names() >= several || !c.failures && (c.cue >= cuePerson && c.varies() || c.cue == cueEntity && c.names() >= many)
	case kindFlag:
		return c.cue >= cuePerson && c.varies() || c.cue == cueEntity && !c.failures && c.count[kindFlag]+c.count[kindValue] >= sure
	case kindQualified:
		return c.count[k] >= flood || (!c.failures || c.cue >= cuePerson) && c.varies()
	case kindNoun, kindPair:
		return c.words >= flood && c.count[kindNoun]+c.count[kindPair] >= flood ||
			(c.cue >= cuePerson || c.cue == cueEntity && !c.failures) && c.varies()
	}
	return c.varies()
}

// names counts the words that look like values.
func (c *column) names() int { return c.count[kindName] + c.count[kindKnown] + c.count[kindDrawn] }

// varies reports whether the slot is a variable.
func (c *column) varies() bool {
	names := c.names()
	if !c.failures {
		names += c.count[kindQualified]
	}
	switch nouns := c.count[kindNoun]; {
	case c.cue >= cuePerson:
		names = c.words + c.count[kindMeasure]
	case c.cue == cueEntity && nouns < names: // an account may be called backup or postgres
		names += nouns
	}
	needed := variantsNeeded[c.cue][0]
	if c.failures {
		needed = variantsNeeded[c.cue][1]
	}
	if names >= needed || c.count[kindKnown] >= sure || c.count[kindNamed] > 0 {
		return true
	}
	// A sibling that the masker found a value in.
	return c.count[kindValue] > 0 && (c.cue >= cueEntity || !c.failures && (c.cue == cueNone || c.cue == cuePlace))
}
