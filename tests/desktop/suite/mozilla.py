"""A profile for Firefox or Thunderbird that greets nobody and calls nobody."""

import json
import shutil

_QUIET = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "dom.push.connection.enabled": False,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.translations.enable": False,
    "termsofuse.bypassNotification": True,
    "general.smoothScroll": False,
    "ui.prefersReducedMotion": 1,
}


def new_profile(application, **preferences):
    shutil.rmtree(application.home / "profile", ignore_errors=True)
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in (_QUIET | preferences).items())
    return application.save("profile/user.js", "".join(lines)).parent
