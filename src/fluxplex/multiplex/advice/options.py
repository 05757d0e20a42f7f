"""The options of `improve`, under the names that keywords, config keys and the CLI share."""

CHANGING = ("add", "remove", "until_faster", "in_layer", "weight", "candidates")
