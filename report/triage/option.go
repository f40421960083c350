package triage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// An Option is a setting that a user gives by name: a flag of the command, and an argument of an MCP tool.
type Option struct {
	Name  string
	Type  Type
	Usage string // a word in backquotes names the value
	// Set takes one value as it is typed. A List's is called for each.
	Set func(text string) error
}

// A Type says what values an Option takes, in the words of JSON Schema.
type Type string

// The types.
const (
	Text    Type = "string"
	List    Type = "array"
	Switch  Type = "boolean"
	Integer Type = "integer"
)

// TextOption returns an option that sets target.
func TextOption(target *string, name, usage string) Option {
	return Option{name, Text, usage, func(text string) error {
		*target = text
		return nil
	}}
}

// ListOption returns an option that appends to target.
func ListOption(target *[]string, name, usage string) Option {
	return Option{name, List, usage, func(text string) error {
		*target = append(*target, text)
		return nil
	}}
}

// FormatOption returns the option "format", and sets target to the first choice as its default.
func FormatOption[F ~string](target *F, choices ...string) Option {
	list := strings.Join(choices, ", ")
	*target = F(choices[0])
	return parsedOption(target, "format", Text, "output `FORMAT`: "+list+" (default "+choices[0]+")", func(name string) (F, error) {
		if name = strings.ToLower(name); !slices.Contains(choices, name) {
			return "", errors.New("use " + list)
		}
		return F(name), nil
	})
}

func switchOption(target *bool, name, usage string) Option {
	return parsedOption(target, name, Switch, usage, parseSwitch)
}

func parsedOption[T any](target *T, name string, t Type, usage string, parse func(string) (T, error)) Option {
	return Option{name, t, usage, func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}
}

// optional makes a parser for a setting that is nil until it is given.
func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, errors.New("use true or false")
	}
	return on, nil
}

// ParseSize reads a positive number of bytes: 4096, 4KiB, 8k.
func ParseSize(text string) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 {
		return 0, errors.New("use a size above zero, such as 4096, 4KiB or 8k")
	}
	return int(min(n, math.MaxInt32)), nil
}

// AtLeast returns a parser of whole numbers from least up.
func AtLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("use a whole number from %d up", least)
		}
		return n, nil
	}
}
