"""Tidies the labels that applications give, and takes a person's content out of them."""

import re

LONGEST_LABEL = 80
LEFT_OUT = "…"
_LONGEST_READ = 1000

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffc\ud800-\udfff]")
_KEYS = r"(?:(?:Ctrl|Strg|Alt|Shift|Umschalt|Maj|Cmd|Meta)\+)+(?:Page \w+|\w+ [Aa]rrow|\S+?)|F\d\d?|[⌘⌥⇧⌃]+\S"
_ACCELERATOR = re.compile(rf"\s+(?:\((?:{_KEYS})\)|(?:{_KEYS}))$|\([&_]?[A-Z]\)(?=\W*$)")
_TRAILING_MARKS = re.compile(r"(\s|\.\.\.|…|:|：)+$")
_QUOTED = re.compile(r"[“„«「\"].*[”“»」\"]|»\S.*«|”.*”|[‘‚].*[’‘]|(?<!\w)'.*'(?!\w)|[“„«「].*")
_FILE_OR_ADDRESS = re.compile(r"\S*(?:\w\.[^\W\d_]\w{1,4}\b|\w@\w|://|[A-Z]:\\)\S*|(?<!\S)~?/\w\S*")
_VALUE = re.compile(r"(?<=\w)\s?[:：] .*")
_TITLE_SEPARATOR = re.compile(r" [-–—|] ")
_TITLE_REMARK = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")
_NUMBER = re.compile(r"#?\d[\d.,/-]{2,}")


def tidy(label: str) -> str:
    """Without accelerator, trailing dots or odd spaces: "Save As...  Ctrl+S" is "Save As"."""
    return _uncut(label)[:LONGEST_LABEL].rstrip()


def _uncut(label: str) -> str:
    """Content is taken out before a label is cut: half a quotation or half a document's name would not be known."""
    label = " ".join(_INVISIBLE.sub("", label[:_LONGEST_READ]).split())
    return _TRAILING_MARKS.sub("", _ACCELERATOR.sub("", label)) or label


def command(label: str) -> str:
    """The fixed part of a command's label: "Undo: Typing “Dear”" is "Undo", and "Search for “tax”" "Search for"."""
    label = _uncut(label)
    return tidy(_VALUE.sub("", _QUOTED.sub(LEFT_OUT, label))) or tidy(label)


def dialog_title(label: str, documents: tuple[str, ...]) -> str:
    """The title without what names a document or record: "Properties of report.odt" is "Properties of"."""
    label = _uncut(label)
    for document in documents:
        label = re.sub(rf"(?<!\w){re.escape(document)}(?!\w)(\.\w+)?", LEFT_OUT, label)
    label = _NUMBER.sub(LEFT_OUT, _FILE_OR_ADDRESS.sub(LEFT_OUT, command(label)))
    parts = (part.strip(f"{LEFT_OUT} ") for part in _TITLE_SEPARATOR.split(label))
    return next(filter(None, parts), "Dialog")


def documents_in(title: str, app: str) -> tuple[str, ...]:
    """What a main window's title calls its document, with and without folder and extension, longest first."""
    names = set()
    parts = _TITLE_SEPARATOR.split(" ".join(_INVISIBLE.sub("", title).split()))
    for part in parts[:-1] if app.casefold() in parts[-1].casefold() else parts:
        whole = part.strip("*•● ")
        file = re.split(r"[/\\]", _TITLE_REMARK.sub("", whole))[-1]
        names |= {whole, file, file.rpartition(".")[0]}
    return tuple(sorted(filter(None, names), key=lambda name: (-len(name), name)))


def looks_like_content(label: str, documents: tuple[str, ...]) -> bool:
    """Whether a label holds a file name, an address, a long number or the open document's name."""
    if _FILE_OR_ADDRESS.search(label) or _NUMBER.search(label):
        return True
    return any(len(document) > 2 and document in label for document in documents)
