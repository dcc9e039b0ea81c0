"""Make the pictures in the README and the docs from the real product: python -m tests.desktop.pictures"""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.desktop.foretask import UNHURRIED, Foretask
from tests.desktop.x11 import Desktop, centre

IMAGES = Path(__file__).parents[2] / "docs" / "images"
MAIL = "Practice Mail"
# A screenshot has no pointer, so one is drawn where the real one is.
POINTER = "path 'M 0,0 l 0,17 4,-4 3,7 3,-1 -3,-7 6,0 z'"


def overlay_in_writer(folder):
    with Desktop(size=(1180, 720)) as desktop:
        desktop.env["FORETASK_HOME"] = str(folder / "writer")
        desktop.start_writer()
        foretask = Foretask(desktop, apps=("Writer",))
        steps = [("Edit", "menu"), ("Select All", "item"), ("Format", "menu"), ("Text", "menu"), ("UPPERCASE", "item")]

        def click(steps):
            for step in steps:
                desktop.click("Writer", *step, **UNHURRIED)

        foretask.teach("Put a notice in capitals", *[lambda: click(steps)] * 3, steps=len(steps))
        click(steps[:-1])
        foretask.wait_for_ring("Writer", *steps[-1])
        time.sleep(0.5)
        desktop.screenshot(IMAGES / "overlay.png")


def editor_after_teaching(folder):
    with Desktop(size=(1220, 880)) as desktop:
        desktop.env["FORETASK_HOME"] = str(folder / "editor")
        desktop.start_writer()
        foretask = Foretask(desktop, apps=("Writer",))
        foretask.start_teaching("Insert a table with a heading", pictures=True)
        boxes = [("Heading", "check box"), ("Don’t split table over pages", "check box")]
        for step in [("Table", "menu"), ("Insert Table", "item"), *boxes, ("Insert", "button")]:
            desktop.find("Writer", *step)
            time.sleep(1)
            desktop.click("Writer", *step, rest=1.5)
        foretask.wait_for("5 steps so far, the last with its picture")
        foretask.click("Finish")
        foretask.review()
        desktop.key("Home", "Down", "Down", "Down")
        foretask.click("Optional", "check box")
        foretask.click("Description")
        desktop.type("Tables in reports must work with screen readers.")
        foretask.click("Tick “Heading”")
        foretask.click("Note")
        desktop.type("Screen readers then read each cell with the name of its column.")
        desktop.move(0, 0)
        time.sleep(1)
        window = desktop.window("^Review the steps")
        desktop.run("import", "-window", str(window), str(IMAGES / "editor.png"))
        foretask.approve()


def main_window(folder):
    with Desktop(size=(1400, 800)) as desktop:
        desktop.env["FORETASK_HOME"] = str(folder / "window")
        foretask = Foretask(desktop, "demo")
        foretask.wait_for("Ready. Foretask is watching.")
        foretask.click("Look inside")
        desktop.activate("^Foretask$")
        foretask.click("Send the weekly report", "list item")
        desktop.move(0, 0)
        time.sleep(1)
        desktop.run("import", "-window", str(desktop.window("^Foretask$")), str(IMAGES / "window.png"))


def demo_animation(folder):
    frames = []
    with Desktop(size=(1200, 720)) as desktop:
        desktop.env["FORETASK_HOME"] = str(folder / "demo")
        foretask = Foretask(desktop, "demo")
        foretask.wait_for("Ready. Foretask is watching.")

        def frame(pointer, seconds):
            path = desktop.screenshot(folder / f"{len(frames):03}.png")
            drawing = ("-fill", "black", "-stroke", "white", "-draw", "translate {},{} {}".format(*pointer, POINTER))
            frames.append(["-delay", str(round(100 * seconds)), "(", str(path), *drawing, ")"])

        def click(app, *control):
            pointer = centre(desktop.find(app, *control))
            frame(pointer, 0.6)
            desktop.click_at(*pointer, **UNHURRIED)
            time.sleep(0.8)
            frame(pointer, 1.5)

        for control in [("Invoice 1043",), ("Mark as paid",), ("Message", "menu"), ("Move to Invoices",)]:
            click(MAIL, *control)
        click(MAIL, "Invoice 1044")
        click(MAIL, "Mark as paid")
        click("Foretask", "an expert")
        click(MAIL, "File invoice")
    pictures = [argument for frame in frames for argument in frame]
    subprocess.run(["convert", *pictures, "+dither", "-layers", "Optimize", IMAGES / "demo.gif"], check=True)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        overlay_in_writer(Path(scratch))
        editor_after_teaching(Path(scratch))
        main_window(Path(scratch))
        demo_animation(Path(scratch))
