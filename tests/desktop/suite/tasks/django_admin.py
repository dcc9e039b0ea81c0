"""Django's admin site in Chromium, served on this machine."""

import contextlib
import re
import sqlite3

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, fill, press, tick

USERS = ("clerk.north", "clerk.south", "clerk.east", "clerk.west")
# The smallest project that has the admin site. Debian's own Python runs it, since that is where Django is installed.
_PROJECT = """
import sys
import django
from django.conf import settings

database, *users = sys.argv[1:]
contrib = lambda *names: [f"django.contrib.{name}" for name in names]
settings.configure(
    DEBUG=True, SECRET_KEY="test", ALLOWED_HOSTS=["*"], ROOT_URLCONF=__name__, STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
    PASSWORD_HASHERS=contrib("auth.hashers.MD5PasswordHasher"),
    INSTALLED_APPS=contrib("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"),
    MIDDLEWARE=contrib("sessions.middleware.SessionMiddleware", "auth.middleware.AuthenticationMiddleware",
                       "messages.middleware.MessageMiddleware"),
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {
        "context_processors": ["django.template.context_processors.request",
                               *contrib("auth.context_processors.auth", "messages.context_processors.messages")]}}],
)
django.setup()
from django.contrib import admin, auth
from django.contrib.auth.models import Group, User
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.shortcuts import redirect
from django.urls import path

def enter(request):
    auth.login(request, User.objects.get(username="admin"))
    return redirect("/admin/")

urlpatterns = [path("admin/", admin.site.urls), path("", enter)]
call_command("migrate", verbosity=0)
User.objects.create_superuser("admin")
for name in users:
    User.objects.create_user(name)
for name in ("Auditors", "Editors", "Sales"):
    Group.objects.create(name=name)
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
server.set_app(StaticFilesHandler(get_wsgi_application()))
print("port", server.server_port, flush=True)
server.serve_forever()
"""


class Django(Application):
    name = bus_name = "Chromium"
    sites = ("office.test",)
    landmark = "Users"

    def launch(self):
        others = ["buyer", "cashier", "porter", *["apprentice", "archivist", "caretaker"] * self.is_colleague]
        project = self.save("Work/project.py", _PROJECT)
        server = self.desktop.launch("/usr/bin/python3", project, self.files / "site.db", *USERS, *others)
        port = self.desktop.wait_until(lambda: re.search(r"port (\d+)\n", server.log()), "Django")[1]
        return self.desktop.start_chromium(f"http://office.test:{port}/")

    def other_work(self):
        users, back = click("Users"), click("Django administration")
        return [
            [users, back],
            [click("Groups"), back],
            [click("Authentication and Authorization".upper()), back],
            [click("Groups"), click("Sales"), click("HISTORY"), back],
            [users, click("USERNAME"), click("Home")],
            [users, click(Control("Yes", "link")), click(Control("All", "link")), back],
            [users, fill(Control("Search", "entry"), "porter"), press("Return"), back],
            [users, click("buyer"), click("HISTORY"), back],
            [press("F5")],
        ]

    def rows(self, query, *values):
        with contextlib.closing(sqlite3.connect(self.files / "site.db")) as database:
            return database.execute(query, values).fetchall()


def home(app):
    return [click("Django administration")]


def open_user(name):
    return [
        click("Users"),
        fill(Control("Search", "entry"), name[-4:]),
        click(Control("Search", "button")),
        click(record(name)),
    ]


@Django.task("Make a user an editor", *USERS, back=home)
def make_editor(app, name):
    steps = [
        *open_user(name),
        tick("Staff status", by=Control("Staff status", "check box", spot=(4, 0.5))),
        click("Editors"),
        click("Choose"),
        click("Save"),
    ]
    query = """select is_active, is_staff, is_superuser, name from auth_user join auth_user_groups
        on user_id = auth_user.id join auth_group on group_id = auth_group.id where username = ?"""
    return steps, lambda: app.rows(query, name) == [(1, 1, 0, "Editors")]


@Django.task("Make a group that may only look at users", "Helpdesk", "Interns", "Visitors", "Trainers", back=home)
def make_group(app, name):
    steps = [
        click("Groups"),
        click("ADD GROUP"),
        fill(Control("Name", "entry"), name),
        fill(Control(role="entry", after=Control(re.compile("^Available permissions"), "heading")), "user"),
        double_click("auth | user | Can view user"),
        click("Save"),
    ]
    query = """select codename from auth_group join auth_group_permissions on group_id = auth_group.id
        join auth_permission on permission_id = auth_permission.id where auth_group.name = ?"""
    return steps, lambda: app.rows(query, name) == [("view_user",)]


@Django.task("Delete a user from the list", *USERS, back=home)
def delete_user(app, name):
    names = [row[0] for row in app.rows("select username from auth_user where not is_staff order by 1")]
    steps = [
        click("Users"),
        click(Control("No", "link", after="By staff status")),
        tick(record(None, "check box", inside=Control(role="table cell"), nth=names.index(name))),
        choose(Control("Action", "combo box"), "Delete selected users"),
        click("Go"),
        click(re.compile("^Yes, I.m sure")),
    ]
    left = [(each,) for each in names if each != name]
    return steps, lambda: app.rows("select username from auth_user where not is_staff order by 1") == left
