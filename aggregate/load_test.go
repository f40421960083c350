package aggregate

import (
	"strings"
	"testing"

	"github.com/logtriage/logtriage/aggregate/internal/wire"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

func smallTally(t testing.TB) *Tally {
	t.Helper()
	log := `{"ts":1773089223,"level":"error","service":"api","msg":"order 7 failed","trace_id":"t1","tenant":"a"}
{"ts":1773089299,"level":"error","service":"api","msg":"order 8 failed","trace_id":"t1","duration_ms":4}
{"level":"info","msg":"listening"}
{"cut
`
	tally, err := Scan(t.Context(), ingest.Open([]string{"-"}, ingest.OpenOptions{Stdin: strings.NewReader(log)}), Options{By: "tenant"})
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

func decode(body []byte, version int) (*Tally, error) {
	return newDecoder(body, version).decode(func(ingest.Level, string) bool { return true })
}

func TestLeavesOfAnotherMaskerAreMaskedAgain(t *testing.T) {
	tally := smallTally(t)
	errors := tally.sortedLeaves()[1]
	masked := errors.Template
	errors.Template = "order 7 failed"
	for masker, want := range map[int]string{signature.MaskerVersion: errors.Template, signature.MaskerVersion - 1: masked} {
		loaded, err := decode(tally.encode(masker), wire.Version)
		if err != nil {
			t.Fatal(err)
		}
		if got := loaded.sortedLeaves()[1].Template; got != want {
			t.Errorf("masker %d: template %q, want %q", masker, got, want)
		}
	}
}

// FuzzSnapshot starts inside the checksum, which would turn nearly all input away.
func FuzzSnapshot(f *testing.F) {
	tally := smallTally(f)
	f.Add(tally.encode(signature.MaskerVersion), false)
	tally.problems.startFlood()
	f.Add(tally.encode(signature.MaskerVersion+1), false)
	f.Add([]byte{2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 4, 16, 0, 0, 0x80, 1, 4, 0, 0, 0, 0, 0, 0}, true)
	f.Fuzz(func(t *testing.T, body []byte, version1 bool) {
		first, err := decode(body, map[bool]int{true: 1, false: wire.Version}[version1])
		if err != nil {
			return
		}
		again, err := decode(first.encode(signature.MaskerVersion), wire.Version)
		if err != nil {
			return // sums of counts near the limit
		}
		one, _ := Group(first, nil)
		first.merge(again)
		two, _ := Group(first, nil)
		var sum int64
		for _, sig := range two.Signatures {
			sum += sig.Count
		}
		if sum != 2*one.Records || two.Untimed != 2*one.Untimed || one.Untimed < 0 {
			t.Errorf("%d records, %d untimed; merged with itself: %d, %d", one.Records, one.Untimed, sum, two.Untimed)
		}
	})
}
