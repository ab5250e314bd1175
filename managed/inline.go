package managed

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

// maxInlined bounds the bytes of references that are expanded, since a few dozen
// that each use the next one twice would fill any memory.
const maxInlined = 4 << 20

var (
	holdsSchemas = strings.Fields(`allOf anyOf oneOf not if then else items prefixItems contains contentSchema
		additionalProperties propertyNames unevaluatedItems unevaluatedProperties`)
	namesSchemas = strings.Fields("properties patternProperties dependentSchemas")
	annotations  = strings.Fields("title description default examples deprecated $comment")
)

// inline returns a schema with each $ref replaced by what it points to. Keys keep
// their order, since a model writes parameters in the order in which it read them.
func inline(schema gjson.Result) ([]byte, error) {
	in := inliner{root: schema, targets: map[string]gjson.Result{}}
	out := in.schema(schema, nil)
	return []byte(out), in.err
}

type inliner struct {
	root     gjson.Result
	targets  map[string]gjson.Result
	expanded int
	err      error
}

type member struct{ key, value string }

// schema expands a schema or a list of them. open has the references that led to it.
func (in *inliner) schema(s gjson.Result, open []string) string {
	switch {
	case s.IsObject():
		return join(in.members(s, open))
	case s.IsArray():
		var list []string
		for _, element := range s.Array() {
			list = append(list, in.schema(element, open))
		}
		return "[" + strings.Join(list, ",") + "]"
	}
	return s.Raw
}

func (in *inliner) members(s gjson.Result, open []string) (own []member) {
	var referred []member
	for key, value := range s.ForEach {
		switch key := key.Str; {
		case in.err != nil:
			return nil
		case key == "$ref" || key == "$dynamicRef":
			referred = in.follow(value.Str, open)
		case key == "$defs" || key == "definitions" || key == "$anchor":
		case slices.Contains(holdsSchemas, key):
			own = append(own, member{key, in.schema(value, open)})
		case slices.Contains(namesSchemas, key):
			var named []member
			for name, schema := range value.ForEach {
				named = append(named, member{name.Str, in.schema(schema, open)})
			}
			own = append(own, member{key, join(named)})
		default:
			own = append(own, member{key, value.Raw})
		}
	}
	merged := slices.Clip(own)
	for _, m := range referred {
		switch i := slices.IndexFunc(own, func(o member) bool { return o.key == m.key }); {
		case i < 0:
			merged = append(merged, m)
		case own[i] != m && !slices.Contains(annotations, m.key): // both must hold
			return []member{{"allOf", "[" + join(referred) + "," + join(own) + "]"}}
		}
	}
	return merged
}

func (in *inliner) follow(ref string, open []string) []member {
	target := in.resolve(ref)
	switch in.expanded += len(target.Raw); {
	case !target.Exists():
		in.err = fmt.Errorf("the reference %q cannot be inlined, as Managed Agents needs: write it as a pointer, such as #/$defs/name", ref)
	case ref == "#":
		in.err = errors.New("its input holds itself, and Managed Agents takes no recursive schema: flatten it, or run the loop locally")
	case slices.Contains(open, ref):
		in.err = fmt.Errorf("the type %s is recursive, and Managed Agents takes no recursive schema: flatten it, or run the loop locally", path.Base(ref))
	case in.expanded > maxInlined:
		in.err = fmt.Errorf("its references come to more than %d MB when inlined, as Managed Agents needs", maxInlined>>20)
	case target.IsObject():
		return in.members(target, append(slices.Clip(open), ref))
	case !target.Bool():
		return []member{{"not", "{}"}}
	}
	return nil
}

func (in *inliner) resolve(ref string) gjson.Result {
	at, known := in.targets[ref]
	pointer, err := url.PathUnescape(ref)
	if known || err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return at
	}
	at = in.root
	for token := range jsontext.Pointer(pointer[1:]).Tokens() {
		at = at.Get(gjson.Escape(token))
	}
	in.targets[ref] = at
	return at
}

func join(members []member) string {
	out := []byte("{")
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(wire.AppendString(out, m.key), ':'), m.value...)
	}
	return string(append(out, '}'))
}
