"""Finds the native parts of clvet."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


class NotInstalledError(RuntimeError):
    pass


@dataclass(frozen=True)
class Installation:
    """An install prefix or a build tree."""

    prefix: Path

    @property
    def command(self) -> Path:
        return self.prefix / "bin" / "clvet"

    @property
    def layer(self) -> Path:
        return self.prefix / "lib" / "libclvet.so"

    @staticmethod
    def find() -> Installation:
        """Looks in $CLVET_PREFIX if that is set; otherwise inside this package, around it, and on the PATH."""
        package = Path(__file__).resolve().parent
        prefixes = [package / "native", *package.parents[:4]]
        if on_path := shutil.which("clvet"):
            prefixes.append(Path(on_path).resolve().parent.parent)
        if chosen := os.environ.get("CLVET_PREFIX"):
            prefixes = [Path(chosen).resolve()]
        for installation in map(Installation, prefixes):
            if installation.command.is_file() and installation.layer.is_file():
                return installation
        where = f"in CLVET_PREFIX, {chosen}" if chosen else "in this package or on the PATH; set CLVET_PREFIX"
        raise NotInstalledError(f"found no bin/clvet with a lib/libclvet.so {where}")
