"""A document as one HTML page that loads nothing and runs nothing."""

from base64 import b64encode
from importlib import resources

from jinja2 import Environment, StrictUndefined

from assistant.engine.documents.content import RING_COLOUR, Document


def as_html(document: Document) -> str:
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters["base64"] = lambda png: b64encode(png).decode()
    template = resources.files("assistant.engine.documents").joinpath("web_page.html").read_text(encoding="utf-8")
    return templates.from_string(template).render(document=document, ring=RING_COLOUR)
