"""WordPress's administration, in Firefox. PHP serves it on this machine, and MariaDB has only a private socket."""

import getpass
import re
import subprocess
from pathlib import Path

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press, tick

CODE = Path("/usr/share/wordpress")
POSTS = ("Spring sale", "New opening hours", "Summer party", "Price list")
WRITERS = ("ben", "cleo", "dev", "esme")
PAGE = Control(role="document web")
CONFIGURATION = """<?php
const DB_NAME = 'site', DB_USER = 'site', DB_PASSWORD = '', DB_HOST = 'localhost:' . __DIR__ . '/../database/socket';
const WP_HTTP_BLOCK_EXTERNAL = true, AUTOMATIC_UPDATER_DISABLED = true, DISABLE_WP_CRON = true;
const CONCATENATE_SCRIPTS = false;
define('WP_HOME', 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1'));
define('WP_SITEURL', WP_HOME);
$table_prefix = 'wp_';
require ABSPATH . 'wp-settings.php';
"""
INSTALL = """<?php
const WP_INSTALLING = true;
require ABSPATH . 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline'));  // The site is not served yet.
wp_install('Shop', 'ada', 'ada@example.org', false, '', wp_generate_password());
update_option('show_avatars', 0);
update_option('ping_sites', '');
wp_create_category('Archive');
foreach (array_chunk(array_slice($argv, 1), 2) as [$login, $title]) {
    $user = wp_insert_user(['user_login' => $login, 'user_pass' => wp_generate_password(), 'role' => 'author']);
    wp_insert_post(['post_title' => $title, 'post_author' => $user, 'post_status' => 'publish']);
}
"""
SIGN_IN = "<?php require ABSPATH . 'wp-load.php'; wp_set_auth_cookie(1); wp_redirect(admin_url());"


def link(name):
    return Control(name, "link", inside=PAGE)


class WordPress(Application):
    name = bus_name = "Firefox"
    sites = ("127.0.0.1",)
    landmark = link("Posts")

    def launch(self):
        self._start_database()
        self._sql("drop database if exists site; create database site")
        for part in CODE.iterdir():
            if part.name != "wp-config.php":
                (self.files / part.name).symlink_to(part)
        self.save("Work/wp-config.php", CONFIGURATION)
        self.save("Work/sign-in.php", SIGN_IN)
        # Debian's own configuration would look in /etc.
        root = self.save("Work/root.php", "<?php define('ABSPATH', __DIR__ . '/');")
        php = ("php", "-d", f"auto_prepend_file={root}", "-d", "sendmail_path=true", "-d", "opcache.enable_cli=1")
        posts = [*[("bea", "Job offer")] * self.is_colleague, *zip(WRITERS, POSTS, strict=True), ("zoe", "About us")]
        install = [*php, self.save("Work/install.php", INSTALL), *(word for post in posts for word in post)]
        subprocess.run(install, env=self.desktop.env, capture_output=True, check=True)
        server = self.desktop.launch(*php, "-S", "127.0.0.1:0", "-t", self.files)
        address = self.desktop.wait_until(lambda: re.search(r"http://127.0.0.1:\d+", server.log()), "PHP")[0]
        profile = new_profile(self)
        return self.desktop.launch("firefox-esr", "--no-remote", "--profile", profile, f"{address}/sign-in.php")

    def other_work(self):
        home = click(link("Dashboard"))
        return [
            *([click(link(name)), home] for name in ("Media", "Pages", "Tools", "Settings")),
            [click("Screen Options"), click("Screen Options")],
            [press("F5")],
        ]

    def rows(self, query):
        return self._sql(f"use site; {query}").splitlines()

    def _start_database(self):
        folder = self.home / "database"
        self._socket = f"--socket={folder}/socket"
        if not folder.exists():
            folder.mkdir(mode=0o700)
            options = (f"--datadir={folder}", f"--user={getpass.getuser()}", "--skip-networking", "--skip-grant-tables")
            server = self.desktop.launch("/usr/sbin/mariadbd", "--no-defaults", self._socket, *options)
            self.desktop.wait_until(lambda: "ready for connections" in server.log(), "MariaDB")

    def _sql(self, statements):
        command = ["mariadb", "--no-defaults", self._socket, "--skip-column-names", "--execute", statements]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@WordPress.task("File a post under Archive, tag it and close its comments", *reversed(POSTS))
def archive_post(app, title):
    steps = [
        click(link("Posts")),
        tick(record(f"Select {title}", "check box")),
        choose(Control("Select bulk action", "combo box"), Control("Edit", "menu item")),
        click(Control("Apply", "button")),
        tick(Control("Archive", "check box")),
        fill(Control("Tags", inside=PAGE, role="combo box"), "past"),
        choose(Control("Comments", "combo box"), "Do not allow"),
        click(Control("Update", "button")),
    ]
    query = f"""select name from wp_posts join wp_term_relationships on object_id = ID
        join wp_term_taxonomy using (term_taxonomy_id) join wp_terms using (term_id)
        where post_title = '{title}' and comment_status = 'closed'"""
    return steps, lambda: {"Archive", "past"} <= set(app.rows(query))


@WordPress.task("Remove a writer who has left, and keep their posts", *reversed(WRITERS))
def remove_writer(app, login):
    steps = [
        click(link("Users")),
        tick(record(f"Select {login}", "check box")),
        choose(Control("Select bulk action", "combo box"), Control("Delete", "menu item")),
        click(Control("Apply", "button")),
        tick(Control(re.compile("^Attribute all content"), "radio button")),
        choose(Control(role="combo box", inside=PAGE), re.compile("^zoe")),
        click(Control("Confirm Deletion", "button")),
    ]
    title = POSTS[WRITERS.index(login)]
    query = f"select user_login from wp_posts join wp_users on post_author = wp_users.ID where post_title = '{title}'"
    return steps, lambda: app.rows(query) == ["zoe"]
