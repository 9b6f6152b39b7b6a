"""Keeping finished markers on disk, so that a screen that was stopped computes only the rest."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

from riskgain.errors import InputError
from riskgain.tables.columns import Column

_MANIFEST = "riskgain-checkpoint.json"


def fingerprint(columns: Iterable[Column]) -> str:
    """A digest of some columns' names and values."""
    digest = hashlib.sha256()
    for column in columns:
        digest.update(repr(column.name).encode())
        try:
            if column.is_categorical():
                levels = column.levels()
                digest.update(repr(levels.labels).encode() + levels.codes.astype("<i8").tobytes())
            else:
                digest.update(column.numbers().tobytes())
        except InputError as error:
            digest.update(ascii(error).encode())
    return digest.hexdigest()


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


class Checkpoint:
    """A folder with one file for each finished marker. It holds results, and no patient's row."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self.folder = folder
        settings = json.loads(json.dumps(settings))
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot use {str(folder)!r} as a checkpoint: {error.strerror}."
            ) from error
        if (kept := self._read(_MANIFEST)) is None:
            if next(folder.glob("marker-*.json"), None):
                raise self._foreign("settings that it no longer records")
            self._write(_MANIFEST, settings)
        elif changed := sorted(
            name for name in kept.keys() | settings.keys() if kept.get(name) != settings.get(name)
        ):
            raise self._foreign(f"other {', '.join(changed)}")

    def find(self, marker: str, digest: str, stage: str) -> Any:
        """What was kept of a marker's stage; or None, also if its file is damaged."""
        kept = self._read(self._file(marker, stage))
        if kept is None or kept.pop("checksum", None) != _checksum(kept):
            return None
        if kept["digest"] != digest:
            raise self._foreign(f"other data for the marker {marker!r}")
        return kept["content"]

    def keep(self, marker: str, digest: str, content: Any, stage: str) -> None:
        kept = {"digest": digest, "content": content}
        self._write(self._file(marker, stage), kept | {"checksum": _checksum(kept)})

    @staticmethod
    def _file(marker: str, stage: str) -> str:
        return f"marker-{hashlib.sha256(ascii(marker).encode()).hexdigest()[:32]}-{stage}.json"

    def _read(self, name: str) -> dict[str, Any] | None:
        try:
            kept = json.loads((self.folder / name).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        return kept if kept and isinstance(kept, dict) else None

    def _write(self, name: str, content: Any) -> None:
        draft = self.folder / f".{uuid4().hex}.part"
        try:
            draft.write_text(json.dumps(content), "ascii")
            draft.replace(self.folder / name)
        except OSError as error:
            raise InputError(
                f"Cannot write to the checkpoint {str(self.folder)!r}: {error.strerror}."
            ) from error

    def _foreign(self, what: str) -> InputError:
        return InputError(
            f"The checkpoint {str(self.folder)!r} was made with {what}. Use a new folder, or run "
            "with the data and settings that made it."
        )
