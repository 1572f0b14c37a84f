"""The pytest plugin."""

from __future__ import annotations

import pytest

from clvet.runner import Runner


@pytest.fixture
def clvet(tmp_path_factory: pytest.TempPathFactory) -> Runner:
    """`clvet.run([...])` runs a program under clvet and returns its status, output and findings."""
    return Runner(tmp_path_factory.mktemp("clvet"))
