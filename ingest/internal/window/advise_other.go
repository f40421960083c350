//go:build !unix

package window

// Windows trims a process's mapped pages by itself.

func adviseSequential([]byte) {}

func dropPages([]byte) {}
