"""A tombstone reaches the person who was forgotten wherever they are, and nobody else."""

import pytest

from db.deletion.forgetting import forget
from db.exporting import export_store
from db.importing import import_file
from db.keys import imported_id
from db.merging import RemovalNotAgreedError, merge_stores
from db.queries.people import list_people
from tests.db.helpers import files_holding, learned, record


@pytest.fixture
def add(file):
    def add_p01(store, how, action):
        if how == "recorded":
            record(store, "P01", [action], goal="g")
        else:
            import_file(store, file(f"user,goal,action\nP01,g,{action}\n"))

    return add_p01


@pytest.mark.parametrize("forgotten", ["recorded", "imported"])
@pytest.mark.parametrize("namesake", ["recorded", "imported"])
def test_a_namesake_in_an_unrelated_store_is_spared_in_every_direction(new_store, add, forgotten, namesake):
    first, second, both = map(new_store, ("first", "second", "both"))
    add(first, forgotten, "withdrawn")
    add(second, namesake, "kept")
    forget(first, "P01")
    for _ in range(2):
        merge_stores(both, [first.path, second.path], adopt_key=not list_people(both))
        merge_stores(second, [first.path])
        merge_stores(first, [second.path])
    assert learned(second) == learned(both) == [("P01", "g", ["kept"])]
    add(first, "imported", "withdrawn")
    forget(first, "P01")
    assert [labels for _, _, labels in learned(first)] == [["kept"]]


@pytest.mark.parametrize("way", ["merge", "same file", "export", "profile"])
def test_the_same_person_is_kept_out_and_is_removed_only_when_that_is_agreed(
    store, new_store, add, file, tmp_path, way
):
    other = new_store("other")
    if way == "profile":
        import_file(store, file("user,action\nann,a\n"), file("user,age\nann,1\nP01,30\n", "users.csv"))
    else:
        add(store, "recorded" if way == "export" else "imported", "withdrawn")
    if way == "same file":
        add(other, "imported", "withdrawn")
    elif way == "export":
        import_file(other, export_store(store, tmp_path / "export").files[0])
    else:
        merge_stores(other, [store.path])
    forget(store, "P01")
    assert merge_stores(store, [other.path]).left_out == ["P01"]
    assert "Would be removed here" in str(merge_stores(other, [store.path], preview=True))
    with pytest.raises(RemovalNotAgreedError, match="P01"):
        merge_stores(other, [store.path])
    assert "P01" in list_people(other)
    assert merge_stores(other, [store.path], may_remove=True).removed == ["P01"]
    for each in (store, other):
        assert files_holding(each, "P01") == files_holding(each, imported_id("P01").hex) == []


def test_the_news_travels_through_a_store_that_never_had_the_person(new_store, add):
    first, courier, last = map(new_store, ("first", "courier", "last"))
    add(first, "imported", "withdrawn")
    merge_stores(last, [first.path])
    forget(first, "P01")
    merge_stores(courier, [first.path])
    assert merge_stores(last, [courier.path], may_remove=True).removed == ["P01"]
