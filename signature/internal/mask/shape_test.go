package mask

import (
	"math/rand/v2"
	"testing"
)

func shapeOf(message string) string {
	var shape [ShapeRoom]byte
	Shape(&shape, []byte(message))
	return string(shape[:len(message)])
}

func TestShape(t *testing.T) {
	for message, want := range map[string]string{
		"":                               "",
		"took 1250ms from 10.0.3.17:443": "took 4444ms from 44.4.4.44:444",
		"bad utf8 in s3 for user123456":  "bad utf8 in s3 for user444444",
		"hold 5b40c439-5967-bdff-f6e2-32b8db6112": "hold 4X4X4X4X4X4X4X4X4X4X4X4X4X4X4X4X4X",
		"of ord_xavKmW, not max_retries":          "of 4X4X4X4X4X, not max_retries",
		"in db_getUserByEmailAddress":             "in db_getUserByEmailAddress",
		"mail to ann@example.com":                 "mail to X4X@example.com",
	} {
		if got := shapeOf(message); got != want {
			t.Errorf("the shape of %q is %q, want %q", message, got, want)
		}
	}
}

func TestShapesAgreeOnEveryProcessor(t *testing.T) {
	pieces := []string{"a", "f", "g", "z", "A", "F", "G", "Z", "0", "9", "17", "be", "_", "-", " ", "@", "ord_", " abcdefgh", "`", "{", "/", ":", "\xe1"}
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text []byte
		for kinds := 1 + r.IntN(len(pieces)); len(text) < ShapeRoom; {
			text = append(text, pieces[r.IntN(kinds)]...)
		}
		message := text[:r.IntN(MaxShaped+1)]
		portable, fast := [ShapeRoom]byte(text), [ShapeRoom]byte(text) // what was there must not show
		drawShapePortable(&portable, message)
		want := string(portable[:max(len(message), windowSize)])
		if got, alone := string(Shape(&fast, message)), shapeOf(string(message)); got != want || alone != want[:len(message)] {
			t.Fatalf("%q\n    fast %q\n   alone %q\nportable %q", message, got, alone, want)
		}
	}
}
