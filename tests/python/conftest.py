import json
import os
import subprocess
from pathlib import Path

import pytest
import tb2048

REPO = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    return tb2048.enumerate("2x3", tmp_path_factory.mktemp("tables") / "2x3.tb")


@pytest.fixture(scope="session")
def cli():
    def run(*words, text=None, exit_code=0):
        command = [os.environ.get("TB2048", REPO / "target/debug/tb2048"), *map(str, words), "--json"]
        ran = subprocess.run(command, input=text, capture_output=True, text=True)
        assert ran.returncode == exit_code, f"{words} exited with {ran.returncode}: {ran.stderr}"
        return [json.loads(line) for line in ran.stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def repo():
    return REPO
