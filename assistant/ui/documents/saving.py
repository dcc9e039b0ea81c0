"""Writes a document in the format that its file's ending names."""

from pathlib import Path

from assistant.engine.documents.content import Document
from assistant.engine.guides.installed import sharing
from assistant.errors import UserError

FORMATS = {".html": "Web page", ".pdf": "PDF", ".md": "Markdown"}
_OTHER_ENDINGS = {".htm": ".html", ".markdown": ".md"}


def format_of(path: Path) -> str:
    ending = _OTHER_ENDINGS.get(path.suffix.casefold(), path.suffix.casefold())
    if ending not in FORMATS:
        raise UserError(f"{path.name} names no format. End it with .html, .pdf or .md.")
    return ending


def save_document(document: Document, path: Path) -> None:
    """Any thread may call this, and it needs no display."""
    ending = format_of(path)
    with sharing(path) as draft:
        if ending == ".pdf":
            from assistant.ui.documents.pdf import as_pdf

            draft.write_bytes(as_pdf(document))
        elif ending == ".md":
            from assistant.engine.documents.markdown import as_markdown

            draft.write_text(as_markdown(document), encoding="utf-8")
        else:
            from assistant.engine.documents.web_page import as_html

            draft.write_text(as_html(document), encoding="utf-8")
