# The keys of config.yaml that all branches share. The other *.schema.yaml files add theirs.
properties:
  targets: {type: array, items: {type: string}}
  mlflow:
    type: object
    additionalProperties: false
    properties:
      tracking_uri:
        type: string
        pattern: "^(sqlite|postgresql|mysql|mssql|https?)(\\+\\w+)?://"
        description: a database such as sqlite:///mlflow.db, or a server's address
      experiment: {type: string, minLength: 1}
