package gen

import (
	"cmp"
	"math"
	"strconv"
	"time"
)

const (
	firstTenant  = 300
	panicMessage = "assignment to entry in nil map"
	panicText    = "panic: " + panicMessage + `

goroutine 214 [running]:
main.(*registry).add(0xc0001a2000, {0xc00031e0f0, 0x9})
	/app/registry.go:58 +0x1c5
main.(*server).handle(0xc000118300, 0xc0002b6100)
	/app/server.go:131 +0x8b
created by main.(*server).serve in goroutine 1
	/app/server.go:97 +0x2d1
`
)

// An encoder writes the record that a flow has due.
type encoder struct {
	*world
	flow   *flow
	trace  uint64
	millis int64 // Unix time

	second int64 // the one that date spells
	date   []byte
}

// loggers are the layouts of an interleaved log; a plain log has the first alone.
var loggers = [...]func(*encoder, []byte) []byte{
	(*encoder).flat, (*encoder).pino, (*encoder).elastic, (*encoder).logback,
}

var (
	lowerLevels = [...]string{"debug", "info", "warn", "error"}
	upperLevels = [...]string{"DEBUG", "INFO", "WARN", "ERROR"}
)

func (e *encoder) appendRecord(b []byte, f *flow) []byte {
	if f.panics {
		return append(b, panicText...)
	}
	const traceSeconds = 5
	e.flow, e.trace = f, e.rand.Uint64()
	if f.follows != nil && f.follows.lastTrace != 0 && f.next-f.follows.lastTime < traceSeconds {
		e.trace = f.follows.lastTrace
	}
	f.lastTrace, f.lastTime = e.trace, f.next
	e.millis = e.start.UnixMilli() + int64(f.next*1000)
	if e.wholeSeconds {
		e.millis -= e.millis % 1000
	}
	if e.Interleaved {
		return loggers[f.shape.logger](e, b)
	}
	return e.flat(b)
}

func (e *encoder) flat(b []byte) []byte {
	s := e.flow.shape
	b = e.appendTime(append(b, `{"ts":"`...))
	b = join(b, `","level":"`, lowerLevels[s.level], `","service":"`, s.service)
	if s.class != "" {
		b = join(b, `","error_class":"`, s.class)
	}
	b = s.appendMessage(append(b, `","message":"`...), e.rand)
	b = e.appendTenant(append(b, `","tenant":"`...))
	b = e.appendHost(append(b, `","host":"`...))
	b = e.appendTrace(join(b, `","version":"`, e.version(), `","trace_id":"`))
	b = e.appendDuration(append(b, `","duration_ms":`...))
	return append(b, "}\n"...)
}

func (e *encoder) pino(b []byte) []byte {
	s := e.flow.shape
	b = appendInt(append(b, `{"level":`...), 20+10*s.level)
	b = strconv.AppendInt(append(b, `,"time":`...), e.millis, 10)
	b = e.appendHost(append(b, `,"pid":1,"host":"`...))
	b = e.appendTrace(join(b, `","name":"`, s.service, `","version":"`, e.version(), `","trace_id":"`))
	b = e.appendTenant(append(b, `","req":{"tenant":"`...))
	if e.chance(0.3) {
		b = append(b, `","agent":"shop-app/5.1 (\"beta\")`...)
	}
	b = e.appendDuration(append(b, `"},"responseTime":`...))
	if s.class != "" {
		b = join(b, `,"err":{"type":"`, s.class, `","stack":"`, s.class,
			`\n    at handle (/app/src/handler.js:88:17)\n    at async serve (/app/src/server.js:41:5)"}`)
	}
	b = s.appendMessage(append(b, `,"msg":"`...), e.rand)
	return append(b, "\"}\n"...)
}

func (e *encoder) elastic(b []byte) []byte {
	s := e.flow.shape
	b = e.appendTime(append(b, `{"@timestamp":"`...))
	b = s.appendMessage(join(b, `","log":{"level":"`, lowerLevels[s.level], `"},"message":"`), e.rand)
	b = join(b, `","service":{"name":"`, s.service, `","version":"`, e.version(), `"},"host":"`)
	b = e.appendTenant(append(e.appendHost(b), `","labels":{"tenant":"`...))
	if e.chance(0.2) {
		b = append(b, `","city":"Z\u00fcrich`...)
	}
	b = e.appendTrace(append(b, `"},"trace":{"id":"`...))
	if s.class != "" {
		b = join(b, `"},"error":{"type":"`, s.class)
	}
	b = e.appendDuration(append(b, `"},"duration_ms":`...))
	return append(b, "}\n"...)
}

func (e *encoder) logback(b []byte) []byte {
	s := e.flow.shape
	b = e.appendTime(append(b, `{"timestamp":"`...))
	b = s.appendMessage(append(b, `","message":"`...), e.rand)
	if e.chance(0.1) && s.level == info {
		b = append(b, ` with note \"C:\\temp\"`...)
	}
	b = appendInt(append(b, `","thread_name":"worker-`...), e.rand.IntN(16))
	b = join(b, `","severity":"`, upperLevels[s.level], `","app":"`, s.service, `","version":"`, e.version())
	b = e.appendTenant(append(e.appendHost(append(b, `","host":"`...)), `","mdc":{"tenant":"`...))
	b = append(e.appendTrace(append(b, `","traceId":"`...)), `"}`...)
	if e.chance(0.7) {
		b = e.appendDuration(append(b, `,"elapsed_ms":`...))
	}
	if s.class != "" {
		b = join(b, `,"exception_class":"`, s.class, `","stack_trace":"`, s.class,
			`\n\tat com.example.Handler.handle(Handler.java:112)\n\tat com.example.Server.serve(Server.java:57)`,
			`\n\tat java.base/java.lang.Thread.run(Thread.java:1583)\n"`)
	}
	return append(b, "}\n"...)
}

func join(b []byte, parts ...string) []byte {
	for _, p := range parts {
		b = append(b, p...)
	}
	return b
}

func (e *encoder) version() string { return cmp.Or(e.flow.version, e.flow.shape.version) }

func (e *encoder) appendTime(b []byte) []byte {
	if second := e.millis / 1000; second != e.second {
		e.second = second
		e.date = time.Unix(second, 0).UTC().AppendFormat(e.date[:0], "2006-01-02T15:04:05")
	}
	b = append(b, e.date...)
	if !e.wholeSeconds {
		ms := e.millis % 1000
		b = append(b, '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10))
	}
	return append(b, 'Z')
}

// appendTenant favours the first tenants: some customers are larger than others.
func (e *encoder) appendTenant(b []byte) []byte {
	if e.flow.tenant != "" {
		return append(b, e.flow.tenant...)
	}
	u := e.rand.Float64()
	return appendInt(append(b, "t-"...), firstTenant+int(tenants*u*(1+u)/2))
}

func (e *encoder) appendHost(b []byte) []byte {
	if e.flow.host != "" {
		return append(b, e.flow.host...)
	}
	return append(append(b, e.flow.shape.service...), '-', byte('0'+e.rand.IntN(hosts)))
}

func (e *encoder) appendTrace(b []byte) []byte {
	const scramble = 0x9e3779b97f4a7c15
	return appendHex(appendHex(b, e.trace, 16), e.trace*scramble, 16)
}

func (e *encoder) appendDuration(b []byte) []byte {
	const spread = 0.6
	millis := e.flow.shape.millis * cmp.Or(e.flow.slower, 1) * math.Exp(spread*e.rand.NormFloat64())
	return appendInt(b, 1+int(millis))
}
