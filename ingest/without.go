package ingest

import (
	"os"
	"slices"
)

// Without drops the files that other has too, under any name, and returns their names.
func (in *Input) Without(other *Input) (dropped []string) {
	theirs := other.Files()
	in.files = slices.DeleteFunc(in.files, func(f *file) bool {
		shared := slices.ContainsFunc(theirs, func(their FileInfo) bool { return os.SameFile(f.Info, their.Info) })
		if shared {
			dropped = append(dropped, f.Name)
		}
		return shared
	})
	return dropped
}
