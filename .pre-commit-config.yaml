# Enable with: .venv/bin/pre-commit install
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and snakefmt
        entry: ./run lint
        language: system
        pass_filenames: false
