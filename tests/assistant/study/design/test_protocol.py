import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import UserError
from assistant.study.design.allocation import slot
from assistant.study.design.checking import check_study
from assistant.study.design.ethics import ethics_sheet
from assistant.study.design.protocol import Protocol
from assistant.study.design.steps import matches, step_key
from assistant.study.folder import Study, write_example
from assistant.toml_files import parse_toml
from tests.assistant.study.lab import FIXTURE, take_part, write_study

TEXT = FIXTURE.read_text()


def test_format_1_keeps_its_hash_and_its_allocation():
    study = Study.open(FIXTURE)
    assert study.digest == "6c36fcb51a5558b6e828365eca5e7129148b03cff2fc6f3574f190ec28248dd1"
    assert " ".join(slot(study.protocol, number).condition for number in range(8)) == "old old new new old new new old"


@pytest.mark.parametrize("example", ["usability", "behaviours", "blank"])
def test_the_examples_pass_the_check_with_nothing_to_mend(tmp_path, example):
    study = Study.open(write_example(tmp_path / "study", example))
    assert check_study(study) == []
    with pytest.raises(UserError, match="already there"):
        write_example(tmp_path / "study", example)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("time_limit = 60", "timelimit = 60", "did you mean “time_limit”"),
        ("time_limit = 60", "time_limit = -1", "greater than 0"),
        ("time_limit = 60", "time_limit = 1 minute", "Expected newline"),
        ("time_limit = 60", 'start = "editor notes.txt"', "list the program and each argument"),
        ("time_limit = 60", 'behaviour = "scanning"', "a goal or a behaviour"),
        ('success = "Editor: menu item File > Save"', 'success = "Save"', "is not an action"),
        ('success = "Editor: menu item File > Save"', 'success = "Edtor: button Save"', "not among the applications"),
        ('prompt = "Open a note."', "prompt = “Open a note.”", "straight quotes"),
        ('prompt = "Open a note."', 'prompt = """\n\n"""', "must not be empty"),
        ('[[tasks]]\nname = "Open"', '[[tasks]] \nname = "save"', "there twice"),
        ('[[tasks]]\nname = "Open"', "[[tasks]] ", "tasks.name: this is required"),
        ('values = ["new", "seasoned"]', 'values = ["new", "New"]', "there twice"),
        ('name = "new"', 'guidance = true\nname = "new"', "names a model"),
        ('name = "trust"', 'name = "SEQ"', "standard questionnaire"),
        ('["SEQ", "SUS"]', '["NASA"]', "'SUS', 'NASA-TLX'"),
        ('["Editor"]', '["KeePassXC"]', "never records"),
        ("version = 1", "version = 3\nnovelty = true", "newer Foretask"),
        ("seed = 7", 'guidance.model = "absent.foretask"\nseed = 7', "there is no file"),
        ("seed = 7", 'guidance.model = "../away.foretask"\nseed = 7', "in the study's folder"),
    ],
)
def test_a_mistake_is_named_by_its_line(tmp_path, old, new, message):
    line = TEXT[: TEXT.index(old)].count("\n") + 1
    with pytest.raises(UserError, match=rf"line {line}\b") as refusal:
        write_study(tmp_path, (old, new))
    assert message in str(refusal.value)


def test_an_application_must_be_spelt_as_capture_reports_it(tmp_path):
    with pytest.raises(UserError, match="capture calls “LibreOffice Writer” “Writer”"):
        write_study(tmp_path, ("Editor", "LibreOffice Writer"))


def test_layout_comments_and_letter_case_do_not_change_a_protocol(tmp_path):
    text = "\ufeff# A remark\n" + TEXT.replace("seed", "Seed").replace('"SUS"', '"sus"').replace("[[tasks", "[[Tasks")
    (tmp_path / "protocol.toml").write_bytes(text.replace("\n", "\r\n").encode())
    assert Study.open(tmp_path).digest == Study.open(FIXTURE).digest


def test_a_pasted_action_matches_whatever_its_typography(tmp_path):
    study = write_study(
        tmp_path, ('success = "Editor: menu item File > Save"', 'success =\xa0"Editor: button Don’t  cafe\u0301..."')
    )
    assert matches(step_key(study.protocol.tasks[0].success[0]), step_key("Editor: button don't Café…"))


@pytest.mark.parametrize("text", ["#" * 300_000, "\n" * 6000, "name = " + "[" * 3000], ids=["size", "lines", "depth"])
def test_a_file_past_the_limits_is_refused(tmp_path, text):
    (tmp_path / "protocol.toml").write_text(text)
    with pytest.raises(UserError, match=r"may be|may have|too deeply"):
        Study.open(tmp_path)


@given(st.integers(0, TEXT.count("\n") - 1), st.sampled_from(["", "x = 1", "tasks = 3", "name = [[1]]", "[consent]"]))
def test_any_damaged_line_gives_a_protocol_or_a_message(index, replacement):
    lines = TEXT.splitlines()
    lines[index] = replacement
    try:
        assert parse_toml(Protocol, "\n".join(lines), "here").name == "Notes"
    except UserError as error:
        assert str(error).startswith("here")


def test_the_sheet_follows_the_protocol(tmp_path):
    plain = " ".join(ethics_sheet(Study.open(FIXTURE)).split())
    assert "are stored readable" in plain and "How well do you know editors? (new / seasoned)" in plain
    changes = ("readable_content = true", ""), ("time_limit = 60", 'start = ["editor", "my notes; rm x"]')
    changed = " ".join(ethics_sheet(write_study(tmp_path, *changes)).split())
    assert "only as keyed hashes" in changed and "editor 'my notes; rm x'" in changed


def test_the_first_real_participant_freezes_the_protocol_and_a_change_needs_an_amendment(tmp_path):
    reworded, amended = ("Save the note.", "Keep the note."), ("seed = 7", 'seed = 7\namendments = ["Reworded."]')
    take_part(write_study(tmp_path, reworded), pilot=True)
    take_part(write_study(tmp_path))
    with pytest.raises(UserError, match="make it version 2"):
        take_part(write_study(tmp_path, reworded))
    take_part(write_study(tmp_path, reworded), pilot=True)
    for change, message in (
        (("seed = 7", "seed = 8"), "seed 7"),
        (('name = "old"', 'name = "older"'), "conditions"),
        (('name = "Notes"', 'name = "Memos"'), "holds the study “Notes”"),
    ):
        with pytest.raises(UserError, match=message):
            check_study(write_study(tmp_path, amended, change))
    take_part(write_study(tmp_path, reworded, amended))
    with pytest.raises(UserError, match="make it version 3"):
        check_study(write_study(tmp_path))


def test_addresses_on_sites_that_are_not_recorded_are_found(tmp_path):
    def check(rule):
        sites = ("seed = 7", 'seed = 7\nsites = ["example.org"]')
        return " ".join(
            check_study(write_study(tmp_path, sites, add=f'\n[[tasks]]\nname = "Web"\nprompt = "Go"\n{rule}'))
        )

    with pytest.raises(UserError, match=r"“example\.com” is not among the sites"):
        check('success_page = "example.com/returns"')
    assert "uses example.com" in check('success_page = ["example.com/returns", "Returns"]')
    assert "uses example.com" in check('start = "https://www.example.com"')
    for page in "www.example.org/*/returns", "shop.example.org/a", "/returns", "report.pdf", "Node.js/Docs":
        assert "sites" not in check(f'success_page = "{page}"\nstart = "https://example.org/a/"')
