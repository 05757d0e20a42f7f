properties:
  tables:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      anyOf: [{required: [file]}, {required: [files]}, {required: [example]}]
      properties:
        file: &files
          type: [string, array]
          minLength: 1
          minItems: 1
          items: {type: string, minLength: 1}
        files: *files
        example:
          enum: [digits, multimodal, iris, breast_cancer, two_classes, ratings, spreads, stretched, rings, moons]
        label: {type: string}
        known: {type: string}
        ignore: &columns {type: [array, string], items: {type: [string, integer]}}
        use: *columns
        missing: &missing {type: [array, string, number], items: {type: [string, number]}}
        encoding: {type: string, minLength: 1}
        bands: {enum: [first, last]}
        join_on: {type: string, minLength: 1}
        window: {type: integer, minimum: 2}
        categories: {type: boolean}
        clusters: {anyOf: [{const: auto}, {type: integer, minimum: 1}]}
        method: {enum: [robust, paper]}
        kernel: {enum: [gaussian, euclidean, linear, polynomial]}
        seed: {type: integer, minimum: 0, maximum: 4294967295}
  assignments:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      allOf:
        - anyOf: [{required: [file]}, {required: [files]}]
        - anyOf: [{required: [table]}, {required: [model]}]
      properties:
        table: {type: string}
        model: {type: string, minLength: 1}
        file: *files
        files: *files
        label: {type: string}
        missing: *missing
        encoding: {type: string, minLength: 1}
        bands: {enum: [first, last]}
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
