"""Compiles the embedded knowledge pack. Run `python -m scripts.pack` from the project's root."""
