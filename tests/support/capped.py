"""A script run in a process of its own, which may grow by 100 MB once it calls `cap_memory`."""

import os
import subprocess
import sys

import pytest

needs_a_cap = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

# Libraries and their threads come first; the cap is on what the work adds.
_OPENING = """
import resource, sys
from pathlib import Path
import psutil

def cap_memory():
    cap = psutil.Process().memory_info().data + 100_000_000
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
"""


def run_capped(script, *arguments):
    """The lines that it prints."""
    # Arrow's own allocator reserves far more than it uses, which a cap would count.
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
    command = [sys.executable, "-c", _OPENING + script, *arguments]
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()
