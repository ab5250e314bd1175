package openapitool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/jsontree"
)

// An endpoint is all that is needed to call an operation. It keeps nothing of the document.
type endpoint struct {
	*client
	method, path string
	slots        []slot
	reads        bool
	server       *url.URL
	noServer     error
	accept       string
	wanted       string // a sentence on the credentials that the document names
	parameters   []*parameter
	body         *body
	reserved     []string // names in the query that a free-form object must not set
	ignored      []string // keys of the input that are taken, and neither shown nor sent
	losses       []loss
}

func (c *client) newEndpoint(doc *document, op *operation) (*endpoint, *tenon.Tool, error) {
	e := &endpoint{client: c, method: op.method, reads: op.reads, accept: doc.accept(op), wanted: doc.wantedKey()}
	e.server, e.noServer = c.server(doc, op)
	fields, err := e.addFields(doc, op)
	if err != nil {
		return nil, nil, err
	}
	input, losses, err := doc.inputSchema(fields, e.ignored)
	if err != nil {
		return nil, nil, err
	}
	e.losses = append(e.losses, losses...)
	opts := []tenon.Option{tenon.Imported()}
	if e.reads {
		opts = append(opts, tenon.ReadOnly())
	}
	tool := tenon.Raw(tenon.Definition{Name: op.name, Description: e.describe(op), InputSchema: input}, e.callAuthorized, opts...)
	return e, tool, tool.Info().Err
}

// addFields works out how to send the parameters and the body, and returns what the model gives of them.
func (e *endpoint) addFields(doc *document, op *operation) ([]field, error) {
	declared, err := e.readParameters(doc, op)
	if err != nil {
		return nil, err
	}
	bodyField, err := e.addBody(doc, op, declared)
	if err != nil {
		return nil, err
	}
	fields, err := e.addParameters(doc, op, declared)
	if err != nil || e.body == nil {
		return fields, err
	}
	if len(e.body.media) > 1 {
		fields = append(fields, e.body.typeField(doc, fields))
	}
	return append(fields, bodyField), nil
}

// A field is a key of a tool's input.
type field struct {
	key, description string
	schema           *schema
	required         bool
	fallback         any // filled in if the model leaves the key out
	flavour          flavour
}

func (d *document) inputSchema(fields []field, ignored []string) (json.RawMessage, []loss, error) {
	var roots []*schema
	var ofBody flavour
	for _, f := range fields {
		roots, ofBody = append(roots, f.schema), cmp.Or(f.flavour, ofBody)
	}
	b, err := d.newBundle(roots, ofBody)
	if err != nil {
		return nil, nil, err
	}
	properties := &object{}
	var required []any
	for _, f := range fields {
		property := b.use(f.schema, 0)
		prependDescription(property, f.description)
		if f.fallback != nil {
			property.Set("default", coerce(f.fallback, []any{property.Scalar("type")}))
		}
		properties.Set(f.key, property)
		if f.required {
			required = append(required, f.key)
		}
	}
	root := jsontree.New("type", "object", "properties", properties)
	if len(required) > 0 {
		root.Set("required", required)
	}
	root.Set("additionalProperties", false)
	for _, key := range ignored {
		root = ignoring(root, key)
	}
	if b.defs.Len() > 0 {
		root.Set("$defs", b.defs)
	}
	return jsontree.Encode(root), b.losses, nil
}

func (e *endpoint) call(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
	if e.noServer != nil {
		return tenon.Output{}, fmt.Errorf("this tool is not set up: %w", e.noServer)
	}
	args, err := jsontree.ParseLenient(input, nil)
	if err != nil {
		return tenon.Output{}, err
	}
	req, err := e.request(ctx, as[*object](args))
	if err != nil {
		return tenon.Output{}, fmt.Errorf("nothing was sent: %w", err)
	}
	return e.send(req)
}
