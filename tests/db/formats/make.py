"""Keep a small store of the current format, which every later version must open: python -m tests.db.formats.make"""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from db.deletion.forgetting import forget
from db.facts import write_fact
from db.importing import import_file
from db.keys import ActionKey
from db.queries.goals import set_wording
from db.queries.people import set_profile
from db.store import Store
from db.versions import FORMAT_VERSION
from db.writer import Writer
from tests.db.helpers import NOON, click, record, teach

with TemporaryDirectory() as name:
    log, path = Path(name) / "events.csv", Path(name) / "store.db"
    log.write_text("episode,user,goal,action,time\ne1,007,Print,print,1.5\n")
    with Store.open(path, key=ActionKey(b"a key for tests")) as store:
        with store.writing() as connection:
            write_fact(connection, "machine", "example")
        set_profile(store, "me", {"role": "clerk"})
        with Writer(store, "me") as writer:
            writer.add(click("<private>"))
            writer.gap("idle", NOON, NOON + 400)
            teach(writer, "Reply", ["<row>", "send"], at=NOON + 400)
            writer.hint_outcome(writer.hint(NOON + 401, "Reply", "send", 0.9, "sure", shown=True), "followed")
            writer.manners("Reply", {"muted": True})
        set_wording(store, "Reply", "send", "Send it off")
        import_file(store, log)
        record(store, "withdrawn", ["send"])
        forget(store, "withdrawn")
    Path(__file__).with_name(f"store-{FORMAT_VERSION}.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
