"""The options of reading, under the names that keywords, config keys and the CLI share."""

from dataclasses import dataclass

READING = (
    "columns",
    "layer_column",
    "layers",
    "nodes",
    "unweighted",
    "directed",
    "undirected",
    "encoding",
)


@dataclass(frozen=True)
class Request:
    """What a format's reader needs to know besides its file.

    Attributes:
        columns: What each column of an edge table holds, if the user said so.
        layer_column: The column or edge attribute that holds the layer, if the user named it.
        other_files: How many more files were given, each with at least one layer.
        kept_layers: How many layers the user keeps, if not all.
        first_row: The name of the first node of a matrix without labels.
    """

    columns: tuple[str, ...] | None = None
    layer_column: str | None = None
    encoding: str | None = None
    other_files: int = 0
    kept_layers: int | None = None
    first_row: int = 1

    @property
    def is_one_layer(self) -> bool:
        """Whether other files hold the other layers, so that none is looked for in this one."""
        return self.other_files > 0
