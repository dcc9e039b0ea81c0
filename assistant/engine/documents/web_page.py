"""A document as one HTML page that loads nothing and runs nothing."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from assistant.engine.documents.content import RING_COLOUR, Document


def as_html(document: Document) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["base64"] = lambda png: b64encode(png).decode()
    return templates.get_template("web_page.html").render(document=document, ring=RING_COLOUR)
