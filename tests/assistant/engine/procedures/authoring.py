"""An author at a simulated desk, and pictures whose pixels can be told apart."""

import io
from dataclasses import replace

from PIL import Image

from assistant.capture.events import Picture, Rect
from assistant.engine.procedures.editing import Review
from tests.assistant.engine.traces import event

SECRET = (201, 17, 93)
SECRET_BOX = (20, 20, 60, 30)
CONTROL = Rect(200, 100, 50, 20)


def png(shade=0, size=(320, 200)):
    image = Image.new("RGB", size, (240, 240, 240 - shade))
    left, top, width, height = SECRET_BOX
    image.paste(SECRET, (left, top, left + width, top + height))
    encoded = io.BytesIO()
    image.quantize(256).save(encoded, "PNG")
    return encoded.getvalue()


def colours_in(png):
    """Those of the palette too, whether or not a pixel uses them."""
    image = Image.open(io.BytesIO(png))
    palette = image.getpalette() or []
    used = {colour for _, colour in image.convert("RGB").getcolors(2**24)}
    return used | set(zip(palette[::3], palette[1::3], palette[2::3], strict=True))


def show(desk, task, steps, pictures=False):
    teaching = desk.assistant.teaching
    teaching.start(task, pictures=pictures)
    for number, step in enumerate(steps):
        desk.wait(1)
        desk.report(event(step, desk.now) if isinstance(step, str) else replace(step, time=desk.now))
        if desk.capture.policy.pictures:
            desk.report(Picture(desk.now, png(number), CONTROL))
    teaching.finish()
    desk.assistant.training.cancel()
    return review_of(desk, task, after_teaching=True)


def review_of(desk, task, after_teaching=False):
    desk.assistant.flush()
    return Review.open(desk.assistant.store, task, desk.assistant.settings.person, after_teaching)


def approve(desk, review):
    review.approval().change(desk.assistant.store)
    desk.assistant.reload()
    desk.settle()


def walk(desk, task):
    """What the walk-through asks for, step by step."""
    desk.assistant.guidance.walk_through(task)
    return [step.text for step in desk.assistant.guidance.walkthrough.follower.steps]
