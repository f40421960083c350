package buildlog

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	editHunk = "@@ -10,3 +10,3 @@ func Left() {\n a\n-b\n+c\n d\n"
	edit     = "diff --git a/x/a.go b/x/a.go\nindex 1111111..2222222 100644\n--- a/x/a.go\n+++ b/x/a.go\n" + editHunk
	edited   = "x/a.go -11:b +11:c;"
)

var patches = []struct{ name, text, want string }{
	{"git", edit, edited},
	{"empty", "\n", ""},
	{"windows", "\ufeff" + strings.ReplaceAll(edit, "\n", "\r\n"), edited},
	{"unterminated", strings.TrimSuffix(edit, "\n"), edited},
	{"mailed", "From 1 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] a\n\n---\n x/a.go | 2 +-\n\n" + edit + "-- \n2.39.5\n", edited},
	{"no prefix", "--- x/a.go\n+++ x/a.go\n" + editHunk, edited},
	{"two trees", "diff -ru old/x/a.go new/x/a.go\n--- old/x/a.go\t2026-03-10 02:35:10.000000000 +0000\n+++ new/x/a.go\t2026-03-10 02:35:11.000000000 +0000\n" + editHunk, edited},
	{"backup", "--- x/a.go.orig\n+++ x/a.go\n" + editHunk, edited},
	{"trimmed context", "--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,3 @@\n a\n\n-b\n+c\n", "a.go -3:b +3:c;"},
	{"added", "diff --git a/n.go b/n.go\nnew file mode 100644\n--- /dev/null\n+++ b/n.go\n@@ -0,0 +1 @@\n+n\n\\ No newline at end of file\n", "n.go +1:n;"},
	{"deleted", "diff --git a/o.go b/o.go\ndeleted file mode 100644\n--- a/o.go\n+++ /dev/null\n@@ -1 +0,0 @@\n-o\n", "o.go -0:o;"},
	{"moved", "diff --git a/o.go b/n.go\nsimilarity index 100%\nrename from o.go\nrename to n.go\n" + edit, "o.go;n.go;" + edited},
	{"binary", "diff --git a/i.png b/i.png\nindex 1111111..2222222 100644\nBinary files a/i.png and b/i.png differ\n" + edit, "i.png;" + edited},
	{"mode", "diff --git a/r.sh b/r.sh\nold mode 100644\nnew mode 100755\n" + edit, "r.sh;" + edited},
	{"quoted", "diff --git \"a/caf\\303\\251.go\" \"b/caf\\303\\251.go\"\n--- \"a/caf\\303\\251.go\"\n+++ \"b/caf\\303\\251.go\"\n" + editHunk, "café.go -11:b +11:c;"},
	{"spaces", "diff --git a/a b.go b/a b.go\n--- a/a b.go\t\n+++ b/a b.go\t\n" + editHunk, "a b.go -11:b +11:c;"},
	{"a comment of SQL's", "--- a/a.sql\n+++ b/a.sql\n@@ -1,2 +1,2 @@\n--- b\n+-- c\n d\n", "a.sql -1:-- b +1:-- c;"},
}

func changesOf(p *Patch) (text string) {
	for _, file := range p.Files {
		text += file.Path
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != ' ' {
					text += fmt.Sprintf(" %c%d:%s", line.Op, line.Number, line.Text)
				}
			}
		}
		text += ";"
	}
	return text
}

func TestReadPatch(t *testing.T) {
	for _, tc := range patches {
		if p, err := ReadPatch(strings.NewReader(tc.text)); err != nil {
			t.Errorf("%s: %v", tc.name, err)
		} else if got := changesOf(p); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestWhatIsNoPatchIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, text := range []string{"hunter2\n", "--- a/a.go\nhunter2\n", "--- a/a.go\n+++ b/a.go\n@@ hunter2 @@\n"} {
		if _, err := ReadPatch(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "unified diff") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestGitPatchIsAllThatTheBranchHasDone(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	do := func(args ...string) {
		if _, err := git(t.Context(), dir, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	commit := func(name string) {
		write(name, name)
		do("add", name)
		do("commit", "-m", name)
	}
	do("init", "-b", "main")
	commit("edited")
	do("branch", "work")
	commit("only-on-main")
	do("checkout", "work")
	commit("committed")
	write("edited", "anew")
	write("untracked", "")

	const want = "committed +1:committed;edited -1:edited +1:anew;untracked;"
	if p, err := GitPatch(t.Context(), dir, "main"); err != nil || changesOf(p) != want {
		t.Errorf("got %+v, %v", p, err)
	}
	for _, base := range []string{"nowhere", "--stat"} {
		if _, err := GitPatch(t.Context(), dir, base); err == nil || !strings.Contains(err.Error(), base) {
			t.Errorf("base %s: %v", base, err)
		}
	}
}

func FuzzReadPatch(f *testing.F) {
	for _, tc := range patches {
		f.Add(tc.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ReadPatch(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, file := range p.Files {
			for _, hunk := range file.Hunks {
				for i, line := range hunk.Lines {
					if !strings.ContainsRune("+- ", rune(line.Op)) || i > 0 && line.Number < hunk.Lines[i-1].Number {
						t.Errorf("line %d of %+v", i, hunk)
					}
				}
			}
		}
	})
}
