package openapitool

import (
	"fmt"
	"regexp"

	"github.com/tenon/tenon/internal/jsontree"
)

const (
	// maxSchema bounds what one tool's schema describes, in bytes. In some APIs each
	// type leads to all the others, and a single tool would fill the context window.
	maxSchema = 48 << 10

	maxNesting = 20  // of schemas written in place; deeper ones go to $defs
	smallLeaf  = 120 // bytes, below which a copy is shorter than a reference
)

// A bundle writes one tool's schema. A part that is used once stands in place, and
// one that is shared or circular goes to $defs.
type bundle struct {
	uses  map[*schema]int
	kept  map[*schema]bool
	names map[*schema]string
	defs  *object
}

// newBundle takes in the roots and as many of their parts as fit, the nearest first.
func (d *document) newBundle(roots []*schema) (*bundle, error) {
	b := &bundle{uses: map[*schema]int{}, kept: map[*schema]bool{}, names: map[*schema]string{}, defs: &object{}}
	room := maxSchema
	for i, queue := 0, roots; i < len(queue); i++ {
		s := queue[i]
		if b.uses[s]++; b.uses[s] > 1 {
			continue
		}
		if room < 0 && i >= len(roots) {
			continue
		}
		if err := d.convert(s); err != nil {
			return nil, err
		}
		b.kept[s] = true
		room -= s.size + 16*len(s.parts)
		queue = append(queue, s.parts...)
	}
	return b, nil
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
	switch {
	case !b.kept[s]:
		return &object{}
	case b.uses[s] == 1 && depth < maxNesting, len(s.parts) == 0 && s.size < smallLeaf:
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
		if key == "required" {
			v = distinct(append(append([]any{}, o.List(key)...), v.([]any)...))
		}
		o.Set(key, b.write(v, depth))
	}
	return o
}
