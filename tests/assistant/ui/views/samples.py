"""Simulated homes for the window's tests and benchmark."""

import time

from assistant.capture.events import RunningApp
from assistant.engine.demo import simulated_episodes
from assistant.engine.recorder import Recorder
from db.queries.people import set_profile
from db.writer import Writer
from tests.assistant.engine.traces import SilentCapture, event


class ListingCapture(SilentCapture):
    def __init__(self):
        self.running = [RunningApp("Writer", version="7.4.7", language="en-GB"), RunningApp("Chromium", True)]

    def running_apps(self, answer):
        answer(list(self.running))

    def locate(self, action, clues, answer):
        pass


def record(store, episodes, start=None):
    """Store each person's episodes as if they had taught them, two seconds a step. A "*" row is a piece of content."""
    now = start or time.time() - 86400
    for user in dict.fromkeys(episode.user for episode in episodes):
        own = [episode for episode in episodes if episode.user == user]
        set_profile(store, user, own[0].profile)
        recorder = Recorder(Writer(store, user))
        for episode in own:
            recorder.begin_episode()
            for label in episode.actions:
                now += 2
                recorder.record(event(label.replace("*", f"Record {int(now)}"), now))
            recorder.end_episode(episode.goal) if episode.goal else recorder.discard_episode()
        recorder.writer.close()


def practice_people(count):
    episodes = simulated_episodes()
    chosen = list(dict.fromkeys(episode.user for episode in episodes))[:count]
    return [episode for episode in episodes if episode.user in chosen]
