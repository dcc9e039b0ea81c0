"""`foretask guide document`, read back by independent parsers."""

import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.engine.guides.drafts import draft_guide, export_guide
from assistant.errors import UserError
from assistant.home import Home
from tests.assistant.engine.procedures.authoring import approve, show
from tests.assistant.engine.traces import EXPORT, Desk

MARKUP = [
    "<script>alert(1)</script> <b>bold</b> &amp; <img src=x>",
    "**stars** _under_ `code` [link](http://other.example) ![x](y) ~~gone~~ \\",
    "# heading",
    "1. item",
    "- dash | cell |",
    "===",
    "{{ 7 * 7 }} www.other.example",
]
ADDRESS = "https://intranet.example/a(b)?c=1&copy=2"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


def run(*arguments):
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    desk = Desk(Home(folder / "home"))
    desk.assistant.update_settings(consented=True, apps=("Writer",))
    review = show(desk, MARKUP[0], EXPORT, pictures=True)
    review.describe(description="\n".join(MARKUP), start=ADDRESS)
    review.change(1, words=MARKUP[1], note="\n".join(MARKUP), warning=MARKUP[0])
    review.change(2, note="Long. " * 330, warning="Longer " * 280)
    approve(desk, review)
    store = desk.assistant.store
    export_guide(store, draft_guide(store, [MARKUP[0]]), MARKUP[1], (), folder / "g.foretask")
    desk.assistant.close()
    return folder / "g.foretask"


@pytest.mark.parametrize("name", ["steps.html", "steps.MD"])
def test_a_page_is_whole_in_itself_and_markup_stays_text(guide, tmp_path, name):
    run("guide", "document", guide, "--out", tmp_path / name)
    text = (tmp_path / name).read_text(encoding="utf-8")
    page = Page(text if name.endswith("html") else MarkdownIt().enable(["table", "strikethrough"]).render(text))
    assert all(page.text.count(line) >= 2 for line in MARKUP)
    tags = [tag for tag, _ in page.tags]
    assert (tags.count("ol"), tags.count("li"), tags.count("h1"), tags.count("h2")) == (1, 5, 1, 1)
    assert not {"script", "b", "em", "code", "s", "ul", "table"} & set(tags)
    assert page.values("href") == [ADDRESS] or page.values("href") == [ADDRESS.replace("(b)", "%28b%29")]
    assert [source[:22] for source in page.values("src")] == ["data:image/png;base64,"] * 5


def test_a_pdf_is_written_without_a_display(guide, tmp_path):
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-m", "assistant", "guide", "document", guide, "--out", tmp_path / "steps.pdf"]
    subprocess.run(command, env=env, check=True)
    assert (tmp_path / "steps.pdf").read_bytes().count(b"/Subtype /Image") == 5
    if not shutil.which("pdftotext"):
        pytest.skip("reading the text back needs Poppler")
    text = "".join(subprocess.check_output(["pdftotext", "-raw", tmp_path / "steps.pdf", "-"], text=True).split())
    assert all(text.count("".join(line.split())) >= 2 for line in MARKUP)
    assert (text.count("Long."), text.count("Longer")) == (330, 280)


def test_imported_data_gives_a_variant_for_each_user_type(tmp_path):
    ways = {"desktop": ["Open the cart", "Enter a card", "Pay"], "phone": ["Open the cart", "Use the wallet", "Pay"]}
    people = [(f"{device}{number}", device) for device in ways for number in range(12)]
    rows = [f"{user},{user},Buy,{action}\n" for user, device in people for action in ways[device]]
    (tmp_path / "events.csv").write_text("".join(["episode,user,goal,action\n", *rows]))
    (tmp_path / "users.csv").write_text("".join(["user,device\n", *(f"{u},{device}\n" for u, device in people)]))
    run("import", tmp_path / "events.csv", "--users", tmp_path / "users.csv")
    run("guide", "export", "--title", "Shop", "--out", tmp_path / "g.foretask", "--yes")
    run("guide", "document", tmp_path / "g.foretask", "--task", "buy", "--out", tmp_path / "buy.md")
    title, *variants = (tmp_path / "buy.md").read_text().split("### People whose device is ")
    assert title.startswith("# Buy")
    assert {each.split()[0]: each.split("**")[1::2] for each in variants} == ways


def test_an_unknown_format_is_refused(guide, tmp_path):
    with pytest.raises(UserError, match="names no format"):
        run("guide", "document", guide, "--out", tmp_path / "steps.docx")
    assert not list(tmp_path.glob("*steps*"))


def test_tasks_that_differ_only_in_spelling_are_chosen_exactly_and_keep_one_order(tmp_path):
    names, file = ["PAY", "PaY", "Pay", "pAy", "pay"], tmp_path / "g.foretask"
    rows = [f"me,{name},{step} {number}\n" for number, name in enumerate(names) for step in ("Open", "Close")]
    (tmp_path / "events.csv").write_text("".join(["user,goal,action\n", *rows]))
    run("import", tmp_path / "events.csv")
    run("guide", "export", "--title", "Shop", "--out", file, "--yes")
    run("guide", "document", file, "--out", tmp_path / "all.md")
    assert [each.split()[0] for each in (tmp_path / "all.md").read_text().split("## ")[1:]] == names
    for name in names:
        run("guide", "document", file, "--task", name, "--out", tmp_path / "one.md")
        assert (tmp_path / "one.md").read_text().startswith(f"# {name}\n")


@pytest.mark.parametrize("title", [" ", "x" * 201])
def test_a_bad_title_is_refused_as_a_title(tmp_path, title):
    with pytest.raises(UserError, match="A guide needs a title of 1 to 200"):
        run("guide", "export", "--title", title, "--out", tmp_path / "g.foretask", "--yes")


def guide_of(folder, *examples):
    """Each example is a person's device and their steps."""
    rows = [f"{user},{user},Buy,{step}\n" for user, (_, steps) in enumerate(examples) for step in steps]
    (folder / "events.csv").write_text("".join(["episode,user,goal,action\n", *rows]), encoding="utf-8")
    people = [f"{user},{device}\n" for user, (device, _) in enumerate(examples)]
    (folder / "users.csv").write_text("".join(["user,device\n", *people]))
    run("import", folder / "events.csv", "--users", folder / "users.csv")
    run("guide", "export", "--title", "Buy", "--out", folder / "g.foretask", "--yes")
    return folder / "g.foretask"


CARD, CASH, WALLET = (["Open the cart", way, "Pay"] for way in ("Enter a card", "Choose cash", "Use the wallet"))


@pytest.mark.parametrize(
    ("examples", "printed"),
    [
        ([("desktop", CARD)] * 3 + [("desktop", CASH)] * 2, {"Way 1 of 2": CARD, "Way 2 of 2": CASH}),
        (
            [("desktop", CARD)] * 12 + [("desktop", CASH)] * 8 + [("phone", WALLET)] * 20,
            {
                "People whose device is desktop: way 1 of 2": CARD,
                "People whose device is desktop: way 2 of 2": CASH,
                "People whose device is phone": WALLET,
            },
        ),
    ],
)
def test_every_usual_path_is_printed(tmp_path, examples, printed):
    run("guide", "document", guide_of(tmp_path, *examples), "--out", tmp_path / "buy.md")
    _, *variants = (tmp_path / "buy.md").read_text(encoding="utf-8").split("### ")
    assert {each.splitlines()[0]: each.split("**")[1::2] for each in variants} == printed


@pytest.mark.skipif(sys.platform != "linux", reason="the fonts are chosen through Fontconfig")
@pytest.mark.parametrize("words", ["請求書を承認する", "किताब", "ส่งออก", "🧾"])
def test_a_pdf_is_refused_rather_than_printed_with_boxes(tmp_path, words):
    font = subprocess.check_output(["fc-match", "--format", "%{file}", "DejaVu Sans"], text=True)
    (tmp_path / "fonts").mkdir()
    shutil.copy(font, tmp_path / "fonts")
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path / 'fonts'}</dir></fontconfig>")
    (out := tmp_path / "steps.pdf").write_text("An earlier edition")
    guide = guide_of(tmp_path, ("desktop", ["Öffnen → Ώρα\a Счёт", f"😀 Choose {words}"]))
    command = [sys.executable, "-m", "assistant", "guide", "document", guide, "--out", out]
    env = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    ended = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert (ended.returncode, out.read_text()) == (1, "An earlier edition")
    assert f"No font on this computer can print “{words}”" in ended.stderr
    assert "qt." not in ended.stderr
