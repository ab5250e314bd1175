# Each part is here because published documents do it.
openapi: 3.0.1
info: {title: Depot, version: 1.0}
servers:
  - url: "{scheme}://{host}/v{version}/"
    variables:
      scheme: {default: http}
      host: {default: depot.invalid}
      version: {default: 2}
x-shared:
  paged: &paged
    in: query
    schema: {type: integer, default: 20}
paths:
  x-internal: {get: {operationId: notAnOperation}}
  /crates/{id}:
    parameters:
      - {name: id, in: path, schema: {type: number}}
      - {name: trace, in: header, schema: {type: integer}}
    get:
      summary: Get a crate
      tags: [crates]
      parameters:
        - {name: id, in: query, schema: {type: string}}
        - {name: Trace, in: header, schema: {type: string, pattern: "/^.*$/i"}}
        - {name: Api-Version, in: header, schema: {type: string, default: 2024-01-02}}
        - {name: Host, in: header, schema: {type: string}}
        - {name: Authorization, in: header, required: true, schema: {type: string}}
        - {name: api_key, in: query, required: true, schema: {type: string}}
        - {name: "filter[size]", in: query, schema: {type: string, enum: [1, 2, 007, no, 2]}}
        - {name: extra, in: query, schema: {type: object}}
        - {name: theme, in: cookie, schema: {type: string}}
        - {<<: *paged, name: limit}
      responses: {200: {description: OK}}
    patch:
      operationId: crates/update
      tags: [crates]
      parameters:
        - {name: body, in: query, schema: {type: boolean}}
        - {name: Idempotency-Key, in: header, required: true, schema: {type: string}}
      requestBody: {$ref: "#/components/requestBodies/Crate"}
    delete: {operationId: deleteCrate, tags: [crates]}
  /crates/search:
    post:
      operationId: search
      requestBody:
        content:
          application/xml: {}
          application/vnd.depot+json:
            schema: {type: array, items: {$ref: "#/components/schemas/Vehicle"}}
  "/files/{dir}/{name}.{ext}#download":
    get: {operationId: getFile, tags: [files]}
  /größe/{+path}?raw=1:
    put:
      operationId: putFile
      requestBody:
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
  /labels:
    post:
      operationId: addLabel
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object}
            encoding: {meta: {style: deepObject, explode: true}}
    put:
      operationId: uploadLabels
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                sheets: {type: array, items: {type: string, format: binary}}
                meta: {type: object}
    get:
      operationId: broken
      parameters: [{$ref: "#/components/parameters/Missing"}]
    head:
      operationId: circular
      parameters: [{name: q, in: query, schema: {$ref: "#/components/schemas/Loop"}}]
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: api_key}
  requestBodies:
    Crate:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Crate"}}}
  schemas:
    Loop: {$ref: "#/components/schemas/Loop"}
    Stamp: {type: string, readOnly: true}
    Base:
      type: object
      additionalProperties: false
      required: [created]
      properties:
        created: {$ref: "#/components/schemas/Stamp"}
        id: {type: integer, minimum: 0, exclusiveMinimum: true}
    Crate:
      allOf:
        - $ref: "#/components/schemas/Base"
        - required: [name]
          properties:
            name: {type: String, pattern: "^(?!x)", maxLength: "ten"}
            state: {type: string, enum: [open, shut], nullable: true, default: open}
            parent: {nullable: true, allOf: [{$ref: "#/components/schemas/Crate"}]}
            inner: {type: array, items: {$ref: "#/components/schemas/Crate"}}
            "@weight": {oneOf: [{type: number}, {type: integer}]}
    Vehicle:
      type: object
      properties: {kind: {type: string}}
      discriminator: {propertyName: kind}
      oneOf: [{$ref: "#/components/schemas/Van"}, {$ref: "#/components/schemas/Big%20Truck"}]
    Van:
      allOf: [{$ref: "#/components/schemas/Vehicle"}, {required: [seats]}]
    Big Truck:
      allOf: [{$ref: "#/components/schemas/Vehicle"}, {required: [axles]}]
