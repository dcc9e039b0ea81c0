"""LibreOffice Impress. Its talk is a flat OpenDocument file, in which a saved result can be read."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import click, fill, glance, menu, press, tick

SLIDES = ("Welcome", "Sales", "Costs", "Staff", "Outlook", "Questions")
_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (("office", "office"), ("text", "text"), ("draw", "drawing"), ("svg", "svg-compatible"))
)
_SLIDE = (
    '<draw:page draw:name="{0}"><draw:frame svg:x="2cm" svg:y="2cm" svg:width="20cm" svg:height="3cm">'
    "<draw:text-box><text:p>{0}</text:p></draw:text-box></draw:frame></draw:page>"
)
_SETTINGS = '<oor:items xmlns:oor="http://openoffice.org/2001/registry">{}</oor:items>'.format(
    "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in (
            ("Office.Common/Misc", "ShowTipOfTheDay", "false"),
            ("Office.Common/Misc", "FirstRun", "false"),
            ("Office.Common/Misc", "CrashReport", "false"),
            ("Office.Jobs/Jobs/org.openoffice.Office.Jobs:Job['UpdateCheck']/Arguments", "AutoCheckEnabled", "false"),
            ("Setup/Product", "ooSetupLastVersion", "99.9"),
        )
    )
)


class Impress(Application):
    name, bus_name, landmark = "Impress", "soffice", "Slide Show"

    def launch(self):
        slides = "".join(map(_SLIDE.format, SLIDES + ("Appendix",) * self.is_colleague))
        self.document = self.save(
            f"Work/{'autumn' if self.is_colleague else 'spring'}.fodp",
            f'<?xml version="1.0" encoding="UTF-8"?><office:document {_NAMESPACES} office:version="1.3" '
            'office:mimetype="application/vnd.oasis.opendocument.presentation">'
            f"<office:body><office:presentation>{slides}</office:presentation></office:body></office:document>",
        )
        settings = self.save(".config/impress/user/registrymodifications.xcu", _SETTINGS)
        profile = f"-env:UserInstallation={settings.parents[1].as_uri()}"
        return self.desktop.launch("env", "SAL_USE_VCLPLUGIN=gtk3", "soffice", profile, "--nologo", self.document)

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Insert", "Format", "Slide", "Slide Show", "Tools")),
            [*menu("Slide", "Slide Properties"), click("Cancel")],
            [*menu("Slide Show", "Slide Show Settings"), click("Cancel")],
            [click(self.tool("Save"))],
            [press("ctrl+s")],
        ]

    def tool(self, name):
        """A button of the first toolbar. LibreOffice at times gives its place too high, by the menu bar's height."""

        def under_the_menus(place):
            menus = self.sight.place(self.person.see(Control("File", "menu")))
            return place._replace(y=menus.y + menus.height + 2)

        return Control(name, "button", part=under_the_menus)

    def has_saved(self, pattern):
        return re.search(pattern, self.read(self.document), re.DOTALL)


@Impress.task("Put a footer and numbers on all slides but the first", "Draft", "Internal", "Board only", "Final")
def add_footer(app, words):
    steps = [
        *menu("Insert", "Header and Footer"),
        tick(Control("Date and time", "check box")),
        tick("Variable"),
        tick(Control("Footer", "check box")),
        fill(Control(role="text", after=Control("Footer", "check box")), words),
        tick("Slide number"),
        tick(re.compile("not show on the first")),
        click("Apply to All"),
        press("ctrl+s"),
    ]
    return steps, lambda: app.has_saved(f'display-page-number="true".*<presentation:footer-decl[^>]*>{words}<')


@Impress.task("Make a short version of a talk", "Sales", "Costs", "Staff", "Outlook")
def custom_show(app, slide):
    definition = Control("Define Custom Slide Show", "dialog")
    steps = [
        *menu("Slide Show", "Custom Slide Show"),
        click(Control("New", "button")),
        fill(Control(role="text", inside=definition), f"{slide} in brief"),
        click(Control("Welcome", inside=definition)),
        click(record(slide, inside=definition), holding="ctrl"),
        click(">>"),
        click(Control("OK", inside=definition)),
        click(Control("OK", inside="Custom Slide Shows")),
        click(app.tool("Save")),
    ]
    return steps, lambda: app.has_saved(f'name="{slide} in brief" presentation:pages="Welcome,{slide}"')
