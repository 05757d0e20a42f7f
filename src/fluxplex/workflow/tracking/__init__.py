"""MLflow as a view of the result folders. The only package that imports mlflow."""
