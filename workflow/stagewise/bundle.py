"""Paths of the files that ship with the package, in a wheel and in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "Snakefile"
PROFILES = ROOT / "profiles"
SCRIPTS = ROOT / "workflow" / "scripts"
RESOURCES = ROOT / "resources"
TEMPLATES = ROOT / "reports"
LOCALES = TEMPLATES / "locales"
