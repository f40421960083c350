package gen

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A ShopFault is what goes wrong in a shop's ledger, or between it and its caller.
type ShopFault string

// The faults of a shop. Only Cascade logs an error.
const (
	NoFault  ShopFault = ""
	Cascade  ShopFault = "cascade"   // one host runs out of connections; then checkout fails, then the gateway
	LostTime ShopFault = "lost-time" // every step into and out of the ledger is slow
	CutShort ShopFault = "cut-short" // the ledger takes entries and does not post them
)

// The shop's log covers 40 minutes, and its fault begins in the 27th.
const (
	shopSeconds = 40 * minute
	shopOnset   = 26*minute + 10
)

// A shop is a small system whose records share a trace for each request: an
// order passes from the gateway through checkout to the ledger and back.
type shop struct {
	*world
	fault   ShopFault
	records []shopRecord

	// The request under way.
	now           float64
	trace, tenant string
}

type shopRecord struct {
	at   float64
	line string
}

// WriteShop writes about 3,000 records of whole requests. With NoFault and
// another seed, it writes a baseline for them.
func WriteShop(out io.Writer, seed uint64, fault ShopFault) error {
	s := shop{fault: fault, world: &world{
		rand:  rand.New(rand.NewPCG(seed, 0x73686f70)),
		start: time.Date(2026, time.March, 10, 2, 0, 0, 0, time.UTC),
	}}
	s.requests(0, shopSeconds, 440, s.order)
	s.requests(0, shopSeconds, 420, s.signIn)
	s.requests(0, shopSeconds, 7, func() {
		s.log("error", "search-0", "ShardTimeout", "shard %d gave no answer within 800ms", s.rand.IntN(12))
	})
	for at := 3 * minute; at < shopSeconds; at += 10 * minute {
		s.requests(at, at+20, 30, func() { s.log("error", "notifier-0", "MailboxRejected", "digest %s bounced", s.id("dig")) })
	}
	if fault == Cascade {
		s.requests(shopOnset+100, shopSeconds, 210, func() {
			s.log("error", s.host("gateway"), "UpstreamUnavailable", "POST /orders returned 503: no healthy upstream")
		})
	}
	slices.SortStableFunc(s.records, func(a, b shopRecord) int { return cmp.Compare(a.at, b.at) })
	var log bytes.Buffer
	for _, r := range s.records {
		log.WriteString(r.line)
	}
	_, err := log.WriteTo(out)
	return err
}

func (s *shop) requests(from, to float64, count int, serve func()) {
	for range count {
		s.now = from + (to-from)*s.rand.Float64()
		s.trace, s.tenant = string(appendHex(nil, s.rand.Uint64(), 16)), fmt.Sprintf("t-%d", firstTenant+s.rand.IntN(40))
		serve()
	}
}

func (s *shop) signIn() {
	switch host := s.host("auth"); {
	case s.chance(0.75):
		s.log("error", host, "TokenExpired", "session token expired %ds ago", 1+s.rand.IntN(900))
	case s.chance(0.2):
		s.log("warn", host, "", "rate limit nearly used up by 10.4.%d.%d", s.rand.IntN(8), s.rand.IntN(256))
	default:
		s.log("info", host, "", "issued session %s", s.id("ses"))
	}
}

func (s *shop) order() {
	gateway, checkout, ledger, order := s.host("gateway"), s.host("checkout"), s.host("ledger"), s.id("ord")
	age := s.now - shopOnset
	failing := func(fault ShopFault) bool { return s.fault == fault && age >= 0 }
	s.log("info", checkout, "", "charging order %s", order)
	if s.chance(0.04) {
		s.log("error", checkout, "CardDeclined", "issuer declined the card for order %s", order)
		s.log("info", gateway, "", "POST /orders returned 402")
		return
	}
	var lag float64
	if failing(LostTime) {
		lag = 0.4
	}
	if failing(Cascade) && (ledger == "ledger-2" || age < 30) {
		s.now += 2
		s.log("error", "ledger-2", "PoolExhausted", "no database connection free after %dms", 2000+s.rand.IntN(9))
		if age > 45 { // until then, checkout's retry finds another host
			s.timeOut(gateway, checkout, order)
			return
		}
		ledger = "ledger-0"
	}
	s.now += lag
	s.log("info", ledger, "", "received the entry for order %s", order)
	if !failing(CutShort) {
		s.log("info", ledger, "", "posted %d cents for order %s", 500+s.rand.IntN(20000), order)
	}
	s.now += lag
	s.log("info", checkout, "", "order %s is paid", order)
	s.log("info", gateway, "", "POST /orders returned 201")
}

func (s *shop) timeOut(gateway, checkout, order string) {
	for range 3 {
		s.now += 3
		s.log("error", checkout, "PaymentTimeout", "charge for order %s timed out after %dms", order, 3000+s.rand.IntN(9))
	}
	if s.now > shopOnset+100 {
		s.log("error", gateway, "UpstreamUnavailable", "POST /orders returned 503: no healthy upstream")
	}
}

// host picks one of a service's three hosts.
func (s *shop) host(service string) string { return fmt.Sprintf("%s-%d", service, s.rand.IntN(3)) }

func (s *shop) id(prefix string) string {
	return fmt.Sprintf("%s_%d", prefix, 100000+s.rand.IntN(900000))
}

// log writes a record a few milliseconds after the last. The host names the service.
func (s *shop) log(level, host, class, format string, args ...any) {
	s.now += 0.008 * math.Exp(0.4*s.rand.NormFloat64())
	if class != "" {
		class = fmt.Sprintf(`"error_class":%q,`, class)
	}
	s.records = append(s.records, shopRecord{s.now, fmt.Sprintf(
		`{"ts":%q,"level":%q,"service":%q,%s"message":%q,"tenant":%q,"host":%q,"trace_id":%q}`+"\n",
		s.time(s.now).Format("2006-01-02T15:04:05.000Z"), level, host[:len(host)-len("-0")], class,
		fmt.Sprintf(format, args...), s.tenant, host, s.trace)})
}
