package openapitool

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

const (
	// maxSchema bounds what one tool's schema describes, in bytes. In some APIs each
	// type leads to all the others, and a single tool would fill the context window.
	maxSchema = 48 << 10
	minProse  = 12 << 10 // the room for descriptions even if the fields alone take all the rest

	maxNesting = 20  // of schemas written in place; deeper ones go to $defs
	smallLeaf  = 120 // bytes, below which a copy is shorter than a reference
)

// A bundle writes one tool's schema. A part that is used once stands in place, and
// one that is shared or circular goes to $defs.
type bundle struct {
	flavour
	uses   map[*schema]int
	prose  map[*schema]string // has each schema that fits
	names  map[*schema]string
	defs   *object
	losses []loss
}

// A flavour is how a body's media type changes what its schema means.
type flavour struct {
	xml        bool // the model writes XML, and needs to know what is an attribute
	mergePatch bool // null removes a field
}

// newBundle takes in the roots and as many of their parts as fit, the nearest first.
// Fields come before descriptions, since a model can often do without those.
func (d *document) newBundle(roots []*schema, f flavour) (*bundle, error) {
	b := &bundle{flavour: f, uses: map[*schema]int{}, prose: map[*schema]string{}, names: map[*schema]string{}, defs: &object{}}
	var kept []*schema
	room := maxSchema
	for i, queue := 0, roots; i < len(queue); i++ {
		s := queue[i]
		if b.uses[s]++; b.uses[s] > 1 {
			continue
		}
		if room < 0 && i >= len(roots) {
			b.lose(cutSchema)
			continue
		}
		if err := d.convert(s); err != nil {
			return nil, err
		}
		kept, b.prose[s] = append(kept, s), ""
		b.lose(s.losses...)
		room -= s.size + 16*len(s.parts)
		queue = append(queue, s.parts...)
	}
	b.describe(kept, max(room, minProse))
	return b, nil
}

// describe gives each schema its first sentence and then the rest, while there is room.
func (b *bundle) describe(kept []*schema, room int) {
	const overhead = len(`"description":"",`)
	whole := func(prose string) string { return clip(prose, maxProse) }
	for _, shorten := range []func(string) string{firstSentence, whole} {
		for _, s := range kept {
			prose := shorten(s.prose)
			cost := len(prose) - len(b.prose[s])
			if b.prose[s] == "" && prose != "" {
				cost += overhead
			}
			if cost <= room {
				b.prose[s], room = prose, room-cost
			}
		}
	}
	for _, s := range kept {
		if b.prose[s] != whole(s.prose) {
			b.lose(shortened)
		} else if len(s.prose) > maxProse {
			b.lose(cutDescription)
		}
	}
}

var sentenceEnd = regexp.MustCompile(`\.\s+\p{Lu}|\n\n`)

func firstSentence(prose string) string {
	end := len(prose)
	if at := sentenceEnd.FindStringIndex(prose); at != nil {
		end = at[0]
	}
	return clip(prose, min(end, 200))
}

func (b *bundle) lose(found ...loss) {
	for _, what := range found {
		if !slices.Contains(b.losses, what) {
			b.losses = append(b.losses, what)
		}
	}
}

// write returns a value with its schemas spelled out.
func (b *bundle) write(v any, depth int) any {
	switch v := v.(type) {
	case *schema:
		return b.use(v, depth+1)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = b.write(item, depth)
		}
		return list
	case *object:
		o := &object{}
		for name, member := range v.All() {
			o.Set(name, b.write(member, depth))
		}
		return o
	}
	return v
}

func (b *bundle) use(s *schema, depth int) *object {
	prose, fits := b.prose[s]
	switch {
	case !fits:
		return jsontree.New("description", cutMark)
	case b.uses[s] == 1 && depth < maxNesting, len(s.parts) == 0 && s.size+len(prose) < smallLeaf:
		return b.spell(s, depth)
	}
	if b.names[s] == "" {
		stem := notWord.ReplaceAllString(s.name, "_")
		name := stem
		for n := 2; name == "" || b.defs.HasValue(name); n++ {
			name = fmt.Sprintf("%s_%d", stem, n)
		}
		b.names[s] = name
		b.defs.Set(name, true) // taken, while its parts are written
		b.defs.Set(name, b.spell(s, 0))
	}
	return jsontree.New("$ref", "#/$defs/"+b.names[s])
}

var notWord = regexp.MustCompile(`\W+`)

func (b *bundle) spell(s *schema, depth int) *object {
	o := &object{}
	if s.target != nil {
		o = b.use(s.target, depth+1)
	}
	for key, v := range s.keywords.All() {
		o.Set(key, b.write(v, depth))
	}
	description := join(" ", b.prose[s], s.notes)
	if b.xml {
		description = join(" ", description, s.xml)
	}
	prependDescription(o, description)
	if b.mergePatch && s.target == nil {
		allowRemoval(o)
	}
	return o
}

// prependDescription puts text before a schema's description, unless one repeats the other.
func prependDescription(s *object, text string) {
	switch own := s.Text("description"); {
	case strings.Contains(own, text):
	case strings.Contains(text, own):
		s.Set("description", text)
	default:
		s.Set("description", text+" "+own)
	}
}

// allowRemoval lets each optional member of an object be null.
func allowRemoval(s *object) {
	for name, member := range s.Child("properties").All() {
		if !slices.Contains(s.List("required"), any(name)) {
			s.Child("properties").Set(name, orNull(member.(*object)))
		}
	}
	if others := s.Child("additionalProperties"); others != nil {
		s.Set("additionalProperties", orNull(others))
	}
}

func orNull(s *object) *object {
	switch {
	case hasAny(s, "$ref", "enum", "anyOf", "oneOf", "allOf"):
		return jsontree.New("anyOf", []any{s, onlyNull()})
	case s.HasValue("type"):
		return with(s, "type", typesOf(with(s, "nullable", true)))
	}
	return s
}
