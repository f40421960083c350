package layout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

func line(text string) []byte { return new(Arena).Line([]byte(text)) }

func spell(doc *Doc) (fields []string) {
	for slot, path := range doc.Layout.Paths {
		raw, kind := doc.Raw(slot)
		fields = append(fields, fmt.Sprintf("%s %d %s", path, kind, raw))
	}
	return fields
}

// matchAll returns what each kernel makes of text: its fields, or nil if it does not take the whole line.
func matchAll(r *Reader, text string) (results [][]string) {
	defer func(was bool) { useVectors = was }(useVectors)
	for _, useVectors = range []bool{useVectors, false} {
		var doc Doc
		if l := line(text); len(l) > 0 && r.Match(l[:len(l)+1], &doc) == len(l) {
			results = append(results, append(spell(&doc), "end"))
		} else {
			results = append(results, nil)
		}
	}
	return results
}

// agree checks that the kernels agree, and take only what the general path reads alike. It reports whether they took text.
func agree(t *testing.T, r *Reader, text string) bool {
	t.Helper()
	got := matchAll(r, text)
	if !slices.Equal(got[0], got[1]) {
		t.Fatalf("%q: vectors %q, words %q", text, got[0], got[1])
	}
	if got[0] == nil {
		return false
	}
	var doc Doc
	if !NewReader(true).Parse(line(text), &doc) || !slices.Equal(got[0], append(spell(&doc), "end")) {
		t.Fatalf("%q: the general path does not give %q", text, got[0])
	}
	return true
}

func TestSizesThatTheAssemblyAssumes(t *testing.T) {
	if unsafe.Sizeof(node{}) != 64 || unsafe.Sizeof(span{}) != 12 {
		t.Errorf("a node is %d bytes and a span %d", unsafe.Sizeof(node{}), unsafe.Sizeof(span{}))
	}
}

func TestParse(t *testing.T) {
	var doc Doc
	if !NewReader(true).Parse(line(`{ "a" : {"b\u0063":"x\n", "d":{}}, "e":[1,{"f":"]"}], "g":null, "h":-1.5e3 }`), &doc) {
		t.Fatal("refused")
	}
	if got, want := spell(&doc), []string{`a.bc 2 x\n`, `e 4 [1,{"f":"]"}]`, "g 3 ", "h 0 -1.5e3"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

var (
	soundValues = []string{
		`""`, `"a"`, `"\\"`, `"\""`, `"\q"`, "\"\t\xff\"", "0", "7", "-7", "0.5", "12.25", "1e9", "1.5E-3", strings.Repeat("9", 40),
		"true", "false", "null", "[]", `[1, "]"]`, `[{"a":[null]}]`, "[ 1 ]",
	}
	brokenValues = []string{``, `"a`, `"\"`, "01", "1.", ".5", "-", "1e", "+1", "tru", "falsy", "nul", "[", "[1,]", "[1 2]", "[}", "'a'", "1x"}
)

func TestKernelsTakeEverySoundValueAndNoOther(t *testing.T) {
	r := NewReader(false)
	r.Parse(line(`{"a":1,"b":2}`), new(Doc))
	for _, v := range slices.Concat(soundValues, brokenValues) {
		if took := agree(t, r, `{"a":`+v+`,"b":`+v+`}`); took != slices.Contains(soundValues, v) {
			t.Errorf("%s: taken is %v", v, took)
		}
	}
}

// Escapes and keys of every length meet every edge of a vector.
func TestKernelsAcrossVectorEdges(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 2)), NewReader(false)
	for i := range 20_000 {
		var value strings.Builder
		for range random.IntN(120) {
			value.WriteString([]string{"a", "a", "a", `\\`, `\"`}[random.IntN(3+i%3)])
		}
		text := fmt.Sprintf(`{"%s":{"x": "%s"}}`, strings.Repeat("k", 15+random.IntN(25)), &value)
		if r.Parse(line(text), new(Doc)); !agree(t, r, text) {
			t.Fatalf("%s was not learnt", text)
		}
		agree(t, r, text[:random.IntN(len(text))])
	}
}

func TestMemoryIsBoundedAndLearningResumes(t *testing.T) {
	r, doc := NewReader(false), new(Doc)
	for i := range 2 * maxRefusals {
		r.Parse(line(fmt.Sprintf(`{"a%d":1,"b%d":1,"c%d":1}`, i%30, i%900, i)), doc)
		if len(r.trie.nodes) > 2*maxNodes || r.layoutBytes > 2*maxLayoutBytes {
			t.Fatalf("%d nodes and %d bytes of layouts", len(r.trie.nodes), r.layoutBytes)
		}
	}
	for range maxRefusals + 2 {
		r.Parse(line(`{"steady":1}`), doc)
	}
	if !agree(t, r, `{"steady":2}`) {
		t.Error("a steady layout after a flood was never learnt")
	}
}

func FuzzKernels(f *testing.F) {
	for _, v := range slices.Concat(soundValues, brokenValues) {
		f.Add(`{"a":1,"b":{"c": "d"}}`, `{"a":`+v+`,"b":{"c": `+v+`}}`)
	}
	f.Fuzz(func(t *testing.T, taught, text string) {
		r := NewReader(false)
		r.Parse(line(taught), new(Doc))
		agree(t, r, text)
		r.Parse(line(text), new(Doc))
		agree(t, r, taught)
		agree(t, r, text)
	})
}
