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
	for range 100_000 { // enough distinct keys to fill it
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

func TestMemoComputesSeldomForMessagesOfOneShape(t *testing.T) {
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
	if calls > 10 {
		t.Errorf("%d calls, want a few for each status", calls)
	}
}

// words are values, and what rules look for in one.
var words = strings.Split("lamp|Lamp|lamp|blue lamp|7|a1b2c3d4e5|failed|full|is full|GET|GET it|to GET|GET |error|a, b|3, 40, 500|a,b|GET/x, y|/x|x.com|ms|a'b|", "|")

// checkValues gives one memo the pattern many times, with a number of any length for each # and some words for each *.
func checkValues(t *testing.T, memo *signature.Memo[string], pattern string, rng *rand.Rand) {
	t.Helper()
	for range 24 {
		r := &ingest.Record{Status: 200 * (len(pattern) % 2)}
		for _, c := range []byte(pattern) {
			switch c {
			case '#':
				for range 1 + rng.IntN(4) + rng.IntN(2)*rng.IntN(2)*rng.IntN(14) {
					r.Message = append(r.Message, "0123445"[rng.IntN(7)])
				}
			case '*':
				word := words[rng.IntN(1+rng.IntN(len(words)))]
				r.Message = append(r.Message, word+strings.Repeat(", "+word, rng.IntN(8)/7*rng.IntN(80))...)
			default:
				r.Message = append(r.Message, c)
			}
		}
		want := describe(r, signature.Mask(nil, r.Message))
		if got, known := memo.Known(memo.Key(r)); known && got != want || memo.Of(r) != want {
			t.Fatalf("%q: got %s and %s, want %s", r.Message, got, memo.Of(r), want)
		}
	}
}

func TestMemoAgreesWithMaskWhateverTheValues(t *testing.T) {
	parts := strings.Split("#|#|#| #| # | | |.|.|:|-|,|/|+|(|)|[|]|=|_|status |code |exit code |error |Jan |GET /pay/| GET /|ms|xx|st|0x|ORA-|"+
		`a1b2c3d4e5|@example.com|http://|returned | items|Z| OK|'|::|ffff|X| 503|v|it '*'|="*"| "*"|of [*, #]|=[*, *| '*|"|{|{"|}|: |map`, "|")
	rng := rand.New(rand.NewPCG(3, 4))
	memo := signature.NewMemo(describe)
	for range 10_000 {
		var pattern string
		for range 2 + rng.IntN(9) {
			pattern += parts[rng.IntN(len(parts))]
		}
		checkValues(t, memo, pattern, rng)
	}
}

func FuzzMemo(f *testing.F) {
	f.Add("took #ms: GET /pay/# 503", uint64(1))
	f.Add("Jan # #:#:# exit code #", uint64(2))
	f.Add(`:: 503 ="*"/`, uint64(4))
	f.Add(`error="*" for '*' in [*, #]`, uint64(3))
	f.Fuzz(func(t *testing.T, pattern string, seed uint64) {
		checkValues(t, signature.NewMemo(describe), pattern, rand.New(rand.NewPCG(seed, 0)))
	})
}

func TestMemoDoesNotTellValuesApart(t *testing.T) {
	calls := 0
	memo := signature.NewMemo(func(*ingest.Record, []byte) int { calls++; return 0 })
	for n := 1; n < 1e9; n *= 3 {
		memo.Of(&ingest.Record{Status: 200, Message: fmt.Appendf(nil, "sent %d bytes to '%s' and [%s7] in %dms: GET /orders/%d 200",
			n, strings.Repeat("x", 1+n%7), strings.Repeat("12, ", 1+n%500), 1e9/n, n)})
	}
	if calls > 5 {
		t.Errorf("computed %d times, want only the first few", calls)
	}
}
