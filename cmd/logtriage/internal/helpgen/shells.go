package main

import (
	"fmt"
	"strings"
)

// quote makes one word of text, in all three shells.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// names returns those of the commands, with spaces between.
func names(commands []command) string {
	var all []string
	for _, c := range commands {
		all = append(all, c.name)
	}
	return strings.Join(all, " ")
}

const bashScript = `_logtriage() {
  local word=$2 command=%s commands=%s words=
  if ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then command=${COMP_WORDS[1]}; fi
  case "$command $3 $word" in
%s  *) if ((COMP_CWORD == 1)); then words=$commands; fi ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  if ((COMP_CWORD == 1)); then # the first word may be a file too
    local IFS=$'\n'
    COMPREPLY+=($(compgen -f -- "$word"))
  fi
}
complete -o default -o filenames -F _logtriage logtriage
`

func bash(commands []command) string {
	var cases strings.Builder
	for _, c := range commands {
		var flags []string
		for _, f := range c.flags {
			if flags = append(flags, "--"+f.name); f.choices() != "" {
				fmt.Fprintf(&cases, "  '%s --%s '*) words=%s ;;\n", c.name, f.name, quote(f.choices()))
			}
		}
		fmt.Fprintf(&cases, "  '%s '*' -'*) words=%s ;;\n", c.name, quote(strings.Join(flags, " ")))
	}
	return fmt.Sprintf(bashScript, defaultCommand, quote(names(commands)), &cases)
}

const zshScript = `#compdef logtriage
local command=%s
local -a commands=(%s)
if ((CURRENT == 2)); then
  _describe command commands
elif ((${commands[(I)${(b)words[2]}:*]})); then
  command=$words[2]
fi
case $command in
%sesac
`

func zsh(commands []command) string {
	var summaries, cases strings.Builder
	escape := strings.NewReplacer("[", `\[`, "]", `\]`, ":", `\:`).Replace
	for _, c := range commands {
		fmt.Fprintf(&summaries, "\n  %s", quote(c.name+":"+c.summary))
		fmt.Fprintf(&cases, "%s) _arguments \\\n", c.name)
		for _, f := range c.flags {
			spec := fmt.Sprintf("*--%s[%s]", f.name, escape(f.usage))
			if f.choices() != "" {
				spec += ":" + f.value + ":(" + f.choices() + ")"
			} else if f.value != "" {
				spec += ":" + f.value + ":_files"
			}
			fmt.Fprintf(&cases, "  %s \\\n", quote(spec))
		}
		cases.WriteString("  '*:input:_files' ;;\n")
	}
	return fmt.Sprintf(zshScript, defaultCommand, &summaries, &cases)
}

func fish(commands []command) string {
	var script strings.Builder
	for _, c := range commands {
		fmt.Fprintf(&script, "complete -c logtriage -n __fish_is_first_arg -a %s -d %s\n", c.name, quote(c.summary))
		when := "__fish_seen_subcommand_from " + c.name
		if c.name == defaultCommand {
			when += "; or not __fish_seen_subcommand_from " + names(commands)
		}
		for _, f := range c.flags {
			fmt.Fprintf(&script, "complete -c logtriage -n %s -l %s -d %s", quote(when), f.name, quote(f.usage))
			if f.choices() != "" {
				script.WriteString(" -x -a " + quote(f.choices()))
			} else if f.value != "" {
				script.WriteString(" -r")
			}
			script.WriteString("\n")
		}
	}
	return script.String()
}
