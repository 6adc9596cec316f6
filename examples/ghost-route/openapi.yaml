openapi: 3.1.0
info: { title: Library, version: "1" }
paths:
  /books:
    get:
      summary: List the books
    post:
      summary: Add a book
  /books/{id}:
    get:
      summary: One book
      parameters:
        - { name: id, in: path, required: true, schema: { type: integer } }
  /authors:
    get:
      summary: Documented, and never built
