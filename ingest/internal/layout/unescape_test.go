package layout

import (
	"math/rand/v2"
	"testing"
)

func checkUnescape(t *testing.T, raw []byte) {
	t.Helper()
	var a Arena
	fast := a.Unescape(raw)
	after := a.Line([]byte("next"))
	defer func(was bool) { useVectors = was }(useVectors)
	useVectors = false
	if plain := new(Arena).Unescape(raw); string(fast) != string(plain) || string(after) != "next" {
		t.Fatalf("%q\n fast %q\nplain %q", raw, fast, plain)
	}
	if string(fast) != string(raw) && !IsLine(fast) {
		t.Fatalf("%q: no newline follows %q", raw, fast)
	}
}

func TestUnescapingAgreesOnEveryProcessor(t *testing.T) {
	pieces := []string{"a", `\"`, `\\`, "some words ", "é", `\n`, `\t`, `\r`, `\/`, `\b`, `\f`, "\x00", `\u00b5`, `\ud83d\ude00`, `\ud83d`, `\`, "\xee"}
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var raw []byte
		for kinds, size := 1+r.IntN(len(pieces)), r.IntN(200); len(raw) < size; {
			raw = append(raw, pieces[r.IntN(kinds)]...)
		}
		checkUnescape(t, append(raw, `n"`...)[:len(raw)])
	}
}

func FuzzUnescape(f *testing.F) {
	f.Add([]byte(`{\"took\":\"410\u00b5s\",\"dir\":\"C:\\\\tmp\"}\n`))
	f.Fuzz(checkUnescape)
}
