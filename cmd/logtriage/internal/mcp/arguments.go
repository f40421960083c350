package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/report/triage"
)

func schemaOf(options []triage.Option, required []string) map[string]any {
	properties := map[string]any{}
	for _, o := range options {
		property := map[string]any{"type": o.Type, "description": strings.ReplaceAll(o.Usage, "`", "")}
		if o.Type == triage.List {
			property["items"] = map[string]any{"type": triage.Text}
		}
		properties[o.Name] = property
	}
	return map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// setOptions is more lenient than the schema, as models need: it takes one
// value for a list, a number or a boolean in quotes, and a name in another case.
func setOptions(options []triage.Option, required []string, arguments []byte) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && sonic.Unmarshal(arguments, &given) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	set := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		values := textsOf(given[name])
		i := slices.IndexFunc(options, func(o triage.Option) bool { return sameName(o.Name, name) })
		switch {
		case sameName(name, "no-redact"):
			return errors.New("redaction cannot be turned off over MCP")
		case i < 0:
			return triage.WithHint(fmt.Errorf("unknown argument %q", name), "the arguments are %s", namesOf(options))
		case options[i].Type != triage.List && len(values) > 1:
			return fmt.Errorf("%s takes one value, not a list", name)
		}
		for _, value := range values {
			if err := options[i].Set(value); err != nil {
				return fmt.Errorf("invalid value %.100q for %s: %w", value, name, err)
			}
			set[options[i].Name] = true
		}
	}
	for _, o := range options {
		if slices.Contains(required, o.Name) && !set[o.Name] {
			return fmt.Errorf("the argument %s is required: %s", o.Name, o.Usage)
		}
	}
	return nil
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

func namesOf(options []triage.Option) string {
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = o.Name
	}
	return strings.Join(names, ", ")
}
