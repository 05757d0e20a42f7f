"""Where the runs are kept, and keeping that address's credentials out of everything else."""

import os
import re
from collections.abc import MutableMapping
from pathlib import Path
from urllib.parse import unquote

LOCAL_STORE = "sqlite:///mlflow.db"
URI_VARIABLE = "MLFLOW_TRACKING_URI"

# MLflow reads these when it is imported.
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # otherwise fetched from the internet
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",  # the default waits minutes for a dead server
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}

_LOGIN = re.compile(r"(?<=://)((?:(?!, ).)*)@")  # greedy, as a password may hold any mark
_SECRET_OPTION = re.compile(
    r"(?i)([?&;](?:\w*_)?(?:password|passwd|pwd|token|secret|key)=)[^\s&'\"]+"
)


def without_credentials(text: str) -> str:
    """
    >>> without_credentials("cannot reach http://ann:s3c/r@t@host:5000/?token=abc")
    'cannot reach http://host:5000/?token=***'
    """
    return _SECRET_OPTION.sub(r"\1***", _LOGIN.sub("", text))


def adopt_address(section: MutableMapping[str, str]) -> None:
    """Move the address from the config's `mlflow` section to the environment, which jobs inherit.

    Snakemake writes the config into each job's script, and never the environment.
    """
    if uri := section.pop("tracking_uri", None):
        os.environ[URI_VARIABLE] = uri


def tracking_uri() -> str:
    """The store's address. A server's login goes to MLflow apart, so no message can quote it."""
    uri = os.environ.get(URI_VARIABLE) or LOCAL_STORE
    if is_server(uri) and (login := _LOGIN.search(uri)):
        name, _, password = map(unquote, login[1].partition(":"))
        os.environ.update(MLFLOW_TRACKING_USERNAME=name, MLFLOW_TRACKING_PASSWORD=password)
        uri = os.environ[URI_VARIABLE] = _LOGIN.sub("", uri)
    return uri


def is_server(uri: str) -> bool:
    return uri.lower().startswith(("http://", "https://"))


def own_database(uri: str) -> Path | None:
    """The store's file, if it is a SQLite database that lies in the study and so moves with it."""
    path = Path(uri.removeprefix("sqlite:///")).resolve()
    return path if uri.startswith("sqlite:///") and path.is_relative_to(Path.cwd()) else None
