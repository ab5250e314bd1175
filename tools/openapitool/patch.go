package openapitool

import "github.com/tenon/tenon/internal/jsontree"

const (
	jsonPatch      = "application/json-patch+json"
	mergePatch     = "application/merge-patch+json"
	strategicPatch = "application/strategic-merge-patch+json"
	applyPatch     = "application/apply-patch+yaml"
)

// patchMeanings has the media types that say how a body changes a resource.
var patchMeanings = map[string]string{
	jsonPatch:      "A JSON patch is a list of operations.",
	mergePatch:     "A merge patch replaces each list that it names, and null removes a field.",
	strategicPatch: "A strategic merge patch merges the items of most lists by their names.",
	applyPatch:     "An apply patch is a manifest with apiVersion and kind, and needs fieldManager.",
}

// readAsPatch gives the body of a PATCH the meaning of its media type. Documents often
// have one schema for all the types in content, which cannot be right for each.
func (m *draft) readAsPatch(d *document, content *object) {
	mediaType := essence(m.mediaType)
	m.patch = patchMeanings[mediaType] != ""
	m.flavour.mergePatch = mediaType == mergePatch || mediaType == strategicPatch
	if mediaType != jsonPatch {
		return
	}
	plain, _ := d.resolve(content.Get("application/json"))
	switch {
	case plain != nil && hasAny(m.declared, structure...) && encode(plain.Get("schema")) == encode(m.source):
		m.patch = false // ASP.NET lists it as another name for JSON
	case m.declared.Scalar("type") == "array":
	case content.Len() == 1 && m.declared.HasValue("properties"): // the server may really want this
		m.source = jsontree.New("anyOf", []any{operationList(), m.source})
	default:
		m.source = operationList()
	}
}

// operationList returns the schema of a JSON patch, as RFC 6902 defines it.
func operationList() *object {
	properties := jsontree.New(
		"op", jsontree.New("type", "string", "enum", []any{"add", "remove", "replace", "move", "copy", "test"}),
		"path", jsontree.New("type", "string", "description", "A JSON pointer, such as /spec/items/0."),
		"value", jsontree.New("description", "For add, replace and test."),
		"from", jsontree.New("type", "string", "description", "A JSON pointer, for move and copy."),
	)
	return jsontree.New("type", "array", "items", jsontree.New("type", "object", "properties", properties, "required", []any{"op", "path"}))
}
