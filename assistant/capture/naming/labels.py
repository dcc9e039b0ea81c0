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
_ICON = re.compile("[\ue000-\uf8ff]|^[•◦▪] ")
_CLASS_NAME = re.compile(r"([A-Z][a-z]+)+(View|Entry|Button|Row|Box|Bar|Page|Widget|Item|Cell|Child|Window|Selector)")
_BRACKETED_COUNT = re.compile(r"(?<=\S)(?:\s*[(\[]\s*\d[\d,.+/ ]*[)\]]|, \d+ [^\d,]+)\s*$")
_WORD = r"[^\W\d_]{3,}\.?"
_DATE_OR_COUNT = re.compile(
    r"(?<![\w.,/-])(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
    rf"|\d\d?\.? {_WORD},? \d{{4}}|{_WORD} \d\d?,? \d{{4}}|\d{{1,3}}\+?(?=\s+[^\W\d]))(?![\w%]|[.,/:-]\d)"
)
_KEY_PART = re.compile(r"<(\w+)>|([^+<>]+|\+$)")
_MODIFIER_NAMES = {
    "Ctrl": ("ctrl", "control", "primary", "strg"),
    "Cmd": ("cmd",),
    "Alt": ("alt", "mod1"),
    "Shift": ("shift", "umschalt", "maj"),
}
_KEY_NAMES = {"return": "Enter", "del": "Delete", "ins": "Insert", "esc": "Escape", "pgup": "PageUp"}
_KEY_NAMES |= {"pageup": "PageUp", "pgdown": "PageDown", "pagedown": "PageDown", "plus": "+", "minus": "-"}
_KEY_NAMES |= {"comma": ",", "period": ".", "slash": "/", "equal": "=", "semicolon": ";", "question": "?"}


def tidy(label: str) -> str:
    """Without accelerator, trailing dots or odd spaces: "Save As...  Ctrl+S" is "Save As"."""
    return _uncut(label)[:LONGEST_LABEL].rstrip()


def _uncut(label: str) -> str:
    """Content is taken out before a label is cut: half a quotation or half a document's name would not be known."""
    label = " ".join(_INVISIBLE.sub("", label[:_LONGEST_READ]).split())
    return _TRAILING_MARKS.sub("", _ACCELERATOR.sub("", label)) or label


def wording(label: str) -> str:
    """Without a page's icons and bullets. Nothing for a widget that goes by the name of its class."""
    return "" if _CLASS_NAME.fullmatch(label) else _ICON.sub("", label).strip() if _ICON.search(label) else label


def without_bracketed_count(label: str) -> str:
    """Turns "Pending (8)" into "Pending", and "Inbox, 3 unread" into "Inbox"."""
    return _BRACKETED_COUNT.sub("", label[:_LONGEST_READ])


def without_numbers(label: str) -> str:
    """Without dates, times and counts of things: "Delete 3 items" is "Delete items". Unchanged if no word is left."""
    rest = _DATE_OR_COUNT.sub("", label[:_LONGEST_READ])
    return " ".join(rest.split()).strip(" ,:-–") if rest != label and any(map(str.isalpha, rest)) else label


def shortcut(keys: str) -> str:
    """A toolkit's name for some keys, such as "<Primary><Shift>s", as a SHORTCUT action has it: "Ctrl+Shift+S"."""
    *held, key = [(bracketed or plain).strip().casefold() for bracketed, plain in _KEY_PART.findall(keys)] or [""]
    modifiers = [name for name, spellings in _MODIFIER_NAMES.items() if not set(held).isdisjoint(spellings)]
    key = _KEY_NAMES.get(re.sub(r"[ _]", "", key), key.capitalize())
    return "+".join([*modifiers, key]) if key and len(modifiers) == len(held) else ""


def shortcut_in(label: str) -> str:
    """The keys at the end of such as "New tab (Ctrl+T)"."""
    found = _ACCELERATOR.search(label[:_LONGEST_READ])
    return shortcut(found[0].strip(" \t()")) if found and found[0][0].isspace() else ""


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
