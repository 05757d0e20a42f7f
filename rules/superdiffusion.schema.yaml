$defs:
  positive_count: {type: integer, minimum: 1}
  bins:
    type: object
    additionalProperties: false
    required: [step, per_bin]
    properties:
      step: {type: number, exclusiveMinimum: 0, maximum: 0.5}
      per_bin: {$ref: "#/$defs/positive_count"}
  layer_generator:
    type: object
    additionalProperties: false
    required: [generator, sweep]
    properties:
      generator: {enum: [erdos_renyi, barabasi_albert, watts_strogatz, stochastic_block, geometric]}
      sweep: {type: array, minItems: 2, maxItems: 2, items: {type: number, minimum: 0}}
      neighbours: {$ref: "#/$defs/positive_count"}
      blocks: {$ref: "#/$defs/positive_count"}
      within: {type: number, minimum: 0, maximum: 1}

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
      pattern: "^(?!(cv|on|[ln][0-9]+)$)[a-z][a-z0-9]*$"
      description: lower-case letters and digits; not cv, on, or a name like l3 or n50
    additionalProperties: {type: array, minItems: 1, items: {$ref: "#/$defs/layer_generator"}}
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
