import json
import zipfile
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.capture.events import RunningApp
from assistant.engine.guides.drafts import Draft, Name, NameKind, draft_guide, export_guide
from assistant.engine.guides.installed import (
    Edition,
    NeededApp,
    install_guide,
    installed_guides,
    mismatches,
    needed_attributes,
    read_guide,
)
from assistant.errors import UserError
from assistant.home import Home
from db.queries.goals import add_example, set_wording
from db.queries.people import define_attribute
from db.queries.sequences import read_sequences
from db.store import Store
from tests.assistant.engine.traces import EXPORT, TABLE
from tests.assistant.ui.views.samples import record
from trainer.fitting import fit
from trainer.runtime.episodes import Episode

SHORT = ["Writer: button Export directly", "shop.example: link Upload"]


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    """Ten clerks and ten managers take different paths; four auditors take a third."""
    with Store.open(tmp_path_factory.mktemp("author") / "store.db") as store:
        ways = {"clerk": EXPORT, "manager": SHORT, "auditor": EXPORT[:2]}
        roles = ["clerk", "manager"] * 10 + ["auditor"] * 4
        episodes = [
            Episode(f"staff-{number}", "Export", ways[role], {"role": role, "birthplace": f"Town {number}"})
            for number, role in enumerate(roles)
        ]
        history = ["Writer: button Only in history", "Writer: row Recent > Divorce papers", EXPORT[0]]
        record(store, [*episodes, Episode("staff-0", "Unshared task", TABLE), Episode("staff-1", None, history)])
        (passive,) = (each for each in read_sequences(store) if each.goal is None)
        add_example(store, "Export", passive.recording, *passive.sequence_numbers[1:])
        set_wording(store, "Export", EXPORT[0], "Start at File")
        set_wording(store, "Unshared task", TABLE[0], "Private remark")
        yield store


@pytest.fixture(scope="module")
def draft(author):
    return draft_guide(author, ["Export"])


@pytest.fixture(scope="module")
def guide(author, draft):
    path = author.path.with_name("export.foretask")
    export_guide(author, draft, "Exporting", draft.needed_apps([RunningApp("Writer", False, "7.4", "en-GB")]), path)
    return read_guide(path)


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def strings(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [value] if isinstance(value, str) else [s for v in value for s in strings(v)] if type(value) is list else []


def test_a_guide_holds_no_people_keys_history_or_rare_values(author, guide):
    everything = b"".join(contents(guide.path).values())
    private = ["staff-", author.key.id, author.key.secret.hex(), "Only in history", "Divorce", "Unshared", "Private"]
    assert [text for text in (*private, "auditor", "Town", "birthplace") if text.encode() in everything] == []
    assert author.key.secret not in everything
    assert guide.model.stream.people == 0
    assert set(guide.model.goals["Export"].children) == {"clerk", "manager"}


def test_no_user_type_of_a_guide_has_fewer_than_five_people(author, tmp_path):
    """Every value is common, but only four people are both clerks and on a phone."""
    sizes = {("clerk", "phone"): 4, ("clerk", "pc"): 12, ("manager", "phone"): 12, ("manager", "pc"): 12}
    episodes = [
        Episode(f"{role} {device} {n}", "Export", ["open", role, f"{role} {device}"], {"role": role, "device": device})
        for (role, device), size in sizes.items()
        for n in range(size)
    ] * 3
    assert min(node.people for node in fit(episodes).goals["Export"].nodes) == 4
    export_guide(author, Draft(episodes, {}, {}), "Exporting", (), tmp_path / "guide")
    assert min(node.people for node in read_guide(tmp_path / "guide").model.goals["Export"].nodes) == 12


def test_the_author_was_shown_every_name_in_the_file(draft, guide):
    (document,) = (json.loads(data) for name, data in contents(guide.path).items() if name.endswith(".json"))
    # The format's own words are single and in lower case.
    names = {text for text in strings(document) if " " in text or text != text.lower()}
    reviewed = {name.text for name in draft.names()} | {"Exporting", "Writer", "en-GB"}
    assert {"Start at File", EXPORT[0]} <= names <= reviewed
    assert draft.unreadable_steps == 1


def test_a_guide_notes_its_applications_and_sites(guide):
    assert guide.edition.apps == (
        NeededApp(name="Writer", version="7.4", language="en-GB"),
        NeededApp(name="shop.example", is_site=True),
    )


def test_a_newer_edition_replaces_the_older_and_never_the_reverse(author, draft, guide, new_desk, tmp_path):
    home, store = Home.default(), new_desk.assistant.store
    export_guide(
        author, draft.without({Name(NameKind.WORDING, "Start at File")}), "exporting ", (), tmp_path / "second"
    )
    install_guide(home, store, guide)
    install_guide(home, store, read_guide(tmp_path / "second"))
    with pytest.raises(UserError, match="newer edition"):
        install_guide(home, store, guide)
    (installed,), problems = installed_guides(home)
    assert (installed.model.notes["wordings"], problems) == ({}, {})


def test_a_guide_guides_beside_one_s_own_task_of_the_same_name(guide, taught):
    install_guide(taught.home, taught.assistant.store, guide)
    taught.assistant.reload()
    taught.settle()
    taught.assistant.set_profile({"role": "manager"})
    assert taught.assistant.library.goals == ["Export", "Export (Exporting)", "Table"]
    taught.assistant.guidance.walk_through("Export (Exporting)")
    taught.assistant.guidance.skip_step()
    assert taught.assistant.guidance.walkthrough.hint.steps[0].action.canonical == SHORT[1]


def test_attributes_are_asked_for_in_the_store_s_own_spelling(guide, new_desk):
    define_attribute(new_desk.assistant.store, "Role", ("Clerk", "Intern"))
    assert needed_attributes(new_desk.assistant.store, guide) == {"Role": ("Clerk", "Intern", "manager")}


@pytest.mark.parametrize(
    "change",
    [{"id": "../../settings"}, {"title": ""}, {"exported_at": 1e300}, {"apps": [{"name": "*.*", "is_site": True}]}],
)
def test_a_bad_description_is_refused(guide, change, tmp_path):
    guide.model.with_notes(guide=guide.model.notes["guide"] | change).save(tmp_path / "bad")
    with pytest.raises(UserError, match="damaged"):
        read_guide(tmp_path / "bad")


@pytest.mark.parametrize(
    ("version", "language", "expected"),
    [
        ("7.4.9", "en_US.UTF-8", []),
        ("", "", []),
        ("7", "C", []),
        ("7.5", "en", ["7.5"]),
        ("24.2", "de", ["24.2", "de"]),
    ],
)
def test_only_a_difference_that_matters_is_warned_of(version, language, expected):
    needed = NeededApp(name="Writer", version="7.4.7", language="en-GB")
    edition = Edition(id="0" * 24, title="T", exported_at=1e9, apps=(needed,))
    warnings = mismatches(edition, [RunningApp("Writer", False, version, language), RunningApp("Calc", False, "1")])
    assert len(warnings) == len(expected)
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


LABELS = ["a", "b", "content", "family"]
EPISODES = st.builds(
    Episode,
    st.sampled_from("ABCDEFG"),
    st.sampled_from(["one", "two"]),
    st.lists(st.sampled_from(LABELS[:3]), min_size=1, max_size=2),
    st.fixed_dictionaries({"role": st.sampled_from(["x", "x", "x", "y"])}),
)
NAMES = [
    *(Name(NameKind.STEP, label) for label in LABELS),
    Name(NameKind.TASK, "two"),
    Name(NameKind.VALUE, "y", "role"),
]


@given(st.lists(EPISODES, min_size=15, max_size=40), st.sets(st.sampled_from(NAMES)))
def test_whatever_is_withheld_is_gone_and_no_value_is_left_rare(episodes, withheld):
    draft = Draft(episodes, {"one": {"a": "Words for a"}}, {"content": "family"}).without(withheld)
    assert not withheld & set(draft.names())
    assert Name(NameKind.STEP, "a") not in withheld or not draft.used_wordings()
    holders = defaultdict(set)
    for episode in draft.episodes:
        for value in episode.profile.values():
            holders[episode.goal, value].add(episode.user)
    assert all(len(people) >= 5 for people in holders.values())
