// Command helpgen writes the man page and the shell completions from what logtriage --help prints, so that they cannot drift from it.
//
// Usage: helpgen PROGRAM DIR
package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: helpgen PROGRAM DIR")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal("helpgen: ", err)
	}
}

func generate(program, dir string) error {
	commands, err := readCommands(func(command string) (string, error) {
		help, err := exec.Command(program, command, "--help").Output()
		return string(help), err
	})
	if err != nil {
		return err
	}
	for name, text := range map[string]string{
		"logtriage.1": manPage(commands), "logtriage.bash": bash(commands), "_logtriage": zsh(commands), "logtriage.fish": fish(commands),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
