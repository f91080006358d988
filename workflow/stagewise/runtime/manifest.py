"""The manifest of the files that Stagewise wrote. It replaces or deletes no other file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from stagewise.errors import InputError
from stagewise.messages import format_list
from stagewise.readers.checksum import compute_checksum

# A path relative to the output directory, and its SHA-256. An empty checksum matches any content.
Entry = tuple[str, str]


@dataclass(frozen=True)
class Manifest:
    """A file is recorded before it moves to its destination, so a kill leaves none unrecorded."""

    root: Path

    @property
    def path(self) -> Path:
        return self.root / ".stagewise.files"

    def read_entries(self) -> set[Entry]:
        lines = self.path.read_text("utf-8").splitlines() if self.path.exists() else []
        return {(name, checksum) for name, _, checksum in (line.partition("\t") for line in lines)}

    @contextmanager
    def edit_entries(self) -> Iterator[set[Entry]]:
        """Yield the entries for modification, under a lock, then save them atomically."""
        with FileLock(self.root / ".stagewise.files.lock"):
            entries = self.read_entries()
            yield entries
            temporary = self.root / ".stagewise.files.tmp"
            temporary.write_text(
                "".join("\t".join(entry) + "\n" for entry in sorted(entries)), "utf-8"
            )
            temporary.replace(self.path)

    def get_name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def is_recorded(self, work_file: Path) -> bool:
        return (self.get_name(work_file), "") in self.read_entries()

    def record_files(self, sources: dict[Path, Path]) -> None:
        """Record each destination, with the checksum of its source unless it is under `work/`."""
        names = {self.get_name(destination): source for destination, source in sources.items()}
        with self.edit_entries() as entries:
            entries.update(
                (name, "" if name.startswith("work/") else compute_checksum(source))
                for name, source in names.items()
            )

    def find_foreign_files(self, paths: Iterable[Path]) -> list[Path]:
        """Return the existing `paths` that Stagewise did not write, or that were edited since."""
        entries = self.read_entries()

        def is_own(path: Path) -> bool:
            name = self.get_name(path)
            if path.is_symlink() or not path.is_file():
                return False
            return (name, "") in entries or (name, compute_checksum(path)) in entries

        return sorted({path for path in paths if os.path.lexists(path) and not is_own(path)})

    def require_own_files(self, paths: Iterable[Path]) -> None:
        """Raise `InputError` if writing to `paths` would destroy a file of the user's."""
        paths = list(paths)
        parents = {parent for path in paths for parent in path.parents}
        non_directories = [path for path in parents if os.path.lexists(path) and not path.is_dir()]
        if foreign := [*non_directories, *self.find_foreign_files(paths)]:
            names = format_list(foreign, limit=3)
            raise InputError(
                f"This run would replace or delete {names}, which Stagewise did not write, or "
                "which was edited since. Move or rename it, or choose another output directory "
                "with --out."
            )

    def delete_files(self, paths: Iterable[Path]) -> None:
        """Delete those of `paths` that Stagewise wrote, and the directories that this empties."""
        paths = set(paths)
        for path in paths - set(self.find_foreign_files(paths)):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for directory in path.relative_to(self.root).parents[:-2]:
                    (self.root / directory).rmdir()

    def drop_missing_entries(self) -> None:
        """Remove the entries of deleted files, since the user may now use their names."""
        with self.edit_entries() as entries:
            entries -= {entry for entry in entries if not (self.root / entry[0]).exists()}


def list_files(path: Path) -> list[Path]:
    """Return everything but directories at or below `path`. Symbolic links are not followed."""
    if not path.is_dir():
        return [path]
    return [directory / name for directory, _, names in path.walk() for name in names]
