package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/logtriage/logtriage/bench/gen"
)

// BenchmarkScan runs whole scans. Its CPU profile is default.pgo, which guides the compiler.
func BenchmarkScan(b *testing.B) {
	const size = 300e6
	fleet := func(interleaved bool) func(string) error {
		return func(dir string) error {
			f, err := os.Create(filepath.Join(dir, "app.jsonl"))
			if err != nil {
				return err
			}
			_, err = gen.WriteFleet(f, gen.Config{Seed: 1, Bytes: size, Interleaved: interleaved})
			return errors.Join(err, f.Close())
		}
	}
	system := func(name string) func(string) error {
		return func(dir string) error { return gen.Repeat("../../testdata/systems/"+name, dir, size) }
	}
	for name, write := range map[string]func(dir string) error{
		"plain": fleet(false), "interleaved": fleet(true), "media": system("media"), "shop": system("shop"),
	} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			if err := write(dir); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(size)
			for b.Loop() {
				if status := run(b.Context(), []string{"--verify=false", dir}, streams{nil, io.Discard, io.Discard}); status != exitOK {
					b.Fatalf("exit status %d", status)
				}
			}
		})
	}
}
