# The hooks run the tools in .venv, whose versions constraints.txt pins. See CONTRIBUTING.md.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
      - id: snakefmt
        name: snakefmt
        entry: .venv/bin/snakefmt
        language: system
        files: (^Snakefile|\.smk)$
      - id: codespell
        name: codespell
        entry: .venv/bin/codespell
        language: system
        types: [text]
      - id: import-linter
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        files: ^(workflow/stagewise/.*\.py|pyproject\.toml)$
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^(workflow/.*\.py|pyproject\.toml)$
        pass_filenames: false
