"""GNOME's Calendar, which uses GTK 4. Evolution's data server keeps its local calendars in iCalendar files."""

import re
from datetime import date

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press

PROJECTS = ("Brochure", "Fair", "Move", "Website")
CALENDARS = ".local/share/evolution/calendar"
WEEKLY = Control("GtkCellView", inside="GtkTreePopover", nth=3)
"""The entries of this list do not expose their words."""
# The bus would start the servers too, but they would then outlive the files that they read.
START = """
/usr/libexec/evolution-source-registry & gdbus wait --session org.gnome.evolution.dataserver.Sources5
/usr/libexec/evolution-calendar-factory -r & gdbus wait --session org.gnome.evolution.dataserver.Calendar8
gnome-calendar
"""
NO_WEATHER = "[org/gnome/calendar]\nweather-settings=(false, false, '', @mv nothing)\n"


class Calendar(Application):
    name, bus_name, landmark = "Calendar", "gnome-calendar", "Fair kick-off"

    def launch(self):
        events = "".join(
            f"BEGIN:VEVENT\nUID:{project}\nDTSTART;VALUE=DATE:{date.today():%Y%m}{10 + 3 * index}\n"
            f"DTEND;VALUE=DATE:{date.today():%Y%m}{11 + 3 * index}\nSUMMARY:{project} kick-off\nEND:VEVENT\n"
            for index, project in enumerate(("Audit",) * self.is_colleague + PROJECTS)
        )
        self.save(f"{CALENDARS}/system/calendar.ics", f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n")
        self.save(".config/glib-2.0/settings/keyfile", NO_WEATHER)
        return self.desktop.launch("sh", "-c", START, env={"GSETTINGS_BACKEND": "keyfile"})

    def other_work(self):
        return [
            [click("Week"), click("Month")],
            [press("Next"), click("Today")],
            [press("ctrl+f"), press("Escape")],
        ]

    def events(self, calendar="system"):
        return self.read(f"{CALENDARS}/{calendar}/calendar.ics").split("BEGIN:VEVENT")


@Calendar.task("Add a weekly meeting with a room and a reminder", *PROJECTS)
def weekly_meeting(app, project):
    steps = [
        press("ctrl+n"),
        fill(Control("Title", "text"), f"{project} meeting"),
        fill(Control("Location", "text"), "Room 2"),
        choose(Control("Repeat", "combo box"), WEEKLY),
        click(re.compile("^Add a Reminder")),
        click("1 day"),
        click("Done"),
    ]
    wanted = (f"SUMMARY:{project} meeting", "LOCATION:Room 2", "FREQ=WEEKLY", "-P1D")
    return steps, lambda: any(all(part in event for part in wanted) for event in app.events())


@Calendar.task("Give a project its own calendar, and move its first event there", *PROJECTS)
def project_calendar(app, project):
    steps = [
        click("Calendars"),
        click("Manage Calendars"),
        click("Add Calendar"),
        fill(Control("Calendar Name", "text"), project),
        click(Control("Add", "button")),
        click(Control("Close", "button", inside="Calendar Settings")),
        click(record(f"{project} kick-off")),
        click("Edit"),
        click("Personal"),
        click(record(project, "menu item")),
        fill(Control("Location", "text"), "Room 2"),
        click("Done"),
    ]

    def is_moved():
        sources = (app.home / ".config/evolution/sources").glob("*.source")
        own = [source.stem for source in sources if f"DisplayName={project}\n" in app.read(source)]
        return any(f"{project} kick-off" in event for calendar in own for event in app.events(calendar))

    return steps, is_moved
