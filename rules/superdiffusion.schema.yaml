$defs:
  positive_count: {type: integer, minimum: 1}
  bins:
    type: object
    additionalProperties: false
    required: [step, per_bin]
    properties:
      step: {type: number, exclusiveMinimum: 0, maximum: 0.5}
      per_bin: {$ref: "#/$defs/positive_count"}
  range: {type: array, minItems: 2, maxItems: 2, items: {type: number}}
  parameter:
    description: "a number, a range as [0, 1], or {log: [0.1, 10]}"
    type: [number, boolean, array, object]
    minItems: 2
    maxItems: 2
    items: {type: number}
    required: [log]
    properties: {log: {$ref: "#/$defs/range"}}
    additionalProperties: false
  layer_generator:
    type: object
    required: [generator]
    properties: {generator: {type: string}, compiled: {type: boolean}}
    additionalProperties: {$ref: "#/$defs/parameter"}
  ensemble:  # a list of layers, or a map that holds one
    type: [array, object]
    minItems: 1
    items: {$ref: "#/$defs/layer_generator"}
    properties:
      layers: {type: array, minItems: 1, items: {$ref: "#/$defs/layer_generator"}}
      directed: {type: boolean}
      mix: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
    additionalProperties: {$ref: "#/$defs/parameter"}

properties:
  seed: {type: integer, minimum: 0}
  coupling: {type: number, exclusiveMinimum: 0, description: "a positive number, or .inf"}
  shard_mb: {type: number, exclusiveMinimum: 0, maximum: 1000}
  grids:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [train, test]
      properties:
        nodes: {$ref: "#/$defs/positive_count"}
        layers: {$ref: "#/$defs/positive_count"}
        train: {$ref: "#/$defs/bins"}
        test: {$ref: "#/$defs/bins"}
  ensembles:
    type: object
    propertyNames:
      type: string
      pattern: "^(?!(cv|on|[ln][0-9]+|w(inf|[0-9]+(e[0-9]+)?))$)[a-z][a-z0-9]*$"
      description: lower-case letters and digits; not cv, on, or a name like l3, n50 or w2
    additionalProperties: {$ref: "#/$defs/ensemble"}
  training:
    type: object
    additionalProperties: false
    properties:
      validation_share: {type: number, exclusiveMinimum: 0, maximum: 0.5}
      snapshots: {type: boolean}
      folds: {type: integer, minimum: 2, maximum: 100}
      accelerator: {enum: [auto, cpu, gpu]}
      devices: {$ref: "#/$defs/positive_count"}
  models:
    type: object
    propertyNames:
      type: string
      pattern: "^(?!(phase|network|fluid|comparison|summary)(_|$))[a-z][a-z0-9_]*$"
      description: lower-case letters, digits and _; not the start of another target
    additionalProperties:
      type: object
      additionalProperties: false
      required: [architecture, epochs, batch_size, learning_rate]
      properties:
        architecture: {type: string}
        epochs: {$ref: "#/$defs/positive_count"}
        batch_size: {$ref: "#/$defs/positive_count"}
        learning_rate: {type: number, exclusiveMinimum: 0}
        l2: {type: number, minimum: 0}
        options: {type: object, additionalProperties: {type: [number, boolean]}}
