package family

import "github.com/logtriage/logtriage/signature/internal/mask"

// How many different words make a slot a variable.
const (
	// sure is for a slot that can hold nothing but a value.
	sure = 2
	// few is for a slot where a word that is not in the vocabulary is seldom anything else.
	few = 3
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
	cueEntity:     {few, several},
	cueThing:      {few, few},
	cueStore:      {few, few},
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
	length   int         // of every word, or -1 if they differ
	oddCodes int         // numbers that are no common HTTP status
	packages int         // names like com.shop.Cart
	hasAddr  bool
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
		c.hasAddr = c.hasAddr || text == mask.Addr
		if s.kind > kindFixed && s.kind < kindMeasure {
			if c.words++; c.words == 1 {
				c.length = len(text)
			} else if c.length != len(text) {
				c.length = -1
			}
		}
		if s.kind == kindQualified && isPackage(text) {
			c.packages++
		}
		if s.kind == kindDrawn {
			if c.drawn == nil {
				c.drawn = map[int]int{}
			}
			c.drawn[len(text)]++
		}
		if s.kind == kindCode && !vocabulary().statuses[text] {
			c.oddCodes++
		}
	}
	return c
}

// placeholderFor returns what takes the place of the word in a slot, or "" if it stays.
func (c *column) placeholderFor(word string, k kind) string {
	inRoute := c.cue == cueRoute || c.cue == cueCollection
	switch {
	case k >= kindMeasure:
		return ""
	case k == kindCode:
		if c.codesAreValues() {
			return mask.Num
		}
	case k == kindDrawn && c.count[kindValue] > 0, c.isAmongIDs(word, k):
		return mask.ID
	case k == kindFixed:
		return ""
	case c.hasAddr && (k == kindQualified || word == "localhost"):
		return mask.Addr
	case c.holdsLists() && k > kindConstant:
		return mask.List
	case c.absorbs(k) && inRoute:
		return mask.ID
	case c.absorbs(k):
		return name
	}
	return ""
}

// isAmongIDs reports whether a word is one of many random ones of its length, some of which read like words.
func (c *column) isAmongIDs(word string, k kind) bool {
	drawn := c.drawn[len(word)]
	switch {
	case k == kindFixed:
		return drawn >= many && !isFamiliar(word)
	case c.cue < cueCollection && c.cue != cueRoute && c.count[kindValue] == 0: // codes can be as hard to pronounce
		return drawn >= flood
	}
	return drawn >= several || drawn > 0 && c.length > 0 && c.words >= plenty
}

// codesAreValues reports whether what the masker took for codes are ordinary
// numbers: there are too many, or others stand beside them that it did mask.
func (c *column) codesAreValues() bool {
	if c.count[kindCode] >= flood || c.cue == cueReply && c.oddCodes >= c.needed() {
		return true
	}
	masked := c.count[kindValue] > 0
	return masked && c.cue != cueStatus && (c.cue != cueReply || !c.failures || c.oddCodes > 0)
}

func (c *column) holdsLists() bool {
	return c.count[kindListed] > 0 || c.count[kindList] > 0 && c.words >= sure
}

// absorbs reports whether a word of this kind is a value of the slot. Words
// that carry meaning stay even where those beside them are values.
func (c *column) absorbs(k kind) bool {
	isSure, isLikely := c.cue >= cuePerson, c.cue >= cueEntity && !c.failures
	// Among so many names, some are spelt like other words.
	isCrowded := c.cue < cueField && (isLikely || c.cue >= cueThing) && c.names() >= many
	switch k {
	case kindState, kindConstant:
		return isCrowded || c.cue == cuePerson && c.names() >= several || isSure && !c.failures && c.varies()
	case kindFlag:
		return isSure && c.varies() || isLikely && c.count[kindValue] > 0
	case kindQualified:
		return c.count[k] >= flood || !c.failures && c.packages >= few || (!c.failures || c.cue >= cueThing) && c.varies()
	case kindNoun, kindPair:
		return isCrowded || c.count[kindNoun]+c.count[kindPair] >= flood || (isLikely || c.cue >= cueStore) && c.varies()
	}
	return c.varies()
}

// names counts the words that look like values.
func (c *column) names() int { return c.count[kindName] + c.count[kindKnown] + c.count[kindDrawn] }

func (c *column) needed() int {
	if c.failures {
		return variantsNeeded[c.cue][1]
	}
	return variantsNeeded[c.cue][0]
}

// varies reports whether the slot is a variable.
func (c *column) varies() bool {
	names := c.names()
	if !c.failures || c.cue >= cueThing {
		names += c.count[kindQualified]
	}
	switch nouns := c.count[kindNoun]; {
	case c.cue >= cuePerson:
		names = c.words + c.count[kindMeasure]
	case c.cue >= cueEntity && nouns < names && names >= few: // an account may be called backup or postgres
		names += nouns
	}
	if names >= c.needed() || c.count[kindKnown] >= sure || c.count[kindNamed] > 0 {
		return true
	}
	if c.cue == cueThing && c.count[kindKnown] > 0 && names >= sure {
		return true
	}
	// A sibling that the masker found a value in.
	return c.count[kindValue] > 0 && (c.cue >= cueEntity || !c.failures && (c.cue == cueNone || c.cue == cuePlace))
}
