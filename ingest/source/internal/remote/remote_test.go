package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

func TestSpansLoseAndRepeatNothing(t *testing.T) {
	start := time.Unix(1e9, 0)
	for seed := range uint64(6) {
		random, sorted := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
		var all []Entry
		want, at, padding := xxh3.New(), start.UnixNano(), bytes.Repeat([]byte("x"), 4000)
		for i := range 8000 { // bursts, ties and long pauses
			if random.IntN(2000) == 0 {
				at += random.Int64N(int64(time.Hour))
			} else if i/1500 != 2 {
				at += random.Int64N(int64(time.Millisecond))
			}
			all = append(all, Entry{at, fmt.Appendf(nil, "%d %s\n", i, padding)})
			_, _ = want.Write(all[i].Line)
		}
		var fetches, sent atomic.Int64
		pager := Pager{Unit: time.Millisecond, Sorted: sorted, Fetch: func(_ context.Context, from, to int64, emit Emit) error {
			fetches.Add(1)
			rest := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return e.Time < from || e.Time >= to })
			for more := true; more; {
				n := min(len(rest), 100)
				sent.Add(int64(n))
				more, rest = emit(rest[:n], n == len(rest)) && n < len(rest), rest[n:]
			}
			return nil
		}}
		got := xxh3.New()
		if err := pager.Copy(t.Context(), got, start, start.Add(1000*time.Hour)); err != nil || got.Sum64() != want.Sum64() {
			t.Errorf("seed %d: the text differs, %v", seed, err)
		}
		if fetches.Load() < parallel || fetches.Load() > 200 || sent.Load() > int64(len(all))*11/10 {
			t.Errorf("seed %d: %d fetches sent %d entries", seed, fetches.Load(), sent.Load())
		}
	}
}

func FuzzEnvelope(f *testing.F) {
	f.Add("pod", "a \"line\"\t\\ \x1b[0m\n\xff")
	f.Add("pod", `{"log":"a\n","stream":"stdout"} `)
	f.Add("pod", `{"log":"cut off`)
	f.Fuzz(func(t *testing.T, stream, text string) {
		if line := NewEnvelope(stream).WrapShipped(nil, 1, AppendQuoted(nil, []byte(text))); !json.Valid(line) || bytes.Count(line, []byte("\n")) != 1 {
			t.Errorf("%q was shipped as %s", text, line)
		}
		line := NewEnvelope(stream).Wrap(nil, 1, AppendQuoted(nil, []byte(text)))
		var got struct{ Log string }
		if err := json.Unmarshal(line, &got); err != nil || bytes.Count(line, []byte("\n")) != 1 || utf8.ValidString(text) && got.Log != text {
			t.Errorf("%q became %s: %v", text, line, err)
		}
	})
}
