"""What a test does when something that it needs is not on the machine."""

import os

import pytest


def require(present, otherwise):
    """Skips the test unless `present`. In CI it fails instead, so that a green run has left nothing out."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(otherwise)
