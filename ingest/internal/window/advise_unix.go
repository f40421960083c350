//go:build unix

package window

import "golang.org/x/sys/unix"

// Advice that the kernel does not take costs speed or memory, never a result, so its errors are dropped.

func dropPages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }
