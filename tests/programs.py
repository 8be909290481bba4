import os
import shutil

import pytest


def program(*names):
    """The first of these that is installed. Without one the test is skipped, or under .ci/run it fails."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"Install {names[0]}.")
    return path
