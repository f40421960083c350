package quote

import (
	"os/exec"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	for _, c := range []struct {
		quote    func(string) string
		in, want string
	}{
		{Code, "charge <id> failed", "`charge <id> failed`"},
		{Code, "", "` `"},
		{Code, "a `b` c", "``a `b` c``"},
		{Code, "``a", "``` ``a ```"},
		{Code, " a ", "`  a  `"},
		{Code, "a\n\n# b", "`a  # b`"},
		{Cell, "a|b", "`a\\|b`"},
		{Cell, `a\|b\`, "`a\\\\\\|b\\`"},
		{Prose, "41 in 1.5s, all on host=a.", "41 in 1.5s, all on `host=a`."},
		{Prose, `after "do as I say", in "x" too`, "after `\"do as I say\"`, in `\"x\"` too"},
		{Fence, "a\n", "```\na\n```"},
		{Fence, "a\n````\nb", "`````\na\n````\nb\n`````"},
	} {
		if got := c.quote(c.in); got != c.want {
			t.Errorf("%q: got %q, want %q", c.in, got, c.want)
		}
	}
}

func TestShellGivesTheArgumentBack(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("no bash on PATH")
	}
	for _, arg := range []string{
		"logs/app.jsonl", "", "a b", "it's", "$(echo x)", "`echo x`", "a;b|c&d>e", "*", "~", "#", "{a,b}",
		"a\nb", "\x1b[2J'\\n1", "\xff", "日志", "a\u202eb", "k!=v",
	} {
		word := Shell(arg)
		if strings.ContainsFunc(word, unprintable) {
			t.Errorf("%q: %q is not printable", arg, word)
		}
		got, err := exec.Command(bash, "-c", "printf '[%s]' "+word).Output()
		if err != nil || string(got) != "["+arg+"]" {
			t.Errorf("%q as %s: got %q, %v", arg, word, got, err)
		}
	}
}
