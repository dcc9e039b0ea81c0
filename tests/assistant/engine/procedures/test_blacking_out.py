import io

from PIL import Image, ImageDraw

from assistant.capture.actions import Action
from assistant.engine.hints.step import Illustration, Step
from assistant.engine.procedures.blacking_out import other_black_outs
from tests.assistant.engine.procedures.authoring import SECRET, SECRET_BOX, colours_in, png


def window(*lines):
    image = Image.open(io.BytesIO(png())).convert("RGB")
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((4, 60 + 20 * number), line, "black")
    return image


def step(image, app="Writer"):
    encoded = io.BytesIO()
    image.quantize(256, Image.Quantize.FASTOCTREE).save(encoded, "PNG")
    return Step("", Action.parse(f"{app}: button OK"), picture=lambda: Illustration(encoded.getvalue()))


def test_the_same_window_is_found_when_it_is_cropped_or_a_dialog_sticks_out():
    first = window("File Edit Search View Document Help", "A letter about the quarterly figures")
    with_dialog = Image.new("RGB", (400, 260), "grey")
    with_dialog.paste(first, (37, 21))
    with_dialog.paste("white", (0, 120, 200, 260))
    steps = [
        step(first),
        step(window("Something else is shown now")),
        step(with_dialog),
        step(first.crop((11, 9, 300, 150))),
        step(window("Inbox, Drafts, Sent and Junk"), "Mail"),
        step(first.crop((0, 55, 300, 150))),
        Step("", None),
    ]
    offers = list(other_black_outs(steps, 0, steps[0].picture().png, [SECRET_BOX]))
    assert [(offer.step, offer.is_same_window) for offer in offers] == [(1, True), (2, True), (3, True), (4, False)]
    assert all(SECRET in colours_in(offer.original.png) for offer in offers)
    assert not any(SECRET in colours_in(offer.applied().png) for offer in offers)
