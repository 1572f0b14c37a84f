"""The layer in this process, through the functions behind clvet.h."""

from __future__ import annotations

import ctypes
import os

from clvet.installation import Installation

REGION_SEPARATOR = " / "


class Layer:
    def __init__(self, installation: Installation) -> None:
        # Unless it is preloaded already, this puts it in front of the loader for modules that are imported later.
        self._library = ctypes.CDLL(str(installation.layer), mode=ctypes.RTLD_GLOBAL)

    def enter(self, region: str) -> None:
        """Leaves all regions and enters this one, here and in processes that start from now on."""
        os.environ["CLVET_REGION"] = region
        self._library.clvet_layer_region_reset(region.encode())

    def collect(self) -> None:
        """Logs what the device has found in launches that nothing has waited for."""
        self._library.clvet_layer_collect()

    def log_progress(self) -> None:
        """Logs the counts of launches so far, since this process writes its summary only when it exits."""
        self._library.clvet_layer_log_progress()
