//go:build !unix

package window

// Windows trims a process's mapped pages by itself.

func dropPages([]byte) {}
