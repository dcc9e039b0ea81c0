"""DB Browser for SQLite, a Qt application."""

import re
import sqlite3
from contextlib import closing

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, fill, glance, right_click, tick, untick

TABLES = ("customers", "members", "staff", "suppliers")


class SqliteBrowser(Application):
    name = bus_name = "DB Browser for SQLite"
    landmark = "Write Changes"

    def launch(self):
        self.database = self.files / f"{'branch' if self.is_colleague else 'shop'}.db"
        with closing(sqlite3.connect(self.database)) as database, database:
            for table in ("accounts", *("agents",) * self.is_colleague, *TABLES):
                database.execute(f"create table {table} (id integer primary key, name text, email text, town text)")
                database.execute(f"insert into {table} values (1, 'Ada', 'ada@example.org', 'Leeds')")
        settings = f"[checkversion]\nenabled=false\n[db]\ndefaultlocation={self.files}\nsavedefaultlocation=1\n"
        self.save(".config/sqlitebrowser/sqlitebrowser.conf", settings)
        return self.desktop.launch("sqlitebrowser", self.database)

    def other_work(self):
        structure = click(Control("Database Structure", "page tab"))
        return [
            *map(glance, ("File", "Edit", "View", "Tools", "Help")),
            *([click(Control(tab, "page tab")), structure] for tab in ("Browse Data", "Edit Pragmas", "Execute SQL")),
            [click(Control("Create Table", "button")), click("Cancel")],
        ]

    def rows(self, query):
        with closing(sqlite3.connect(self.database)) as database:
            return database.execute(query).fetchall()


@SqliteBrowser.task("Export a table with semicolons and no heading, for the accounts program", *TABLES)
def export_table(app, table):
    steps = [
        right_click(record(table, "tree item", nth=-1)),
        click(Control("Export as CSV file", "menu item")),
        untick("Column names in first line"),
        choose(Control(role="combo box", beside=re.compile("^Field separator")), ";"),
        choose(Control(role="combo box", beside="New line characters"), re.compile("^Windows")),
        click(Control("Save", "button")),
        fill(Control("File name", "text"), f"{table}-list.csv"),
        click(Control("Save", "button")),
        click("OK"),
    ]
    return steps, lambda: app.read(f"Work/{table}-list.csv") == "1;Ada;ada@example.org;Leeds\r\n"


@SqliteBrowser.task("Keep a table from holding the same address twice", *TABLES)
def unique_index(app, table):
    steps = [
        click(Control("Create Index", "button")),
        fill(Control("Name", "text"), f"{table}_email"),
        choose(Control(role="combo box", beside="Table"), record(table, "list item")),
        tick(Control("Unique", "check box")),
        double_click(Control("email", "cell")),
        click("OK"),
        click(Control("Write Changes", "button")),
    ]
    query = f"select list.[unique], info.name from pragma_index_list('{table}') list, pragma_index_info(list.name) info"
    return steps, lambda: app.rows(query) == [(1, "email")]
