package cmdtool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// slotPattern captures an escaped slot's text, or a slot's name and its flag.
var slotPattern = regexp.MustCompile(`\{(\{[A-Za-z_][\w-]*(?:\?[^{}]+)?\})\}|\{([A-Za-z_][\w-]*)(?:\?([^{}]+))?\}`)

// An argument is literal text and slots, in turn.
type argument []part

type part struct {
	text string // literal or, with a slot, what true stands for
	slot string
}

func (a argument) hasSlots() bool {
	return slices.ContainsFunc(a, func(p part) bool { return p.slot != "" })
}

func parseArg(s string) (a argument) {
	at := 0
	for _, m := range slotPattern.FindAllStringSubmatchIndex(s, -1) {
		group := func(i int) string { return s[max(m[2*i], 0):max(m[2*i+1], 0)] }
		a, at = append(a, part{text: s[at:m[0]]}, part{text: group(1) + group(3), slot: group(2)}), m[1]
	}
	return append(a, part{text: s[at:]})
}

// A parameter is as much of a property's schema as a slot needs.
type parameter struct {
	Type     any
	Enum     []any
	Default  any
	MinItems int
}

// canVanish reports whether valid input can leave the parameter with no text.
func (p parameter) canVanish(required bool) bool {
	types, _ := p.Type.([]any)
	return p.Default == nil && !required || p.Type == "array" && p.MinItems == 0 || slices.Contains(types, "null") || slices.Contains(types, "array")
}

var (
	shell      = regexp.MustCompile(`(?i)^((ba|da|a|k|z|fi|t?c)?sh|cmd|powershell|pwsh|python[\d.]*|node|perl|ruby)(\.exe)?$`)
	scriptFlag = regexp.MustCompile(`(?i)^(-[a-z]{0,3}[ce]|/c|-command|--eval)$`)
	shellFlags = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

// expectsScript reports whether an interpreter would run the argument after these.
func expectsScript(before []string) bool {
	at := slices.IndexFunc(before, func(s string) bool { return shell.MatchString(filepath.Base(s)) })
	if at < 0 {
		return false
	}
	// A shell's script is its first operand, however many flags follow the -c.
	rest := before[at+1:]
	onlyFlags := !slices.ContainsFunc(rest, func(s string) bool { return !strings.HasPrefix(s, "-") })
	return scriptFlag.MatchString(before[len(before)-1]) || onlyFlags && slices.ContainsFunc(rest, shellFlags.MatchString)
}

// parseArgs returns the arguments after the program, if they fit the schema.
func parseArgs(list []string, schema []byte, stdin bool) ([]argument, error) {
	var s struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal(schema, &s); err != nil {
		return nil, err
	}
	if parseArg(list[0]).hasSlots() {
		return nil, errors.New("the program's name cannot have a slot")
	}
	unused := maps.Clone(s.Properties)
	var args []argument
	for i := 1; i < len(list); i++ {
		arg, before := parseArg(list[i]), list[i-1]
		script := expectsScript(list[:i])
		lists := 0
		for _, p := range arg {
			if p.slot == "" {
				continue
			}
			var param parameter
			_ = json.Unmarshal(s.Properties[p.slot], &param) // true is a schema too
			if param.Type == "array" {
				lists++
			}
			chosen := p.text != "" || param.Enum != nil || param.Type == "integer" // not the model's own text
			vanishes := p.text == "" && param.canVanish(slices.Contains(s.Required, p.slot))
			var fault string
			switch {
			case s.Properties[p.slot] == nil:
				fault = "%s is not a parameter; add it, or write {{%[1]s}} for the literal text"
			case param.Type == "object":
				fault = "%s is an object, which only standard input can take"
			case p.text != "" && param.Type != "boolean":
				fault = "%s has a ?, so it must be a boolean"
			case lists > 1:
				fault = "%s is a second array in one argument"
			case script && !chosen:
				fault = "%s would be run as code; pass it as an argument after the script"
			case (arg[0].text == "-" || arg[0].text == "--") && p == arg[1] && !chosen:
				fault = "%s would name a flag; give it an enum"
			case vanishes && isBareFlag(before) && !strings.HasPrefix(list[i], "-") && i < len(list)-1:
				fault = "without %s, the flag before it could take the next argument; join them as --flag={%[1]s}, or put -- between them"
			}
			if fault != "" {
				return nil, fmt.Errorf("in %q, %s", list[i], fmt.Sprintf(fault, p.slot))
			}
			delete(unused, p.slot)
		}
		args = append(args, arg)
	}
	if len(unused) > 0 && !stdin {
		name := slices.Min(slices.Collect(maps.Keys(unused)))
		return nil, fmt.Errorf("the parameter %s goes nowhere: put {%[1]s} in an argument, or send the input to standard input", name)
	}
	return args, nil
}

// isBareFlag reports whether s could be a flag that takes the next argument.
func isBareFlag(s string) bool {
	return strings.HasPrefix(s, "-") && s != "--" && !strings.Contains(s, "=")
}

func fillArgs(args []argument, input []byte) (filled []string, err error) {
	var values map[string]any
	d := json.NewDecoder(bytes.NewReader(input))
	d.UseNumber()
	if err := d.Decode(&values); err != nil {
		return nil, err
	}
	for _, arg := range args {
		texts := []string{""}
		for _, p := range arg {
			if texts, err = p.extend(texts, values[p.slot]); err != nil {
				return nil, fmt.Errorf("%s %w", p.slot, err)
			}
		}
		filled = append(filled, texts...)
	}
	return filled, nil
}

// extend returns each of the starts followed by each text that p stands for.
func (p part) extend(starts []string, value any) (texts []string, err error) {
	items, isList := value.([]any)
	switch {
	case p.slot == "" || p.text != "" && value == true:
		for _, start := range starts {
			texts = append(texts, start+p.text)
		}
		return texts, nil
	case p.text != "" || value == nil:
		return nil, nil
	case !isList:
		items = []any{value}
	case len(starts) > 1:
		return nil, errors.New("cannot be a list")
	}
	for _, item := range items {
		text, err := spell(item)
		if err != nil {
			return nil, err
		}
		for _, start := range starts {
			switch {
			case strings.Trim(start, "-") == "" && strings.HasPrefix(text, "-"):
				return nil, errors.New(`cannot start with "-", which the program would take for a flag`)
			case text == "" && isBareFlag(start):
				return nil, errors.New("cannot be empty")
			}
			texts = append(texts, start+text)
		}
	}
	return texts, nil
}

func spell(value any) (string, error) {
	switch v := value.(type) {
	case string:
		if strings.ContainsRune(v, 0) {
			return "", errors.New("cannot hold a NUL character")
		}
		return v, nil
	case json.Number: // programs read 1000, and few read 1e3 or 1000.0
		if digits, _, _ := strings.Cut(strings.ToLower(v.String()), "e"); strings.Trim(digits, "-0.") == "" {
			return "0", nil
		}
		if f, _ := v.Float64(); f != 0 && f > -1e100 && f < 1e100 {
			if r, ok := new(big.Rat).SetString(v.String()); ok && r.IsInt() {
				return r.Num().String(), nil
			}
		}
		return v.String(), nil
	case bool:
		return fmt.Sprint(v), nil
	}
	return "", errors.New("must be a string, a number or a boolean")
}
