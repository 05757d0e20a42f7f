properties:
  tables:
    type: object
    propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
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
