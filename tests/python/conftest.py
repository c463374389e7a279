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
    def run(*words, text=None):
        command = [os.environ.get("TB2048", REPO / "target/release/tb2048"), *map(str, words), "--json"]
        output = subprocess.run(command, input=text, capture_output=True, text=True).stdout
        return [json.loads(line) for line in output.splitlines()]

    return run


@pytest.fixture(scope="session")
def repo():
    return REPO
