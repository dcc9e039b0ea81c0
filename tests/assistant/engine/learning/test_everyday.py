import pytest

from assistant.engine.learning.everyday import everyday_actions
from tests.trainer.streams.simulated import hinted
from trainer.fitting import fit
from trainer.runtime.episodes import Episode


@pytest.mark.parametrize(
    ("steps", "first_hint"),
    [
        ("link Users, field Search, typing in Search, button Search, link *, check box Staff, button Save", 6),
        ("link Nutzer, field Suchen…, typing in Suchen…, button Suchen, link *, check box Team, button OK", 6),
        ("menu Edit, menu item Edit > Select All, menu Tools, menu Tools > Scripts, button Sort, button OK", 3),
        ("menu Format, menu Format > Text, menu item Format > Text > Bold", 2),
        ("link Groups, link Add, field Name, typing in Name, button Choose, button Save", 3),
    ],
)
def test_searching_raises_no_hint_on_a_machine_without_history(steps, first_hint):
    actions = [f"Office: {step}" for step in steps.split(", ")]
    episodes = [Episode("me", "task", actions)] * 3
    model = fit(episodes, everyday=everyday_actions(episodes)).renamed(actions=str.upper)
    assert hinted(model, map(str.upper, actions)).index("task") + 1 == first_hint
