import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.errors import UserError
from assistant.home import Home
from assistant.processes import own_command
from assistant.settings import Settings, load_settings, save_settings
from db.errors import StoreError


@pytest.fixture
def foretask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text("when,who,app,event\n01/02/2024,ann,Mail,click\n01/02/2024,,Mail,copy\n")
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).output


IMPORT = "import log.csv --column user=who --column action=app+event --column time=when --default-user bob"


def test_import_merge_forget_and_export(foretask, tmp_path):
    assert "Imported 2 events in 2 episodes: 2 people" in foretask(f"{IMPORT} --dates day-first --db a.db")
    assert "would add 2 people" in foretask("merge a.db --db b.db --preview") and not (tmp_path / "b.db").exists()
    assert "Added 2 people" in foretask("merge a.db --db b.db")
    assert "a.db" in foretask("forget bob --yes --db b.db")
    foretask("export --out out --db b.db")
    header, row = (tmp_path / "out" / "events.csv").read_text().splitlines()
    assert header == "episode,user,goal,action,time" and row.endswith(",ann,,Mail click,2024-02-01T00:00:00+00:00")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux allows such names")
def test_a_folder_whose_name_is_not_utf8_can_be_used(foretask):
    folder, strict = os.fsdecode(b"caf\xe9"), os.environ | {"PYTHONIOENCODING": "utf-8"}
    foretask(f"{IMPORT} --dates day-first --db {folder}/a.db")
    for line in (f"export --out {folder}/out", "forget bob --yes"):
        command = own_command(*line.split(), "--db", f"{folder}/a.db")
        assert "caf\\udce9/out" in subprocess.run(command, env=strict, capture_output=True, text=True).stdout


def test_forgetting_the_person_at_this_desk_clears_the_settings_too(foretask):
    home = Home.default().create()
    save_settings(Settings(person="ann", consented=True, threshold=0.8), home.settings)
    foretask(f"{IMPORT} --dates day-first")
    foretask("forget ann --yes")
    settings = load_settings(home.settings)
    assert settings.person != "ann" and (settings.consented, settings.threshold) == (False, 0.8)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("import log.csv", "--column action=NAME"),
        ("import log.csv --column user=who --column action=event", "--default-user"),
        (IMPORT, "--dates"),
        ("import log.csv --column action", "OURS=THEIRS"),
        ("import log.csv --column verb=event", "Choose from"),
        ("forget ann", "--yes"),
        ("export --out out", "no store"),
        ("merge missing.db", "no store"),
    ],
)
def test_a_mistake_says_what_to_do_and_makes_no_store(foretask, tmp_path, line, advice):
    with pytest.raises((UserError, StoreError), match=advice):
        foretask(f"{line} --db new.db")
    assert not (tmp_path / "new.db").exists()


def test_a_merge_that_forgets_someone_says_where_they_may_still_be(foretask, tmp_path):
    foretask(f"{IMPORT} --dates day-first --db a.db")
    foretask("merge a.db --db b.db")
    foretask("export --out out --db b.db")
    foretask("forget bob --yes --db a.db")
    with pytest.raises(UserError, match=r"(?s)would remove.*: bob\..*--yes"):
        foretask("merge a.db --db b.db")
    assert str(tmp_path / "out") in foretask("merge a.db --db b.db --yes")


def test_a_study_is_not_merged_into_ones_own_store_by_accident(foretask, monkeypatch):
    foretask(f"{IMPORT} --dates day-first --db a.db")
    monkeypatch.setattr("db.merging.study_names", lambda store: ["Pilot"])
    with pytest.raises(StoreError, match="holds a study"):
        foretask("merge a.db")
    assert not Home.default().store.exists()
    assert "Added 2 people" in foretask("merge a.db --db b.db")
