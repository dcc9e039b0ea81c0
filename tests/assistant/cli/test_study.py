import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.errors import UserError
from tests.assistant.study.lab import session_at, take_part, write_study


def study_command(*arguments):
    return CliRunner().invoke(app, ["study", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_commands_default_to_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="study new"):
        study_command("check")
    assert study_command("new") == "protocol.toml\n"
    assert study_command("check").startswith("Everyday mail tasks\n")
    assert study_command("status") == "0 of 12 finished\n"
    with pytest.raises(UserError, match="Nobody has taken part"):
        study_command("report")
    assert not (tmp_path / "study.db").exists()


def test_marks_show_in_the_status(tmp_path):
    study = write_study(tmp_path / "study")
    finished = take_part(study)
    with session_at(study) as booth:
        booth.enrol()
        unfinished = booth.runner.session.code
    for arguments, message in (
        ((finished, "--as", "dropout"), "exclude them"),
        ((finished, "--as", "assisted"), "--task"),
        ((finished, "--as", "faulty", "--task", "save"), "Give the reason"),
        ((unfinished, "--as", "excluded", "--task", "save"), "has not begun"),
        (("P-NOBODY", "--as", "dropout"), "Nobody in this study"),
    ):
        with pytest.raises(UserError, match=message):
            study_command("mark", study.folder, *arguments)
    study_command("mark", study.folder, finished, "--as", "excluded", "--reason", "Works here")
    study_command("mark", study.folder, unfinished, "--as", "dropout")
    assert study_command("status", study.folder).endswith("0 of 8 finished, 1 dropped out, 1 excluded\n")
    study_command("mark", study.folder, finished, "--as", "unmarked")
    assert study_command("status", study.folder).endswith("1 of 8 finished, 1 dropped out\n")
    study_command("mark", study.folder, unfinished, "--as", "unmarked")
    assert study_command("status", study.folder).endswith("1 of 8 finished, 1 unfinished\n")
    with pytest.raises(UserError, match="--yes"):
        study_command("withdraw", study.folder, finished)


def test_results_need_no_more_than_the_store_and_never_replace_it(tmp_path):
    study = write_study(tmp_path / "study")
    take_part(study)
    for name in ("study.db", "protocol.toml", "report.pdf"):
        with pytest.raises(UserError, match=r"ends in \.html"):
            study_command("report", study.folder, "--out", study.folder / name)
    # A withdrawal from an earlier study deletes the model that was trained there.
    study.path.write_text(study.text + '[guidance]\nmodel = "gone.foretask"')
    assert "1 participant" in study_command("export", study.folder)
    assert "1 participant" in study_command("export", study.store_path)
