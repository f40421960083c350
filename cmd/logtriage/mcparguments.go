package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bytedance/sonic"
)

// A param is an argument of a tool. Unless it is an operand it stands for the
// flag of the same name, so that the tools and the commands share one parser.
type param struct {
	name, kind, description string // kind is a JSON Schema type; an array is of strings
	operand                 bool   // required, and no flag
}

func schemaOf(params []param) map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, p := range params {
		property := map[string]any{"type": p.kind, "description": p.description}
		if p.kind == "array" {
			property["items"] = map[string]any{"type": "string"}
		}
		if properties[p.name] = property; p.operand {
			required = append(required, p.name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// arguments are those of one call.
type arguments struct {
	operands map[string][]string
	flags    []string // --name=value
}

// parseArguments is more lenient than the schema, as models need: it takes one
// value for a list, a number or a boolean in quotes, and a name in another case.
func parseArguments(raw []byte, params []param) (arguments, error) {
	args := arguments{operands: map[string][]string{}}
	var given map[string]json.RawMessage
	if len(raw) > 0 && sonic.Unmarshal(raw, &given) != nil {
		return args, errors.New("the arguments must be a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		values := textsOf(given[name])
		i := slices.IndexFunc(params, func(p param) bool { return sameName(p.name, name) })
		switch {
		case sameName(name, "no-redact"):
			return args, errors.New("redaction cannot be turned off over MCP")
		case i < 0:
			return args, withHint(fmt.Errorf("unknown argument %q", name), "the arguments are %s", namesOf(params))
		case params[i].kind != "array" && len(values) > 1:
			return args, fmt.Errorf("%s takes one value, not a list", name)
		case params[i].operand:
			args.operands[params[i].name] = values
		default:
			for _, value := range values {
				args.flags = append(args.flags, "--"+params[i].name+"="+value)
			}
		}
	}
	for _, p := range params {
		if p.operand && len(args.operands[p.name]) == 0 {
			return args, fmt.Errorf("the argument %s is required: %s", p.name, p.description)
		}
	}
	return args, nil
}

// textsOf returns a value, or each value of a list, as it would be typed. Null
// and the empty string count as not given.
func textsOf(raw json.RawMessage) (texts []string) {
	var list []json.RawMessage
	if sonic.Unmarshal(raw, &list) != nil {
		list = []json.RawMessage{raw}
	}
	for _, item := range list {
		var text string
		if sonic.Unmarshal(item, &text) != nil {
			text = string(item)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func sameName(a, b string) bool {
	bare := strings.NewReplacer("-", "", "_", "")
	return strings.EqualFold(bare.Replace(a), bare.Replace(b))
}

func namesOf(params []param) string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

// parse sets the flags that register declares, from the call.
func (a arguments) parse(register func(*flagSet)) (*flagSet, error) {
	fs := newFlagSet("mcp", "")
	register(fs)
	err := fs.Parse(a.flags)
	for _, check := range fs.checks {
		err = cmp.Or(err, check())
	}
	return fs, err
}
