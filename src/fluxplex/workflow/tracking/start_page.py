"""MLflow's server with one more page, which opens the runs beside the sidebar for model training.

MLflow starts on its sidebar for language models, and keeps the choice in the browser alone.
"""

import json
import os
from typing import Any

from fluxplex.workflow.tracking.ui import RUNS_VARIABLE, START_PAGE


def create_app() -> Any:
    from mlflow.server import app as pages
    from mlflow.server.fastapi_app import app

    choose = "localStorage.setItem('mlflow.workflowType_v1', '\"machine_learning\"')"
    page = f"<script>{choose}; location.replace({json.dumps(os.environ[RUNS_VARIABLE])})</script>"
    pages.add_url_rule(START_PAGE, "fluxplex", lambda: page)
    return app
