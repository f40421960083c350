// The race detector adds allocations of its own.

//go:build !race

package redact

import "testing"

func TestTextWithoutSecretsDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { Text(`token expired for {"user":"bob"} at 20:47:03`) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
