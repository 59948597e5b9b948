openapi: 3.0.3
info:
  title: Kettles
  version: "1.0"
  description: |
    Orders kettles, and keeps them in baskets.

    # Authentication

    Send a bearer token with every request.
servers: [{ url: "https://example.com" }]
tags: [{ name: Baskets, description: A basket holds what a customer means to buy. }]
paths:
  /v1/basket/entries:
    get:
      tags: [Baskets]
      operationId: listEntries
      summary: List the entries
      description: Gives the entries of the basket, oldest first.
      parameters:
        - { name: limit, in: query, description: The most entries to give., schema: { type: integer, default: 20 } }
      responses:
        "200":
          description: The entries of the basket
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Entry" } } } }
    post:
      tags: [Baskets]
      operationId: addEntry
      summary: Add an entry
      description: Puts a kettle in the basket.
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Entry" } } } }
      responses: { "201": { description: It was added }, "409": { description: The kettle is sold out } }
  /v1/basket/entries/{id}:
    delete:
      tags: [Baskets]
      summary: Remove an entry
      parameters: [{ name: id, in: path, required: true, description: The number of the entry., schema: { type: string } }]
      responses: { "204": { description: It was removed } }
components:
  schemas:
    Entry:
      type: object
      required: [sku]
      properties:
        sku: { type: string, description: The stock keeping unit of the kettle. }
        quantity: { type: integer, description: How many are wanted. }
