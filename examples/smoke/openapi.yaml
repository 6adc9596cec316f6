# What the service promises. People write this file; FastAPI makes /openapi.json from the code.
openapi: 3.1.0
info: { title: Orders, version: "1" }
paths:
  /orders:
    get:
      security: [token: []]
      responses:
        "200":
          description: How many orders there are
          content:
            application/json:
              schema:
                required: [count]
                properties:
                  count: { type: integer }
  /orders/latest:
    get:
      responses:
        "200": { description: The newest order }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      responses:
        "200": { description: The order }
        "404": { description: There is no such order }
    delete:
      responses:
        "200": { description: The order is cancelled }
  /search:
    get:
      parameters:
        - { name: word, in: query, required: true, schema: { type: string }, example: tea }
      responses:
        "200": { description: The orders that have the word }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
