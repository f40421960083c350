package main

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/logtriage/logtriage/bench/gen"
)

// BenchmarkScan runs whole scans. Its CPU profile is default.pgo, which guides the compiler.
func BenchmarkScan(b *testing.B) {
	for name, interleaved := range map[string]bool{"plain": false, "interleaved": true} {
		b.Run(name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "app.jsonl")
			truth, err := generate(path, gen.Config{Scenario: "plain", Seed: 1, Bytes: 500e6, Interleaved: interleaved})
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(truth.Bytes)
			for b.Loop() {
				if status := run(b.Context(), []string{path}, streams{nil, io.Discard, io.Discard}); status != exitOK {
					b.Fatalf("exit status %d", status)
				}
			}
		})
	}
}
