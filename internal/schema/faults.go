package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const maxFaults = 100

var english = message.NewPrinter(language.English)

// faults lists the causes of err as "path: fault".
func (s *Schema) faults(err *jsonschema.ValidationError) []string {
	return sorted(s.appendFaults(nil, err))
}

func (s *Schema) fault(location []string, text string) string {
	return fmt.Sprintf("%.200s: %.500s", s.path(location), text)
}

// sorted gives faults a stable order, because the validator finds them in map order.
func sorted(lines []string) []string {
	slices.Sort(lines)
	lines = slices.Compact(lines)
	if n := len(lines) - maxFaults; n > 0 {
		lines = append(lines[:maxFaults], fmt.Sprintf("and %d more", n))
	}
	return lines
}

func (s *Schema) appendFaults(lines []string, err *jsonschema.ValidationError) []string {
	add := func(fault string, key ...string) {
		lines = append(lines, s.fault(slices.Concat(err.InstanceLocation, key), fault))
	}
	switch k := err.ErrorKind.(type) {
	case *kind.Required:
		for _, key := range k.Missing {
			add("required, but missing", key)
		}
	case *kind.AdditionalProperties:
		for _, key := range k.Properties {
			add("unknown key", key)
		}
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range err.Causes {
			lines = s.appendFaults(lines, cause)
		}
	case *kind.AnyOf, *kind.OneOf:
		// Where only one choice has the value's type, as with a pointer, its faults are the value's.
		near := slices.DeleteFunc(slices.Clone(err.Causes), func(cause *jsonschema.ValidationError) bool {
			_, wrongType := cause.ErrorKind.(*kind.Type)
			return wrongType && len(cause.InstanceLocation) == len(err.InstanceLocation)
		})
		if len(near) == 1 {
			return s.appendFaults(lines, near[0])
		}
		var choices []string
		for _, cause := range err.Causes {
			choices = append(choices, "("+strings.Join(s.faults(cause), "; ")+")")
		}
		if len(choices) == 0 {
			add(k.LocalizedString(english))
		} else {
			add("fits none of the choices: " + strings.Join(choices, " or "))
		}
	default:
		add(k.LocalizedString(english))
	}
	return lines
}

// path spells a location as a JSON pointer into what the model wrote.
func (s *Schema) path(location []string) string {
	var p jsontext.Pointer
	if s.wrapped {
		p = p.AppendToken(wrapKey)
	}
	for _, key := range location {
		p = p.AppendToken(cmp.Or(s.renamed[key], key))
	}
	return cmp.Or(string(p), "/")
}
