from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from plausibly.cli import cli

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of worked cases and public data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the shared cases and data are not beside this checkout")
    return folder


@pytest.fixture
def plausibly_cli(tmp_path, monkeypatch):
    """Run a command in a scratch folder. An unexpected exception fails the test."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, input=None):
        return CliRunner().invoke(cli, [str(a) for a in arguments], input=input, catch_exceptions=False)

    return invoke
