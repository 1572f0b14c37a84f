"""A user's tests. Each name says how the test should end under `pytest --clvet`."""

import os
import subprocess

import device
import pytest


def test_passes_when_correct():
    device.shift(0)


@pytest.mark.parametrize("attempt", [1, 2])
def test_fails_each_time(attempt):
    device.shift(1)  # the overrun


def test_fails_although_nothing_waits():
    device.gather_without_waiting()


def test_passes_after_that():
    device.queue.finish()


def test_fails_in_a_subprocess():
    subprocess.run([os.environ["OVERRUN"]], check=True)


def test_fails_twice_over():
    device.shift(1)
    raise ValueError("its own failure")


@pytest.mark.clvet(expect="kernel-out-of-bounds")
def test_passes_as_expected():
    device.shift(1)


@pytest.mark.clvet(expect=["map-leak"])
def test_fails_for_lack_of_a_finding():
    device.shift(0)


@pytest.mark.clvet(ignore="kernel-*")
def test_passes_when_ignored():
    device.shift(1)


def test_passes_with_the_fixture(clvet):
    result = clvet.run([os.environ["OVERRUN"]])
    assert (result.status, result.ids) == (66, ["kernel-out-of-bounds"])
    assert "reads 4 bytes" in result.stderr
