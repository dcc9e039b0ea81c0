"""What a protocol may say. Each key is declared once, here, and a file that does not fit is refused."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from assistant.capture.actions import Action, Role
from assistant.capture.events import Policy
from assistant.capture.naming.applications import everyday_name, is_browser, is_named_by, is_never_recorded
from assistant.capture.observe import privacy
from assistant.engine.demo import PRACTICE_APP
from assistant.errors import UserError
from assistant.settings import HintPolicy, Name
from assistant.study.design.field_plan import FieldPlan
from assistant.study.design.questionnaires import QUESTIONNAIRES, Item
from assistant.study.design.steps import step_key
from assistant.toml_files import Mistake, as_list

FORMAT_VERSION = 2
ONLY_CONDITION = "all"
MATERIALS_FOLDER = "materials"

Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _as_command(value: Any) -> Any:
    if isinstance(value, str) and value != PRACTICE_APP and len(value.split()) > 1:
        raise Mistake('no shell splits this, so list the program and each argument: ["mousepad", "notes.txt"]')
    return as_list(value)


def _is_action(name: str) -> str:
    if Action.parse(step_key(name)) is None:
        roles = ", ".join(role for role in Role if role is not Role.UNKNOWN)
        raise Mistake(f"“{name}” is not an action. Write APPLICATION: KIND NAME, where the kind is one of {roles}")
    return name


def _is_inside_folder(name: str) -> str:
    if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts or not PureWindowsPath(name).parts:
        raise Mistake("put this in the study's folder and name it from there, so that it travels along")
    return name.replace("\\", "/")


def _is_command(command: tuple[str, ...]) -> tuple[str, ...]:
    if command and (not command[0].strip() or any("\0" in part for part in command)):
        raise Mistake("this names no program")
    return command


def _as_texts(value: Any) -> Any:
    return [
        str(each) if type(each) in (int, float) else each
        for each in (value if isinstance(value, list | tuple) else [value])
    ]


Command = Annotated[tuple[str, ...], BeforeValidator(_as_command), AfterValidator(_is_command)]
InFolder = Annotated[Prose, AfterValidator(_is_inside_folder)]
Texts = Annotated[tuple[Prose, ...], BeforeValidator(_as_texts), Field(max_length=200)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list), Field(max_length=200)]
Actions = Annotated[
    tuple[Annotated[Prose, AfterValidator(_is_action)], ...], BeforeValidator(as_list), Field(max_length=200)
]


def check_distinct(names: Sequence[str], *place: str | int) -> None:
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
    pictures: bool = False


class AttributeQuestion(_Section):
    name: Name
    question: Prose | None = None
    values: tuple[Annotated[Name, BeforeValidator(_as_text)], ...] = Field((), max_length=50)
    range: tuple[float, float] | None = None
    """The least and the most that a numeric attribute may be."""

    def checked(self, answer: str) -> str:
        """A number in one spelling, whichever way it was typed."""
        if self.range is None:
            return answer
        with suppress(ValueError):
            if self.range[0] <= (number := float(answer.replace(",", "."))) <= self.range[1]:
                return f"{number:.12g}"
        least, most = self.range
        raise UserError(f"{self.question or self.name}\nGive a number from {least:g} to {most:g}, or leave it empty.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_distinct(self.values, "values")
        if self.range and (self.values or self.range[0] >= self.range[1]):
            raise Mistake("a number has a range from its least to its most, such as [18, 99], and no values", "range")
        if not self.range and len(self.values) < 2:
            raise Mistake("list at least 2 values or, for a number, give its range", "values")
        if self.name.casefold() == "user":
            raise Mistake("“user” names the participant's code in exports; choose another name", "name")
        return self


class FileCheck(_Section):
    """What a file among the trial's materials must be like. With only a `path`, it must exist."""

    path: InFolder
    contains: Texts = ()
    lacks: Texts = ()
    same_as: InFolder | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.path.startswith(f"{MATERIALS_FOLDER}/"):
            raise Mistake(f"only the files in {MATERIALS_FOLDER}/ are fresh for each trial, so name one there", "path")
        return self


class _Procedure(_Section):
    """How a task begins, and how it is done right."""

    start: Command = ()
    success: Actions = ()
    success_page: Texts = ()
    success_file: FileCheck | None = None
    success_answer: Texts = ()
    shortest_path: Actions = ()


class Variant(_Procedure):
    """What differs about a task in one condition."""

    condition: Name
    prompt: Prose | None = None


class Task(_Procedure):
    name: Name
    prompt: Prose
    goal: Name | None = None
    behaviour: Name | None = None
    question: Prose | None = None
    time_limit: float | None = Field(None, gt=0, le=86_400)
    practice: bool = False
    variants: tuple[Variant, ...] = Field((), max_length=20)

    @property
    def label(self) -> str:
        """What the task's episodes are labelled with."""
        return self.behaviour or self.goal or self.name

    @property
    def has_success_rule(self) -> bool:
        return bool(self.success or self.success_page or self.success_file or self.success_answer)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.goal and self.behaviour:
            raise Mistake("a task has a goal or a behaviour, not both", "behaviour")
        if not self.question and (self.success_answer or any(each.success_answer for each in self.variants)):
            raise Mistake("add the question that this answers", "success_answer")
        check_distinct([variant.condition for variant in self.variants], "variants")
        return self


class Condition(_Section):
    name: Name
    group: Name | None = None
    guidance: bool = False
    walkthrough: bool = False
    start: Command = ()
    materials: InFolder | None = None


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
    open: bool = False
    low: Name | None = None
    high: Name | None = None
    points: int = Field(5, ge=2, le=11)
    after_each_task: bool = False
    at_end: bool = False

    @property
    def item(self) -> Item:
        return Item(self.name, self.text, self.low or "", self.high or "", 0 if self.open else self.points)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for end in ("low", "high"):
            if self.open == bool(getattr(self, end)):
                raise Mistake("a rating names its low and high ends; a question with open = true has none", end)
        if self.after_each_task and self.at_end:
            raise Mistake("a question comes after each task or at the end, not both", "at_end")
        return self


def _upper(value: Any) -> Any:
    return "-".join(value.upper().split()) if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower().removesuffix("-subjects") if isinstance(value, str) else value


class Protocol(_Section):
    version: int = Field(1, ge=1)
    name: Name
    seed: int
    participants: int = Field(ge=1, le=100_000)
    applications: Names = Field(min_length=1)
    sites: Names = ()
    read_pages: bool = False
    site_map: Prose | None = None
    design: Annotated[Literal["between", "within", "mixed"], BeforeValidator(_lower)] = "between"
    counterbalance: bool = True
    questionnaires: Annotated[
        tuple[Annotated[Literal["SEQ", "SUS", "NASA-TLX", "UMUX-LITE"], BeforeValidator(_upper)], ...],
        BeforeValidator(as_list),
    ] = ("SEQ", "SUS")
    tlx_after_each_task: bool = False
    note_tags: Names = ("Problem", "Quote", "Help given", "Idea")
    amendments: Annotated[tuple[Prose, ...], BeforeValidator(as_list)] = ()
    consent: ConsentForm
    attributes: tuple[AttributeQuestion, ...] = Field((), max_length=50)
    tasks: tuple[Task, ...] = Field((), max_length=200)
    field: FieldPlan | None = None
    conditions: tuple[Condition, ...] = Field((Condition(name=ONLY_CONDITION),), min_length=1, max_length=20)
    guidance: HintSettings | None = None
    training: Training = Training()
    questions: tuple[Question, ...] = Field((), max_length=100)

    def task(self, name: str, condition: str = "") -> Task:
        """The task as it is in a condition: its variant overrides the condition's start, and that the task's own."""
        task = next(task for task in self.tasks if task.name == name)
        start = self.condition(condition).start if condition else ()
        changes: dict[str, Any] = {"start": start} if start else {}
        for variant in task.variants:
            if variant.condition == condition:
                changes |= {key: getattr(variant, key) for key in variant.model_fields_set - {"condition"}}
        return task.model_copy(update=changes) if changes else task

    def condition(self, name: str) -> Condition:
        return next(each for each in self.conditions if each.name == name)

    def is_guided(self, condition: str) -> bool:
        return any(each.guidance or each.walkthrough for each in self.conditions if each.name == condition)

    @property
    def follows_pages(self) -> bool:
        """Format 1 told participants of no addresses, so it stores them only for a rule that needs them."""
        rules = (each for task in self.tasks for each in (task, *task.variants))
        return bool(self.sites) and (self.version > 1 or any(each.success_page for each in rules))

    @property
    def procedures(self) -> list[tuple[Condition, Task]]:
        """Every task as it is in every condition."""
        return [(each, self.task(task.name, each.name)) for each in self.conditions for task in self.tasks]

    @property
    def groups(self) -> dict[str, list[str]]:
        """The between-subjects groups. Each person is in one, and meets all of its conditions."""
        groups: dict[str, list[str]] = {}
        for each in self.conditions:
            group = each.name if self.design == "between" else each.group or ONLY_CONDITION
            groups.setdefault(group, []).append(each.name)
        return groups

    @property
    def task_items(self) -> tuple[Item, ...]:
        """Asked after each task."""
        own = (question.item for question in self.questions if question.after_each_task)
        return (*self._standard_items(after_each_task=True), *own)

    @property
    def closing_items(self) -> tuple[Item, ...]:
        """Asked after the last task of each condition."""
        own = (question.item for question in self.questions if not (question.after_each_task or question.at_end))
        return (*self._standard_items(after_each_task=False), *own)

    @property
    def final_items(self) -> tuple[Item, ...]:
        """Asked once, at the very end."""
        return tuple(question.item for question in self.questions if question.at_end)

    @property
    def field_closing_items(self) -> tuple[Item, ...]:
        """Asked when a field study is over."""
        return self.closing_items + self.final_items

    def _standard_items(self, after_each_task: bool) -> Iterator[Item]:
        for name, items in QUESTIONNAIRES.items():
            is_per_task = name == "SEQ" or (name == "NASA-TLX" and self.tlx_after_each_task)
            if name in self.questionnaires and is_per_task == after_each_task:
                yield from items

    @model_validator(mode="before")
    @classmethod
    def _check_version(cls, values: Any) -> Any:
        if isinstance(version := values.get("version"), int) and version > FORMAT_VERSION:
            raise Mistake("this protocol is for a newer Foretask. Update Foretask to use it", "version")
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        for section in ("attributes", "tasks", "conditions", "questions"):
            check_distinct([part.name for part in getattr(self, section)], section)
        for mistake in self._mistakes():
            raise mistake
        return self

    def _mistakes(self) -> Iterator[Mistake]:
        if self.field:
            yield from self._field_mistakes(self.field)
        elif not self.tasks:
            yield Mistake("this is required, unless a [field] section makes this a field study", "tasks")
        elif all(task.practice for task in self.tasks):
            yield Mistake("every task is for practice, so nothing would be measured", "tasks", 0, "practice")
        for app in filter(is_never_recorded, self.applications):
            yield Mistake(f"Foretask never records “{app}”", "applications")
        if all(map(is_browser, self.applications)) and not self.sites:
            yield Mistake("a browser's pages are recorded only on the sites listed here", "sites")
        if self.read_pages and not self.sites:
            yield Mistake("pages are read only on the protocol's sites, and it lists none", "read_pages")
        if self.site_map and not self.read_pages:
            yield Mistake("a site map needs read_pages = true", "site_map")
        if self.design != "between" and min(map(len, self.groups.values())) < 2:
            yield Mistake("each person would meet only one condition; that design is “between”", "design")
        for index, condition in enumerate(self.conditions):
            for key in ("guidance", "walkthrough"):
                if getattr(condition, key) and self.guidance is None:
                    yield Mistake("this needs a [guidance] section that names a model", "conditions", index, key)
            if bool(condition.group) != (self.design == "mixed"):
                yield Mistake("conditions have a group if, and only if, the design is “mixed”", "conditions", index)
        asked = {"SEQ", "SUS", *self.questionnaires}
        for index, question in enumerate(self.questions):
            if question.name.lower() in {"sus", *(item.name for name in asked for item in QUESTIONNAIRES[name])}:
                yield Mistake("this name belongs to a standard questionnaire", "questions", index, "name")
        for index, task in enumerate(self.tasks):
            yield from self._procedure_mistakes(task, "tasks", index)
            for number, variant in enumerate(task.variants):
                place = ("tasks", index, "variants", number)
                if variant.condition not in [each.name for each in self.conditions]:
                    yield Mistake(f"there is no condition “{variant.condition}”", *place, "condition")
                yield from self._procedure_mistakes(variant, *place)

    def _field_mistakes(self, plan: FieldPlan) -> Iterator[Mistake]:
        """A field protocol travels to people's own computers, so it may name no program and no file."""
        for key in ("tasks", "guidance", "site_map"):
            if getattr(self, key):
                yield Mistake("a field study cannot have this", key)
        for key in ("readable_content", "pictures"):
            if getattr(self.consent, key):
                yield Mistake("at people's own desks, content is never stored readable or pictured", "consent", key)
        if self.design != "between":
            yield Mistake("in a field study each person is in one condition", "design")
        for index, condition in enumerate(self.conditions):
            if condition.model_dump(exclude_defaults=True).keys() != {"name"}:
                yield Mistake("in a field study a condition has only a name", "conditions", index)
        for index, question in enumerate(self.questions):
            if question.after_each_task:
                yield Mistake("a field study has no tasks; make this one of its prompts", "questions", index)
        check_distinct([prompt.name for prompt in plan.prompts], "field", "prompts")
        for index, prompt in enumerate(plan.prompts):
            place = ("field", "prompts", index)
            if prompt.name in [item.name for item in self.field_closing_items]:
                yield Mistake("a closing question has this name", *place, "name")
            if prompt.kind == "behaviour" and not self.read_pages:
                yield Mistake("a behaviour is learned from pages, so this needs read_pages = true", *place, "kind")
            for name in prompt.after:
                if Action.parse(step_key(name)) is None:
                    yield Mistake(f"“{name}” is not an action. Write APPLICATION: KIND NAME", *place, "after")
                if problem := self._why_never_seen(name.partition(":")[0].strip()):
                    yield Mistake(problem, *place, "after")

    def _procedure_mistakes(self, procedure: _Procedure, *place: str | int) -> Iterator[Mistake]:
        for key in ("success", "shortest_path"):
            for name in getattr(procedure, key):
                if problem := self._why_never_seen(name.partition(":")[0].strip()):
                    yield Mistake(problem, *place, key)
        if procedure.success_page and not self.sites:
            yield Mistake("pages are seen only on the protocol's sites, and it lists none", *place, "success_page")
        for address in procedure.success_page:
            site = privacy.site_of(address)
            if site and not privacy.Consent(Policy(sites=self.sites)).allows_site(site):
                yield Mistake(f"“{site}” is not among the sites", *place, "success_page")

    def _why_never_seen(self, owner: str) -> str:
        """An action that capture can never report would fail every participant."""
        if any(is_named_by(everyday_name(owner), app) for app in self.applications):
            reported = everyday_name(owner)
        elif privacy.Consent(Policy(sites=self.sites)).allows_site(privacy.site_named(owner)):
            reported = privacy.site_named(owner)
        else:
            return f"“{owner}” is not among the applications or sites"
        return "" if reported.casefold() == owner.casefold() else f"capture calls “{owner}” “{reported}”; write that"
