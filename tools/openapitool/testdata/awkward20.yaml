swagger: 2.0
info: {title: Post office, version: "1"}
basePath: /post
paths:
  /parcels:
    get:
      parameters:
        - {name: csv, in: query, type: array, items: {type: integer}}
        - {name: multi, in: query, type: array, collectionFormat: multi, items: {type: string}, enum: [a, b]}
        - {name: pipes, in: query, type: array, collectionFormat: pipes, items: {type: string}}
    post:
      operationId: send
      parameters:
        - {name: to, in: query, type: string}
        - {name: to, in: formData, type: string, required: true}
        - {name: tags, in: formData, type: array, items: {type: string}}
    put:
      operationId: scan
      parameters:
        - {name: photo, in: formData, type: file}
        - {name: note, in: formData, type: string}
    patch:
      operationId: note
      consumes: [text/plain]
      parameters: [{name: text, in: body, schema: {type: string}}]
    delete:
      operationId: cancel
      parameters:
        - name: ids
          in: body
          required: true
          schema: {type: array, items: {type: integer, x-nullable: true}}
