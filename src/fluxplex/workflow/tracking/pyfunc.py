"""What `mlflow.pyfunc.load_model` calls to open a logged model. No pickle is involved."""

from pathlib import Path
from types import SimpleNamespace

import fluxplex


def _load_pyfunc(data_path: str) -> SimpleNamespace:
    """`data_path` is a folder named after the kind of result, which holds the model's file."""
    (file,) = Path(data_path).iterdir()
    if file.parent.name == "clustering":
        return SimpleNamespace(predict=fluxplex.load_clustering(file).predict)
    return SimpleNamespace(predict=fluxplex.load_model(file).probability)
