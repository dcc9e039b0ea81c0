"""What a merge did, and how it says so."""

from dataclasses import dataclass, field

from db.deletion.forgetting import Forgotten
from db.words import counted

REMOVAL_WARNING = "This merge would remove people from this store"
_MOST_CONFLICTS_SHOWN = 50


@dataclass
class MergeResult:
    is_preview: bool = False
    people: int = 0
    episodes: int = 0
    events: int = 0
    study_records: int = 0
    updated: int = 0
    """Episodes and study records that a newer version replaced."""
    unmatched_actions: int = 0
    """Unreadable actions that were hashed with another key."""
    left_out: list[str] = field(default_factory=list)
    """The codes of people in the other stores who had been forgotten."""
    removed: list[str] = field(default_factory=list)
    """The codes of people removed from this store because another had forgotten them."""
    forgotten: Forgotten = field(default_factory=Forgotten)
    """What became of their models, and where else they may be."""
    conflicts: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        added = [
            counted(self.people, "person", "people"),
            counted(self.episodes, "episode"),
            counted(self.events, "event"),
        ]
        if self.study_records:
            added.append(counted(self.study_records, "study record"))
        lines = [f"{'Preview: would add' if self.is_preview else 'Added'} {', '.join(added)}."]
        if self.updated:
            lines.append(f"Replaced by a newer version: {counted(self.updated, 'record')}.")
        if self.left_out:
            lines.append(f"Left out, because they were forgotten: {', '.join(self.left_out)}.")
        if self.removed:
            verb = "Would be removed" if self.is_preview else "Removed"
            lines.append(f"{verb} here, because another store had forgotten them: {', '.join(self.removed)}.")
        if self.unmatched_actions:
            unmatched = counted(self.unmatched_actions, "unreadable action")
            lines.append(f"Hashed with another key, so will not match this store's: {unmatched}.")
        lines += self.forgotten.file_lines()
        conflicts = sorted(set(self.conflicts))
        lines += [f"Conflict: {conflict}" for conflict in conflicts[:_MOST_CONFLICTS_SHOWN]]
        if len(conflicts) > _MOST_CONFLICTS_SHOWN:
            lines.append(f"And {counted(len(conflicts) - _MOST_CONFLICTS_SHOWN, 'more conflict')}.")
        return "\n".join(lines)
