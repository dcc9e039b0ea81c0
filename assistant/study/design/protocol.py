"""What a protocol may say. Each key is declared once, here, and a file that does not fit is refused."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from assistant.capture.actions import Action, Role
from assistant.capture.events import Policy
from assistant.capture.naming.applications import everyday_name, is_browser, is_named_by, is_never_recorded
from assistant.capture.observe import privacy
from assistant.engine.demo import PRACTICE_APP
from assistant.settings import HintPolicy, Name
from assistant.study.design.questionnaires import SEQ, SUS, Item
from assistant.study.design.steps import step_key
from assistant.toml_files import Mistake

FORMAT_VERSION = 1
ONLY_CONDITION = "all"

Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _as_command(value: Any) -> Any:
    if isinstance(value, str) and value != PRACTICE_APP and len(value.split()) > 1:
        raise Mistake('no shell splits this, so list the program and each argument: ["mousepad", "notes.txt"]')
    return _as_list(value)


def _is_action(name: str) -> str:
    if Action.parse(step_key(name)) is None:
        roles = ", ".join(role for role in Role if role is not Role.UNKNOWN)
        raise Mistake(f"“{name}” is not an action. Write APPLICATION: KIND NAME, where the kind is one of {roles}")
    return name


Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list), Field(max_length=200)]
Actions = Annotated[
    tuple[Annotated[Prose, AfterValidator(_is_action)], ...], BeforeValidator(_as_list), Field(max_length=200)
]


def _check_distinct(names: Sequence[str], *place: str) -> None:
    folded = [name.casefold() for name in names]
    for index, name in enumerate(folded):
        if name in folded[:index]:
            raise Mistake(f"“{names[index]}” is there twice", *place, index)


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ConsentForm(_Section):
    text: Prose
    contact: Prose
    retention: Prose
    readable_content: bool = False


class AttributeQuestion(_Section):
    name: Name
    question: Prose | None = None
    values: tuple[Annotated[Name, BeforeValidator(_as_text)], ...] = Field(min_length=2, max_length=50)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distinct(self.values, "values")
        if self.name.casefold() == "user":
            raise Mistake("“user” names the participant's code in exports; choose another name", "name")
        return self


class Task(_Section):
    name: Name
    prompt: Prose
    goal: Name | None = None
    behaviour: Name | None = None
    start: Annotated[tuple[str, ...], BeforeValidator(_as_command)] = ()
    success: Actions = ()
    time_limit: float | None = Field(None, gt=0, le=86_400)
    shortest_path: Actions = ()
    practice: bool = False

    @property
    def label(self) -> str:
        """What the task's episodes are labelled with."""
        return self.behaviour or self.goal or self.name

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.goal and self.behaviour:
            raise Mistake("a task has a goal or a behaviour, not both", "behaviour")
        if self.start and (not self.start[0].strip() or any("\0" in part for part in self.start)):
            raise Mistake("this names no program", "start")
        return self


class Condition(_Section):
    name: Name
    guidance: bool = False


class HintSettings(_Section):
    model: Prose
    threshold: float = Field(0.7, ge=0.05, le=0.99)
    manners: HintPolicy = HintPolicy()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.manners.on_demand:
            raise Mistake("participants cannot ask for a task by name, so no hint would come", "manners", "on_demand")
        return self


class Training(_Section):
    """Which episodes, of those who agreed to it, a model may learn from besides plain successes."""

    guided: bool = False
    failed: bool = False


class Question(_Section):
    name: Name
    text: Prose
    low: Name
    high: Name
    points: int = Field(5, ge=2, le=11)
    after_each_task: bool = False

    @property
    def item(self) -> Item:
        return Item(self.name, self.text, self.low, self.high, self.points)


def _upper(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


class Protocol(_Section):
    version: int = Field(FORMAT_VERSION, ge=1)
    name: Name
    seed: int
    participants: int = Field(ge=1, le=100_000)
    applications: Names = Field(min_length=1)
    sites: Names = ()
    read_pages: bool = False
    site_map: Prose | None = None
    counterbalance: bool = True
    questionnaires: Annotated[
        tuple[Annotated[Literal["SEQ", "SUS"], BeforeValidator(_upper)], ...], BeforeValidator(_as_list)
    ] = ("SEQ", "SUS")
    amendments: Annotated[tuple[Prose, ...], BeforeValidator(_as_list)] = ()
    consent: ConsentForm
    attributes: tuple[AttributeQuestion, ...] = Field((), max_length=50)
    tasks: tuple[Task, ...] = Field(min_length=1, max_length=200)
    conditions: tuple[Condition, ...] = Field((Condition(name=ONLY_CONDITION),), min_length=1, max_length=20)
    guidance: HintSettings | None = None
    training: Training = Training()
    questions: tuple[Question, ...] = Field((), max_length=100)

    def task(self, name: str) -> Task:
        return next(task for task in self.tasks if task.name == name)

    def is_guided(self, condition: str) -> bool:
        return any(each.guidance for each in self.conditions if each.name == condition)

    @property
    def task_items(self) -> tuple[Item, ...]:
        own = (question.item for question in self.questions if question.after_each_task)
        return (*([SEQ] if "SEQ" in self.questionnaires else ()), *own)

    @property
    def closing_items(self) -> tuple[Item, ...]:
        own = (question.item for question in self.questions if not question.after_each_task)
        return (*(SUS if "SUS" in self.questionnaires else ()), *own)

    @model_validator(mode="before")
    @classmethod
    def _check_version(cls, values: Any) -> Any:
        if isinstance(version := values.get("version"), int) and version > FORMAT_VERSION:
            raise Mistake("this protocol is for a newer Foretask. Update Foretask to use it", "version")
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        for section in ("attributes", "tasks", "conditions", "questions"):
            _check_distinct([part.name for part in getattr(self, section)], section)
        for mistake in self._mistakes():
            raise mistake
        return self

    def _mistakes(self) -> Iterator[Mistake]:
        if all(task.practice for task in self.tasks):
            yield Mistake("every task is for practice, so nothing would be measured", "tasks", 0, "practice")
        for app in filter(is_never_recorded, self.applications):
            yield Mistake(f"Foretask never records “{app}”", "applications")
        if all(map(is_browser, self.applications)) and not self.sites:
            yield Mistake("a browser's pages are recorded only on the sites listed here", "sites")
        if self.read_pages and not self.sites:
            yield Mistake("pages are read only on the protocol's sites, and it lists none", "read_pages")
        if self.site_map and not self.read_pages:
            yield Mistake("a site map needs read_pages = true", "site_map")
        for index, condition in enumerate(self.conditions):
            if condition.guidance and self.guidance is None:
                yield Mistake("this needs a [guidance] section that names a model", "conditions", index, "guidance")
        for index, question in enumerate(self.questions):
            if question.name.lower() in {"sus", SEQ.name, *(item.name for item in SUS)}:
                yield Mistake("this name belongs to a standard questionnaire", "questions", index, "name")
        for index, task in enumerate(self.tasks):
            for key in ("success", "shortest_path"):
                for name in getattr(task, key):
                    if problem := self._why_never_seen(name.partition(":")[0].strip()):
                        yield Mistake(problem, "tasks", index, key)

    def _why_never_seen(self, owner: str) -> str:
        """An action that capture can never report would fail every participant."""
        if any(is_named_by(everyday_name(owner), app) for app in self.applications):
            reported = everyday_name(owner)
        elif privacy.Consent(Policy(sites=self.sites)).allows_site(privacy.site_named(owner)):
            reported = privacy.site_named(owner)
        else:
            return f"“{owner}” is not among the applications or sites"
        return "" if reported.casefold() == owner.casefold() else f"capture calls “{owner}” “{reported}”; write that"
