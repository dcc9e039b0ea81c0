"""A slip in the name of an output destroys nothing."""

from importlib import metadata
from pathlib import Path

import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.errors import UserError
from tests.assistant.study.lab import take_part, write_study

MODEL_WRITERS = ["train --db own.db --out", "behaviour train frames.csv --out", "behaviour cluster frames.csv --model"]
WRITERS = [
    *MODEL_WRITERS,
    "predict own.foretask events.csv --out",
    "behaviour frames --db own.db --out",
    "behaviour track manners.foretask frames.csv --out",
    "behaviour classify manners.foretask frames.csv --out",
    "behaviour cluster frames.csv --out",
    "behaviour evaluate frames.csv --method mc --no-unsupervised --out",
    "study check study --out",
]


def foretask(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    take_part(write_study(tmp_path / "study"))
    Path("events.csv").write_text("user,goal,action\nu,g,a")
    frames = [f"s{n},u{n % 3},{time},{'ab'[n % 2]},{n % 2 * 9 + time}" for n in range(6) for time in range(3)]
    Path("frames.csv").write_text("\n".join(["session,user,time,label,x", *frames]))
    foretask("import events.csv --db own.db")
    foretask("train --db own.db")
    foretask("behaviour train frames.csv --method mc --out manners.foretask")


def assert_survives(line, name, message):
    before = Path(name).read_bytes()
    with pytest.raises(UserError, match=message):
        foretask(line)
    assert Path(name).read_bytes() == before


def test_no_output_replaces_a_store():
    for line in WRITERS:
        assert_survives(f"{line} study/study.db", "study/study.db", "is a database")


def test_a_folder_is_refused_by_its_own_name():
    for line in WRITERS:
        with pytest.raises(UserError, match=r"^study is not a file"):
            foretask(f"{line} study")


def test_a_model_replaces_only_a_model():
    for line in MODEL_WRITERS:
        assert_survives(f"{line} events.csv", "events.csv", "is not a model")
        foretask(f"{line} model")


def test_the_ethics_sheet_never_replaces_the_protocol():
    assert_survives("study check study --out study/protocol.toml", "study/protocol.toml", "is being read")


def test_a_study_export_does_not_take_another_manifest_for_its_own():
    Path("manifest.json").write_text('{"name": "My data set"}')
    assert_survives("study export study --out .", "events.csv", "would overwrite")
    Path("events.csv").unlink()
    assert_survives("study export study --out .", "manifest.json", "would overwrite")


def test_the_version_is_printed_and_nothing_starts():
    assert CliRunner().invoke(app, ["--version"]).output == f"foretask {metadata.version('foretask')}\n"
