openapi: 3.0.3
info: { title: The part of Alertmanager's API that this project uses, version: "2" }
paths:
  /alerts:
    get:
      operationId: getAlerts
      summary: List the alerts that are firing. A silenced one has the state "suppressed".
      responses:
        "200":
          description: The alerts.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    labels: { type: object, additionalProperties: { type: string } }
                    annotations: { type: object, additionalProperties: { type: string } }
                    startsAt: { type: string, format: date-time }
                    status: { type: object, properties: { state: { type: string } } }
  /silences:
    post:
      operationId: postSilences
      summary: Silence one alert on one host, for two hours at most. Match its alertname and its instance exactly.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [matchers, startsAt, endsAt, createdBy, comment]
              properties:
                id: { type: string, description: An existing silence to replace. }
                matchers:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    required: [name, value, isRegex]
                    # Alertmanager reads keys in any letter case, so "isregex" would slip past a rule about "isRegex".
                    additionalProperties: false
                    properties:
                      name: { type: string }
                      value: { type: string }
                      isRegex: { type: boolean }
                      isEqual: { type: boolean }
                startsAt: { type: string, format: date-time }
                endsAt: { type: string, format: date-time }
                createdBy: { type: string }
                comment: { type: string, maxLength: 500 }
      responses:
        "200":
          description: The new silence.
          content:
            application/json:
              schema: { type: object, properties: { silenceID: { type: string } } }
