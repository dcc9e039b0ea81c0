"""One module for each application, with its tasks. A new module is found by itself."""

import importlib
import pkgutil

from tests.desktop.suite.application import Application


def all_tasks():
    found = []
    for module in pkgutil.iter_modules(__path__):
        for value in vars(importlib.import_module(f"{__name__}.{module.name}")).values():
            if isinstance(value, type) and issubclass(value, Application) and value is not Application:
                found += value.tasks
    return {task.name: task for task in found}
