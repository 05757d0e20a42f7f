properties:
  networks:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    additionalProperties:
      type: object
      required: [files]
      additionalProperties: false
      properties:
        files: {type: array, minItems: 1, items: {type: string, minLength: 1}}
        columns: {type: [string, array], items: {type: string}}
        layer_column: {type: string}
        layers: {type: array, minItems: 2, items: {type: [string, integer]}}
        nodes: {enum: [all, largest, core]}
        unweighted: {type: boolean}
        coupling: {type: number, exclusiveMinimum: 0}
        directed: {type: boolean}
        undirected: {type: boolean}
        encoding: {type: string}
        topology: {enum: [all, chain, ring]}
        copies: {enum: [all, present]}
        rates: {type: [object, string], additionalProperties: {type: number, exclusiveMinimum: 0}}
        sweep: {type: [array, string], items: {type: number, exclusiveMinimum: 0}}
        null_draws: {type: integer, minimum: 1}
        null_model: {enum: [degrees, labels]}
        seed: {type: integer, minimum: 0}
