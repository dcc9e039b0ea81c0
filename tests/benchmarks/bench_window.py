"""The main window on a simulated year of heavy use: how soon it opens, and the longest that anything blocks it.

The windows are drawn off screen, in a fresh process, so that the time to import each view counts.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from assistant.engine.learning.training import train_store
from assistant.home import Home
from db.store import Store
from tests.benchmarks.bench_store import fill_year
from tests.benchmarks.figure import Figure


def run(data):
    with TemporaryDirectory() as folder:
        home = Home(Path(folder))
        fill_year(home.store)
        with Store.open(home.store) as store:
            train_store(store, home.model, lambda *_: None)
        home.settings.write_text('consented = true\napps = ["Writer"]\nperson = "me"\nkeep_days = 0\n')
        command = [sys.executable, "-m", "tests.benchmarks.window_stalls", folder]
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "QT_LOGGING_RULES": "default.warning=false"}
        printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    yield from (Figure(*figure) for figure in json.loads(printed))
