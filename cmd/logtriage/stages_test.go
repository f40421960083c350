package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestEachStageImportsOnlyThoseBeforeIt(t *testing.T) {
	const module = "github.com/logtriage/logtriage/"
	stages := []string{"ingest", "signature", "aggregate", "severity", "report", "cmd"}
	root := os.DirFS("../..")
	for i, stage := range stages {
		err := fs.WalkDir(root, stage, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				if top, _, _ := strings.Cut(imported, "/"); ours && !slices.Contains(stages[:i+1], top) {
					t.Errorf("%s imports %s", path, imported)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
