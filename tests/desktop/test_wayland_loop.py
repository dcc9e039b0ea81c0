from contextlib import suppress

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

from tests.desktop.foretask import APP, Foretask

STEPS = [("Document", "menu"), ("Word Wrap",), ("View", "menu"), ("Line Numbers",)]


class NotificationService:
    """Stands in for the desktop's: it remembers what is showing."""

    def __init__(self, desktop):
        self._bus = desktop.cleanup.enter_context(open_dbus_connection(desktop.env["DBUS_SESSION_BUS_ADDRESS"]))
        self._bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        self._showing = ""

    def press(self, words):
        assert words in self._buttons
        address = DBusAddress("/org/freedesktop/Notifications", interface="org.freedesktop.Notifications")
        self._bus.send(new_signal(address, "ActionInvoked", "us", (1, words)))

    def showing(self):
        with suppress(TimeoutError):
            while True:
                call = self._bus.receive(timeout=0.05)
                if call.header.message_type is MessageType.method_call:
                    is_notify = call.header.fields[HeaderFields.member] == "Notify"
                    self._showing = ": ".join(call.body[3:5]) if is_notify else ""
                    self._buttons = call.body[5] if is_notify else []
                    self._bus.send(new_method_return(call, "u", (1,)) if is_notify else new_method_return(call))
        return self._showing


def test_teach_train_and_hint_on_wayland(wayland_desktop):
    desktop = wayland_desktop
    notifications = NotificationService(desktop)
    desktop.start_mousepad()
    foretask = Foretask(desktop, apps=("Mousepad",))
    foretask.click("Teach a task")
    desktop.find(APP, "Start")
    desktop.wait_until(lambda: "Teach a task" in desktop.swaymsg("-t", "get_tree"))
    desktop.type("Tidy the view")
    desktop.key("Return")
    for number, button in enumerate(("Finish and repeat", "Finish and repeat", "Finish")):
        foretask.wait_for("Go back to the start. The next example begins with:" if number else "Do the task now")
        desktop.wait_until(lambda: "Foretask teaching" in desktop.swaymsg("-t", "get_tree"))
        desktop.swaymsg('[title="Foretask teaching"] move position 800 700; [app_id="mousepad"] focus')
        for step in STEPS:
            desktop.click("mousepad", *step)
        foretask.wait_for("4 steps so far")
        # Qt reports places from where it asked for the bar to be, which Wayland does not grant.
        bar = next(place for _, name, place in desktop.tree.dump(APP) if name == "Foretask teaching")
        place = desktop.find(APP, button)
        desktop.click_at(800 + place.x - bar.x + 20, 700 + place.y - bar.y + 10)
    desktop.wait_until(lambda: "Review the steps" in desktop.swaymsg("-t", "get_tree"))
    desktop.swaymsg('[title="Review the steps"] kill; [app_id="mousepad"] focus')
    foretask.wait_until_trained()

    desktop.swaymsg('[app_id="mousepad"] focus')
    desktop.click("mousepad", *STEPS[0])
    assert notifications.showing() == ""
    for step, words in zip(STEPS[1:3], ("Open the “View” menu", "Choose “Line Numbers”"), strict=True):
        desktop.click("mousepad", *step)
        desktop.wait_until(lambda words=words: notifications.showing().startswith(f"Tidy the view: {words}"), words)
    notifications.press("Not this")
    desktop.wait_until(lambda: not notifications.showing(), "the notification to go")
