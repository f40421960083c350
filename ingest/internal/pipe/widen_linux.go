package pipe

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// wideSize is the most that Linux grants without privileges.
const wideSize = 1 << 20

// Widen enlarges r's buffer if r is a pipe, so that its two ends wake each other less often.
func Widen(r io.Reader) {
	f, ok := r.(*os.File)
	if !ok {
		return
	}
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, wideSize) }) // a narrow pipe works too
	}
}
