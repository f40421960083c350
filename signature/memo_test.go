package signature_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

func describe(r *ingest.Record, template []byte) string {
	return fmt.Sprintf("%s %q %q %s", r.Level, r.Service, r.Class, template)
}

func TestMemoAgreesWithMask(t *testing.T) {
	words := []string{"status", "exit code", "took", "GET /pay/", "ord_", "HTTP", "utf", "0x", "@example.com", "ms", " ", " ", ":", "-", ".", "'"}
	names := []string{"", "a", "ab", "b", strings.Repeat("long", 9), strings.Repeat("longer", 50)}
	rng := rand.New(rand.NewPCG(1, 2))
	memo := signature.NewMemo(describe)
	for range 100_000 { // enough distinct keys to fill it and start again
		var message []byte
		for range 1 + rng.IntN(6)*rng.IntN(3) {
			message = append(message, words[rng.IntN(len(words))]...)
			message = fmt.Appendf(message, [...]string{" %d", "%d", "%x", "%X"}[rng.IntN(4)], rng.Uint64()>>(63-rng.IntN(12)*(1+rng.IntN(5))))
		}
		r := &ingest.Record{
			Level: ingest.Level(rng.IntN(2)), Message: message,
			Service: []byte(names[rng.IntN(len(names))]), Class: []byte(names[rng.IntN(len(names))]),
		}
		if got, want := memo.Of(r), describe(r, signature.Mask(nil, message)); got != want {
			t.Fatalf("%q:\n got %s\nwant %s", message, got, want)
		}
	}
}

func TestMemoComputesOnceForMessagesOfOneShape(t *testing.T) {
	calls := 0
	memo := signature.NewMemo(func(_ *ingest.Record, template []byte) string {
		calls++
		return string(template)
	})
	for i := range 900 {
		status := []int{404, 503}[i%2]
		r := &ingest.Record{Message: fmt.Appendf(nil, "charge ord_aB%dc got status %d", 100+i, status)}
		if got, want := memo.Of(r), fmt.Sprint("charge <id> got status ", status); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	if calls != 2 {
		t.Errorf("%d calls, want one for each status", calls)
	}
}
