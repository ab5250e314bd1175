package openapitool_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/tools/openapitool"
)

// withSchemas imports one operation, x, whose body has the schema named Body.
func withSchemas(t *testing.T, schemas string) *openapitool.API {
	t.Helper()
	const paths = "paths: {/x: {post: {operationId: x, requestBody: {content: {application/json: {schema: {$ref: '@Body'}}}}}}}\n"
	doc := paths + "components: {schemas: {" + schemas + "}}"
	return parse(t, "3.1.0", strings.ReplaceAll(doc, "@", "#/components/schemas/"), options{})
}

func TestSchemasKeepTheirMeaning(t *testing.T) {
	const (
		cat  = "Cat: {allOf: [{$ref: '@Pet'}, {properties: {lives: {type: integer}}}]}"
		dog  = "Dog: {allOf: [{$ref: '@Pet'}, {properties: {bark: {type: string}}}]}"
		pet  = "Pet: {required: [kind], properties: {kind: {type: string}}, discriminator: {propertyName: kind, mapping: {cat: '@Cat', dog: Dog}}}"
		pets = cat + ", " + dog + ", " + pet + ", Puppy: {allOf: [{$ref: '@Dog'}, {properties: {weeks: {}}}]}, Fish: {allOf: [{$ref: '@Pet'}]}"
	)
	for name, tt := range map[string]struct {
		schemas        string
		shown          []string
		valid, invalid []string
	}{
		"subtypes of a parent": {
			"Body: {$ref: '@Pet'}, " + pets,
			[]string{`"enum":["cat"]`, "lives", `"enum":["dog"]`, "bark", `\"Puppy\"`, "weeks", `\"Fish\"`},
			[]string{`{"kind":"cat","lives":9}`, `{"kind":"newt"}`}, []string{`{"lives":9}`},
		},
		"a subtype by itself":         {"Body: {$ref: '@Cat'}, " + pets, []string{`For this type, \"cat\"`, "!bark"}, []string{`{"kind":"cat"}`}, nil},
		"a subtype with its own":      {"Body: {$ref: '@Dog'}, " + pets, []string{`For this type, \"dog\"`, "weeks", "!lives"}, []string{`{"kind":"dog"}`}, nil},
		"a subtype that adds nothing": {"Body: {$ref: '@Fish'}, " + pets, []string{`\"Fish\"`, "!lives"}, []string{`{"kind":"Fish"}`}, nil},
		"Swagger's discriminator": {
			"Body: {discriminator: kind}, A: {x-ms-discriminator-value: ay, allOf: [{$ref: '@Body'}], properties: {ofA: {}}}",
			[]string{"ofA", `\"ay\"`}, []string{`{"kind":"ay"}`}, nil,
		},
		"a mapping beside choices": {
			`Body: {oneOf: [{$ref: '@A'}, {$ref: '@B'}], discriminator: {propertyName: t, mapping: {a: '@A', ay: '@A', c: '@C'}}},
			A: {required: [t], properties: {n: {type: integer}}}, B: {required: [t], properties: {t: {const: bee}}}, C: {required: [t], properties: {ofC: {}}}`,
			[]string{`"enum":["a","ay"]`, "ofC", `!\"B\"`},
			[]string{`{"t":"ay","n":1}`, `{"t":"bee"}`, `{"t":"c"}`}, []string{`{"t":"a","n":"x"}`, `{"t":"z"}`},
		},
		"a value that each subtype has by default": {
			"Body: {oneOf: [{$ref: '@A'}], discriminator: {propertyName: t}}, A: {properties: {t: {const: a, default: a}}}",
			nil, []string{`{"t":"a"}`}, []string{`{}`},
		},
		"a default mapping": {
			"Body: {oneOf: [{$ref: '@A'}], discriminator: {propertyName: t, mapping: {a: A}, defaultMapping: Other}}, A: {required: [t]}, Other: {required: [why]}",
			[]string{"is absent"}, []string{`{"why":1}`}, []string{`{"t":"z"}`},
		},
		"two lists of choices": {
			"Body: {allOf: [{oneOf: [{required: [a], type: object}, {required: [b]}]}, {oneOf: [{required: [c]}, {required: [d]}], anyOf: [{required: [e]}]}]}",
			nil, []string{`{"a":1,"c":1,"e":1}`}, []string{`{"c":1,"e":1}`, `{"a":1,"e":1}`, `{"a":1,"c":1}`, `{"a":1,"c":1,"d":1,"e":1}`},
		},
		"items and values in two branches": {
			"Body: {allOf: [{items: {required: [a]}, additionalProperties: {minimum: 1}}, {items: {required: [b]}, additionalProperties: {maximum: 2}}]}",
			nil, []string{`[{"a":1,"b":1}]`, `{"k":1}`}, []string{`[{"b":1}]`, `{"k":0}`},
		},
		"rules in two branches": {
			"Body: {allOf: [{enum: [ab, ax, abc, b], maxLength: 2, pattern: ^a}, {enum: [ab, ax, abc, b, ac], maxLength: 9, pattern: '[bc]$'}]}",
			nil, []string{`"ab"`}, []string{`"ac"`, `"abc"`, `"b"`, `"ax"`},
		},
		"keywords beside a reference": {
			`Body: {properties: {list: {$ref: '@List', items: {required: [b]}}, n: {$ref: '@Small', default: 1}, maybe: {$ref: '@List', type: [array, 'null']}}},
			List: {type: array, items: {required: [a]}}, Small: {$ref: '@Count', maximum: 3}, Count: {type: integer, description: How many.}`,
			[]string{"(default: 1) How many."}, []string{`{"list":[{"a":1,"b":1}],"maybe":null}`}, []string{`{"list":[{"a":1}]}`, `{"list":[{"b":1}]}`, `{"n":4}`},
		},
		"fields that a request lacks": {
			"Body: {$ref: '@A', required: [id, secret]}, A: {properties: {id: {readOnly: true}, secret: {writeOnly: true}, never: false}}",
			[]string{`!"id"`, "!never"}, []string{`{"secret":1}`}, []string{`{}`},
		},
		"a choice that requires what only responses have": {
			"Body: {properties: {id: {readOnly: true}}, oneOf: [{required: [id, a]}, {$ref: '@B'}]}, B: {required: [id, b]}",
			[]string{`!"id"`}, []string{`{"a":1}`, `{"b":1}`}, []string{`{}`},
		},
		"a requirement that the choices make read-only": {
			"Body: {required: [id, n], oneOf: [{properties: {id: {readOnly: true}, n: {}}}]}",
			[]string{`!"id"`}, []string{`{"n":1}`}, []string{`{}`},
		},
		"enums that are open, or explained": {
			`Body: {properties: {a: {x-extensible-enum: [red]}, b: {enum: [blue], x-ms-enum: {modelAsString: true}},
			c: {type: integer, enum: [1, 2], x-enum-varnames: [Low, High]}, d: {enum: [p], x-enumDescriptions: {p: Paid}, x-enumNames: [EnumP]}}}`,
			[]string{"red", "blue", "High", "Paid", "!EnumP"}, []string{`{"a":"tan","b":"tan"}`}, []string{`{"c":3}`},
		},
		"keys by pattern": {
			"Body: {patternProperties: {'^x-': {type: integer}}, additionalProperties: false}",
			nil, []string{`{"x-a":1}`}, []string{`{"x-a":"b"}`, `{"y":1}`},
		},
		"fields that apply at times": {
			`Body: {properties: {t: {}}, additionalProperties: false, if: {properties: {t: {const: card}}}, then: {$ref: '@Card'}, dependentSchemas: {t: {properties: {note: {}}}}},
			Card: {properties: {number: {}}}`,
			[]string{"If the value fits", "card", `"number"`, `"note"`}, []string{`{"t":"card","number":1,"note":1}`}, nil,
		},
		"the rest of a tuple": {
			"Body: {prefixItems: [{type: string}], items: {type: integer}}", nil, []string{`["a",1]`}, []string{`["a","b"]`},
		},
		"an enum that is meant for the items": {
			"Body: {type: array, enum: [a, b], items: {type: string}}", nil, []string{`["a"]`}, []string{`["c"]`},
		},
		"small rules": {
			"Body: {properties: {none: {const: null}, empty: {maxItems: 0}, cents: {multipleOf: 0.01}, data: {contentEncoding: base64, examples: [aGk=]}}}",
			[]string{"base64", "aGk="}, []string{`{"none":null,"empty":[],"cents":19.99}`}, []string{`{"none":1}`, `{"empty":[1]}`, `{"cents":0.001}`},
		},
		"rules in words": {
			"Body: {not: {required: [a]}, dependentRequired: {b: [c]}, properties: {d: {type: date, pattern: '/^a/i'}}}",
			[]string{"(not: ", "(dependentRequired: ", `(type: \"date\")`, "/^a/i"}, []string{`{"d":"A"}`}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			api := withSchemas(t, tt.schemas)
			if len(api.Warnings()) > 0 {
				t.Error(api.Warnings())
			}
			offer(t, api)
			has(t, schemaOf(t, api, "x"), tt.shown...)
			for _, body := range tt.valid {
				try(t, api, "x", trial{`{"body":` + body + `}`, "POST /x"})
			}
			for _, body := range tt.invalid {
				try(t, api, "x", trial{`{"body":` + body + `}`, refused})
			}
		})
	}
}

func TestAMappingThatOutlivedItsSchema(t *testing.T) {
	api := withSchemas(t, "Body: {oneOf: [{$ref: '@A'}], discriminator: {propertyName: t, mapping: {a: '@A', b: '@Gone'}}}, A: {}")
	has(t, fmt.Sprint(api.Warnings()), `in x: the subtype for t "b"`, "Gone")
	try(t, api, "x", trial{`{"body":{"t":"b","n":1}}`, "POST /x"}, trial{`{"body":{"t":"c"}}`, refused})
}

func TestAParameterKeepsItsNotes(t *testing.T) {
	api := parse(t, "3.1.0", `
paths: {/x: {description: About x., get: {operationId: x, parameters: [{$ref: '#/p', description: Here it is a year.}]}}}
p: {name: p, in: query, description: A number., deprecated: true, examples: {first: {value: 1999}}}`, options{})
	has(t, schemaOf(t, api, "x"), "Here it is a year. (deprecated) (example: 1999)")
	has(t, find(t, api, "x").Info().Description, "About x.")
}

func TestWhatIsLostIsAWarning(t *testing.T) {
	long := strings.Repeat("Word. ", 300)
	var wordy, wide string
	for i := range 3000 {
		wide += fmt.Sprintf("p%d: {properties: {inner: {type: string}}}, ", i)
		if i < 40 {
			wordy += fmt.Sprintf("p%d: {description: %s}, ", i, long)
		}
	}
	for want, schemas := range map[string]string{
		"in x: a description is cut":     "Body: {description: " + long + long + "}",
		"in x: the descriptions of deep": "Body: {properties: {" + wordy + "}}",
		"in x: the deepest fields":       "Body: {properties: {" + wide + "}}",
		`in x: a schema's "not"`:         "Body: {not: {$ref: '@A'}}, A: {}",
		`in x: a schema's "$dynamicRef"`: "Body: {$dynamicRef: '#node'}",
	} {
		has(t, fmt.Sprint(withSchemas(t, schemas).Warnings()), want)
	}
	for want, operation := range map[string]string{
		"a description is cut":       "description: " + long + long + long,
		`no place for the parameter`: "parameters: [{name: id, in: path}]",
		"has no name":                "parameters: [{name: '', in: query}]",
		"give it a fixed value":      "parameters: [{name: X-Forwarded-For, in: header, required: true}]",
		"more than one body":         "parameters: [{name: a, in: body}, {name: b, in: formData}]",
		"multipart/mixed":            "requestBody: {content: {multipart/mixed: {}, application/json: {}}}",
		"without its header X-Part":  "requestBody: {content: {multipart/form-data: {encoding: {a: {headers: {X-Part: {}}}}}}}",
	} {
		api := parse(t, "3.0.0", "paths: {/a: &a {post: {"+operation+"}}, /b: *a, /c: *a, /d: *a}", options{})
		has(t, fmt.Sprint(api.Warnings()), "[in post_a, post_b, post_c and 1 more: ", want)
	}
}
