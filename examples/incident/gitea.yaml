openapi: 3.0.3
info: { title: The part of Gitea's API that this project uses, version: "1" }
paths:
  /repos/{owner}/{repo}/issues:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/repo"
    get:
      operationId: issueListIssues
      summary: Search the tickets.
      parameters:
        - { name: q, in: query, schema: { type: string } }
        - { name: state, in: query, schema: { type: string, enum: [open, closed, all] } }
        - { name: type, in: query, schema: { type: string, enum: [issues, pulls] } }
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
        - { name: limit, in: query, schema: { type: integer } }
      responses:
        "200":
          description: A page of tickets.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Issue" } }
    post:
      operationId: issueCreateIssue
      summary: File a ticket.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              properties:
                title: { type: string, minLength: 1, maxLength: 200 }
                body: { type: string, maxLength: 4000 }
                assignees: { type: array, items: { type: string } }
      responses:
        "201": { $ref: "#/components/responses/Issue" }
  /repos/{owner}/{repo}/issues/{index}:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/repo"
      - { name: index, in: path, required: true, description: The ticket's number., schema: { type: integer } }
    get:
      operationId: issueGetIssue
      summary: Read a ticket.
      responses:
        "200": { $ref: "#/components/responses/Issue" }
    patch:
      operationId: issueEditIssue
      summary: Change a ticket.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                title: { type: string }
                body: { type: string }
                state: { type: string, enum: [open, closed] }
      responses:
        "201": { $ref: "#/components/responses/Issue" }
components:
  parameters:
    owner: { name: owner, in: path, required: true, schema: { type: string } }
    repo: { name: repo, in: path, required: true, schema: { type: string } }
  responses:
    Issue:
      description: The ticket.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Issue" }
  schemas:
    Issue:
      type: object
      properties:
        number: { type: integer }
        title: { type: string }
        state: { type: string }
        body: { type: string }
        html_url: { type: string }
        user: { type: object, properties: { login: { type: string } } }
