package prose

import (
	"strings"
	"sync"
)

// A sense is a set of the things that a word can tell about a figure near it.
type sense uint32

const (
	links      sense = 1 << iota // it may stand between a name and that name's figure
	record                       // it is what a count of records counts
	foreign                      // the figure after it is about something else, such as a deploy
	supposes                     // the figure after it is advice or a condition, and no claim
	elsewhere                    // the figure is from outside these logs
	oblique                      // the name after it is not what the clause is about
	joins                        // it starts a clause
	narrows                      // the figure is of a part of the records
	negates                      // the clause says that something did not happen
	begins                       // a time is that of the first record
	ends                         // a time is that of the last
	peaks                        // a rate or time is that of the busiest minute
	changes                      // a rate or time is that of some phase
	multiplies                   // "3 times" before it is a ratio
	labels                       // the number after it is a name
	measures                     // the number before it is no count of records
)

const months = "jan feb mar apr may jun jul aug sep sept oct nov dec " +
	"january february march april june july august september october november december"

var wordsBySense = map[sense]string{
	links: "a an the its their it they this these those that there them which of in on at to from by for with as over across within during " +
		"between since until till through and or but then also again only just exactly precisely some all alone now still so far here itself " +
		"about around roughly approximately approx nearly almost circa more less fewer than least most under above below up down " +
		"is was are were be been being has had have having did does we got get saw see seen count counts counted n x × total totals totalled totaled " +
		"totalling totaling number numbered numbering overall altogether together combined each respectively sum tally volume " +
		"occurred occurs occur occurring happened happens appeared appears appear appearing struck strikes hit hitting fired fires firing " +
		"logged logs log logging recorded reported reports observed raised thrown threw throws throwing emitted emitting returned returning " +
		"showed shows shown showing turned came comes coming ran runs running stood stands sits went going accounted accounts accounting amounted " +
		"made contributed produced generated registered repeated recurred continued continuing persisted lasted lasting followed follows " +
		"average averaged averages averaging avg mean rate rates per steady steadily constant sustained background noise noisy new plain " +
		"separate distinct individual such class type kind signature id service root cause likely likeliest primary main loudest " +
		"severity critical high medium low fatal level confidence trend ongoing utc window period incident outage trouble failing " +
		"second sec minute min hour hr",
	links | record: "record records occurrence occurrences event events error errors time times instance instances hit hits entry entries " +
		"occasions case cases failure failures line lines exception exceptions timeouts message messages warning warnings",
	foreign: "deploy deploys deployed deployment release released rollout rollback rolled restart restarts restarted reboot rebooted retry retries " +
		"retried retrying attempt attempts attempted page paged pages alerted alerts alarm acknowledged fix fixed mitigated resolved " +
		"declared noticed detected investigated escalated ticket meeting review migration job backup cron config change changed " +
		"other others rest remaining downstream upstream elsewhere limit size capacity",
	supposes: "if should would could unless whenever alert threshold thresholds target goal slo budget exceeds exceed recommend recommended " +
		"due deadline will must ensure consider verify confirm not",
	elsewhere: "baseline yesterday usual usually normal normally typical typically previous previously prior earlier week weeks month " +
		"against versus vs compared expected historical historically",
	oblique:         "after before unlike than by from followed following follows behind despite besides beside like to of with alongside preceded preceding",
	joins:           "and but while whereas then when because although though after before once so where as",
	narrows:         "first last another further additional extra more initial final each every per busiest worst burst bursts batch batches wave waves episode episodes sample samples sampled",
	negates:         "no not none never without absent quiet zero nor",
	links | begins:  "began begin begins beginning begun start starts started starting first onset appeared appears emerged surfaced earliest",
	links | ends:    "last ended end ends ending stopped stops stop ceased latest final cleared subsided",
	links | peaks:   "peak peaks peaked peaking max maximum highest busiest worst topped",
	links | changes: "rose rise rises rising climbed climbing climb grew jumped reached reaching reaches spike spiked spikes spiking surge surged burst bursts fell falling dropped back resumed again now",
	multiplies:      "its their the as more higher lower faster slower larger greater less increase rise jump normal usual baseline",
	labels:          "line port http status code error version rank top step phase priority sev severity tier " + months,
	measures:        "% percent kb mb gb kib mib gib bytes ms classes services tenants hosts instances",
}

var lexicon = sync.OnceValue(func() map[string]sense {
	senses := map[string]sense{}
	for s, words := range wordsBySense {
		for word := range strings.FieldsSeq(words) {
			senses[word] |= s
		}
	}
	return senses
})

// is reports whether t has any of the senses in s.
func (t Token) is(s sense) bool { return lexicon()[strings.ToLower(t.Text)]&s != 0 }

// IsPlainWord reports whether a report could use word without meaning a class of that name.
func IsPlainWord(word string) bool { return Token{Text: word}.is(links) }

// secondsIn gives the length of each unit of time.
var secondsIn = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600,
	"d": 86400, "day": 86400, "days": 86400, "week": 7 * 86400, "weeks": 7 * 86400,
}

func (t Token) seconds() float64 { return secondsIn[strings.ToLower(t.Text)] }

var numberWords = map[string]float64{
	"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
	"eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19,
	"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
}

var magnitudes = map[string]float64{"dozen": 12, "hundred": 100, "thousand": 1e3, "k": 1e3, "K": 1e3, "million": 1e6, "M": 1e6, "billion": 1e9}

// hedges are the phrases that make the number after them inexact, the longer first.
var hedges = []struct {
	phrase string
	hedge  Hedge
}{
	{"no more than", AtMost}, {"no fewer than", AtLeast}, {"no less than", AtLeast},
	{"more than", AtLeast}, {"at least", AtLeast}, {"upwards of", AtLeast}, {"over", AtLeast}, {"above", AtLeast}, {">", AtLeast}, {"≥", AtLeast},
	{"fewer than", AtMost}, {"less than", AtMost}, {"at most", AtMost}, {"up to", AtMost}, {"under", AtMost}, {"below", AtMost}, {"<", AtMost}, {"≤", AtMost},
	{"about", About}, {"around", About}, {"roughly", About}, {"approximately", About}, {"approx .", About}, {"approx", About}, {"nearly", About},
	{"almost", About}, {"some", About}, {"circa", About}, {"close to", About}, {"near", About}, {"estimated", About}, {"~", About}, {"≈", About},
	{"shortly after", About}, {"just after", About}, {"shortly before", About}, {"just before", About},
}

// zoneHours gives the offsets that a zone's abbreviation can stand for.
var zoneHours = map[string][]float64{
	"Z": {0}, "UTC": {0}, "GMT": {0}, "BST": {1}, "CET": {1}, "CEST": {2}, "EET": {2}, "EEST": {3}, "MSK": {3}, "IST": {5.5, 1, 2},
	"SGT": {8}, "HKT": {8}, "JST": {9}, "KST": {9}, "AEST": {10}, "AEDT": {11}, "NZST": {12}, "NZDT": {13}, "BRT": {-3},
	"EST": {-5}, "EDT": {-4}, "ET": {-5, -4}, "CST": {-6, 8}, "CDT": {-5}, "CT": {-6, -5}, "MST": {-7}, "MDT": {-6},
	"PST": {-8}, "PDT": {-7}, "PT": {-8, -7}, "Pacific": {-8, -7}, "Eastern": {-5, -4},
}
