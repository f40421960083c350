// Package quickhash hashes the short names that every record has. Its values differ from run to run.
package quickhash

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// short is the most bytes that are hashed with no branch on their number, which a processor would often guess wrong.
const short = 32

var (
	seed    = maphash.MakeSeed()
	secrets = [...]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64() | 1}
	// masks[short-n:] starts with n bytes of ones.
	masks = func() (masks [2 * short]byte) {
		for i := range short {
			masks[i] = 0xff
		}
		return masks
	}()
)

// Add returns the hash of name after what h is the hash of. It may read, but
// does not use, bytes between the length and the capacity of name.
func Add(h uint64, name []byte) uint64 {
	if len(name) > short {
		return fold(h^secrets[0], secrets[4]) + maphash.Bytes(seed, name)
	}
	var text *[short]byte
	if cap(name) >= short {
		text = (*[short]byte)(name[:short])
	} else {
		text = new([short]byte)
		copy(text[:], name)
	}
	mask := (*[short]byte)(masks[short-len(name):])
	word := func(i int) uint64 {
		return binary.LittleEndian.Uint64(text[8*i:])&binary.LittleEndian.Uint64(mask[8*i:]) ^ secrets[i]
	}
	return fold(word(0), word(1)) + fold(word(2), word(3)) + fold(h+uint64(len(name))^secrets[0], secrets[4])
}

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}
