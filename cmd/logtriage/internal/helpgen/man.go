package main

import (
	"fmt"
	"strings"
)

// roff escapes text, so that it reads as typed and an example can be copied.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`).Replace

func manPage(commands []command) string {
	var page strings.Builder
	page.WriteString(".TH LOGTRIAGE 1\n.nh\n.ad l\n.SH NAME\nlogtriage \\- summarise what went wrong in logs\n")
	for _, c := range commands {
		if c.name == defaultCommand {
			page.WriteString(".SH DESCRIPTION\n")
		} else {
			fmt.Fprintf(&page, ".SH \"LOGTRIAGE %s\"\n", strings.ToUpper(c.name))
		}
		writeProse(&page, c.text)
		for _, f := range c.flags {
			fmt.Fprintf(&page, ".TP\n\\fB%s\\fR \\fI%s\\fR\n\\&%s\n", roff("--"+f.name), roff(f.value), roff(f.usage))
		}
	}
	page.WriteString(".SH FILES\nThe manual is in \\fI/usr/share/doc/logtriage\\fR, or in an archive beside the program.\n")
	return page.String()
}

// writeProse lets paragraphs flow, and keeps indented lines as they are.
func writeProse(page *strings.Builder, text string) {
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		switch {
		case line == "":
			page.WriteString(".PP\n")
		case strings.HasPrefix(line, " "):
			fmt.Fprintf(page, ".nf\n%s\n.fi\n", roff(line))
		default:
			fmt.Fprintf(page, "\\&%s\n", roff(line))
		}
	}
}
