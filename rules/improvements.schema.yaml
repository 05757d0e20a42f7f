properties:
  improvements:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        network: {type: string}
        add: {type: integer, minimum: 1, maximum: 1000}
        remove: {type: integer, minimum: 1, maximum: 1000}
        until_faster: {type: boolean}
        in_layer: {type: [string, integer]}
        weight: {type: number, exclusiveMinimum: 0}
        candidates: {type: string, minLength: 1}
