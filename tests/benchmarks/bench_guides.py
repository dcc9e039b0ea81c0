"""“How do I…?” over 1,000 simulated tasks, and a document of 30 steps with pictures from the command line."""

import gc
import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from types import SimpleNamespace

from PIL import Image, ImageDraw

from assistant.engine.guides.installed import Edition, GuideNotes, write_guide
from assistant.engine.hints.library import Approved, Library
from assistant.engine.procedures.procedure import Procedure, ProcedureStep, StepPicture, picture_name
from db.keys import ActionKey
from tests.benchmarks.figure import Figure
from trainer.fitting import fit
from trainer.runtime.episodes import Episode

TASKS, STEPS, QUERIES = 1000, 30, 200


def run(data):
    chance = random.Random(0)
    syllables = [first + vowel + last for first in "bcdfgklmnprstv" for vowel in "aeiou" for last in ("", "n", "r")]
    words = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(20_000)]
    frequencies = list(accumulate(1 / rank for rank in range(10, len(words) + 10)))

    def phrase(length):
        return " ".join(chance.choices(words, cum_weights=frequencies, k=length))

    yield from searching(chance, phrase)
    yield from printing(chance, phrase)


def misspelt(chance, name):
    """Its words in another order, each with a letter dropped, doubled, changed or swapped with the next."""

    def slip(word):
        at = chance.randrange(len(word) - 1)
        pair = word[at : at + 2]
        return word[:at] + chance.choice([pair[1], pair[0] + pair, "x" + pair[1], pair[::-1]]) + word[at + 2 :]

    return " ".join(map(slip, chance.sample(name.split(), len(name.split()))))


def searching(chance, phrase):
    from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget

    from assistant.ui.background import is_idle
    from assistant.ui.overlay.finder import Finder
    from assistant.ui.theme import apply_theme

    gc.freeze()  # As the tray does once it has started. The tasks come later, as after a change.
    library = Library(ActionKey())
    while len(library.approved) < TASKS:
        steps = [ProcedureStep(label=f"App: button {phrase(2)} > {phrase(2)}", note=phrase(6)) for _ in range(12)]
        library.approved[phrase(3)] = Approved(Procedure(steps=steps, description=phrase(15)), lambda _: None)
    qt = QApplication.instance() or QApplication(["bench", "-platform", "offscreen"])
    apply_theme(qt)
    began = time.perf_counter()
    finder = Finder(SimpleNamespace(library=library, profile={}, subscribe=lambda *_: lambda: None))
    finder.show()
    while not is_idle():
        qt.processEvents()
        time.sleep(0.002)
    yield Figure(f"Reading {TASKS:,} tasks when the search is first opened", time.perf_counter() - began, "s")
    field, results, times, found = finder.findChild(QLineEdit), finder.findChild(QListWidget), [], 0
    for name in chance.sample(library.goals, QUERIES):
        query = misspelt(chance, name)
        for typed in (query[:1], query[:6], query):
            began = time.process_time()
            field.setText(typed)
            qt.processEvents()
            times.append(1000 * (time.process_time() - began))
        found += results.count() and results.item(0).text() == name
    finder.close()
    yield Figure(
        "From a keystroke to the painted results, median processor time", statistics.median(times), "ms", "< 50"
    )
    yield Figure("The same, slowest", max(times), "ms", "< 50")
    yield Figure("First place for a name with its words shuffled and each misspelt", 100 * found / QUERIES, "%")


def printing(chance, phrase):
    pngs, steps = {}, []
    for number in range(STEPS):
        image, encoded = Image.new("RGB", (1600, 1000), "white"), io.BytesIO()
        for line in range(40):
            ImageDraw.Draw(image).text((20, 25 * line), phrase(22), chance.choice(["black", "navy"]), font_size=15)
        image.quantize(256, Image.Quantize.FASTOCTREE).save(encoded, "PNG")
        pngs[name := picture_name(encoded.getvalue())] = encoded.getvalue()
        picture = StepPicture(name=name, control=(300, 20 * number, 120, 30))
        steps.append(ProcedureStep(label=f"App: button {phrase(2)} {number}", note=phrase(20), picture=picture))
    procedure, edition = Procedure(steps=steps), Edition(id="0" * 24, title="Task", exported_at=time.time(), apps=())
    notes = GuideNotes(guide=edition, procedures={"Task": procedure}).model_dump(mode="json")
    with tempfile.TemporaryDirectory() as folder:
        guide = Path(folder, "task.foretask")
        write_guide(guide, fit([Episode("1", "Task", procedure.labels)]).with_notes(notes), pngs)
        for ending in ("html", "pdf", "md"):
            command = [sys.executable, "-m", "assistant", "guide", "document", guide, "--out", f"{guide}.{ending}"]
            before = os.times()
            subprocess.run(command, check=True, capture_output=True)
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            yield Figure(f"{STEPS} steps with 1600 x 1000 pictures as {ending}, processor time", seconds, "s", "< 3")
