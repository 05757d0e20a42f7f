properties:
  tables:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      anyOf: [{required: [file]}, {required: [example]}]
      properties:
        file: {type: string, minLength: 1}
        example:
          enum: [digits, multimodal, iris, breast_cancer, two_classes, ratings, spreads, stretched, rings, moons]
        label: {type: string}
        ignore: {type: array, items: {type: string}}
        use: {type: array, items: {type: string}}
        clusters: {anyOf: [{const: auto}, {type: integer, minimum: 1}]}
        method: {enum: [robust, paper]}
        kernel: {enum: [gaussian, euclidean, linear, polynomial]}
        seed: {type: integer, minimum: 0, maximum: 4294967295}
  comparison:
    type: object
    additionalProperties: false
    properties:
      repeats: {type: integer, minimum: 1}
      max_rows: {type: integer, minimum: 30, maximum: 5000}
      scenarios:
        type: array
        minItems: 1
        uniqueItems: true
        items:
          enum: [clean, missing_8, missing_10, missing_15, missing_30, noise_30, noise_100, noise_correlated, gross_10, in_range_10, dominant_60]
      sets:
        type: object
        propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
        additionalProperties: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
