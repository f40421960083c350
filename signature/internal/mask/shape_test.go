package mask

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func shapeOf(message string) string { return string(Shape(nil, []byte(message))) }

func TestShape(t *testing.T) {
	for message, want := range map[string]string{
		"":                               "",
		"took 1250ms from 10.0.3.17:443": "took 4444ms from 44.4.4.44:444",
		"bad utf8 in s3 for user123456":  "bad utf8 in s3 for user444444",
		"hold 5b40c439-5967-bdff-f6e2-32b8db6112": "hold X4X4X4X4X4X4X4X4X4X4X4X4X4X4X4X4X4",
		"of ord_xavKmW, not max_retries":          "of X4X4X4X4X4, not max_retries",
		"in db_getUserByEmailAddress":             "in db_getUserByEmailAddress",
		"mail to ann@example.com":                 "mail to X4X@example.com",
	} {
		if got := shapeOf(message); got != want {
			t.Errorf("the shape of %q is %q, want %q", message, got, want)
		}
	}
}

// randomMessages yields messages of every class of byte, with more such bytes in their capacity.
func randomMessages(yield func([]byte) bool) {
	pieces := []string{
		"4", "0", " ", "9", "17", "a", "f", "g", "z", "A", "F", "G", "X", "Z", "be", "_", "-", "@", "ord_", " abcdefgh",
		"`", "/", ":", ",", "+", "\xe1", "\xa2", "\x02", "{", "[", "'", `"`,
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text []byte
		for kinds := 1 + r.IntN(len(pieces)); len(text) < 6*windowSize; {
			text = append(text, pieces[r.IntN(kinds)]...)
		}
		if !yield(text[:r.IntN(5*windowSize)]) {
			return
		}
	}
}

func TestShapesAgreeOnEveryProcessor(t *testing.T) {
	for message := range randomMessages {
		portable := make([]byte, len(message)+Padding)
		drawShapePortable(portable, message)
		want, used := string(portable[:len(message)]), bytes.Repeat(message, 4) // what was there must not show
		got := Shape(used, message)
		if alone := shapeOf(string(message)); string(got) != want || alone != want || [Padding]byte(got[len(got):len(got)+Padding]) != [Padding]byte{} {
			t.Fatalf("%q\n    fast %q\n   alone %q\nportable %q", message, got, alone, want)
		}
	}
}

func TestATemplateDoesNotDependOnWhereAnIDStandsOrOnTheLength(t *testing.T) {
	const message = "freed 949b8d53-ade2-4d46/65fc8379-a6f1-4a82 of 645d18046934517d"
	for _, lead := range []string{"", "I ", "we ", strings.Repeat("so ", 100)} {
		if got, want := string(Append(nil, []byte(lead+message))), lead+"freed <path> of <id>"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
