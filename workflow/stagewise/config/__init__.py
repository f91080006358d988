"""The study file: its schema, loader, validation, formulas and generated reference."""
