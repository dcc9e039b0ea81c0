"""Each goal's tree, with the people, paths and transition probabilities of the chosen node."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QScrollArea, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.hints.library import Library
from assistant.engine.topics import Topic
from assistant.ui.views.model.tree_drawing import TreeDrawing
from assistant.ui.widgets import STRETCH, Card, add, choice, clear, column, label, row, scrolling
from assistant.ui.widgets.tables import table, table_row
from assistant.ui.widgets.watcher import Watcher
from trainer.runtime.trees.describe import brief_steps, counted, size, tree_summary, who, why_not_split
from trainer.runtime.trees.transitions import transition_table
from trainer.runtime.trees.tree import Node

_MOST_PATHS = 3


class TreeBrowser(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._shown: tuple[Library, object] | None = None
        self._trees: dict[str, Node] = {}
        self._goal = choice("Task", {})
        self._goal.setMinimumWidth(self.fontMetrics().averageCharWidth() * 40)
        self._goal.activated.connect(self._draw)
        self._summary = label(role="muted")
        self._drawing = TreeDrawing()
        self._drawing.chosen_changed.connect(self._describe)
        self._canvas = QScrollArea()
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setWidgetResizable(True)
        self._canvas.setWidget(self._drawing)
        self._drawing.setAutoFillBackground(False)
        self._facts = column(spacing=4)
        facts = scrolling(self._facts)
        facts.setFixedWidth(self.fontMetrics().averageCharWidth() * 42)
        card = Card("", "", row(self._canvas, facts, spacing=16))
        card.body.setContentsMargins(6, 6, 6, 6)
        self._facts.setContentsMargins(0, 12, 10, 12)
        self._matrix = table("Transition probabilities", {"": 32})
        self._matrix.header().setMinimumSectionSize(0)
        layout = column(16, row(self._goal, 4, self._summary, grow=self._summary), card, self._matrix, spacing=10)
        for part in card, self._matrix:
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)
        Watcher(self, assistant, (Topic.LIBRARY, Topic.SETTINGS), self._refresh)

    def _refresh(self) -> None:
        library = self._assistant.library
        if self._shown == (library, self._assistant.profile):
            return
        self._shown = library, self._assistant.profile
        self._trees = {goal: root for model in library.models for goal, root in model.goals.items()}
        richest = max(self._trees, key=lambda goal: len(self._trees[goal].children), default="")
        current = self._goal.currentText() or richest
        self._goal.clear()
        self._goal.addItems(library.goals)
        self._goal.setCurrentText(current)
        self._draw()

    def _draw(self) -> None:
        if root := self._trees.get(self._goal.currentText()):
            self._summary.setText(tree_summary(root))
            self._drawing.show_tree(root, root.leaf(self._assistant.profile))

    def _describe(self) -> None:
        goal, library = self._goal.currentText(), self._assistant.library
        conditions, node = list(self._trees[goal].walk())[self._drawing.chosen]
        why = why_not_split(node) or f"Their steps differ by {node.attribute}."
        clear(self._facts)
        add(self._facts, label(who(conditions), "strong"), label(f"{size(node.people, node.episodes)}. {why}", "muted"))
        for number, path in enumerate(node.paths[:_MOST_PATHS], 1):
            steps = brief_steps([library.step(goal, token).text for token in path.actions])
            add(self._facts, 10, label(f"Path {number}, in {counted(path.episodes, 'episode')}", "caption"))
            add(self._facts, *(label(f"{index}.  {step}") for index, step in enumerate(steps, 1)))
        add(self._facts, STRETCH)
        self._show_transitions(goal, node)
        centre = self._drawing.place(self._drawing.chosen).center().toPoint()
        self._canvas.ensureVisible(centre.x(), centre.y(), 110, 50)

    def _show_transitions(self, goal: str, node: Node) -> None:
        """A row for each step and a column for each next step, with the likeliest in bold."""
        library, matrix = self._assistant.library, self._matrix
        found = transition_table(node, next(own for own in library.models if goal in own.goals).vocabulary)
        matrix.clear()
        matrix.setVisible(found is not None)
        if found is None:
            return
        matrix.setColumnCount(1 + len(found.header))
        matrix.setHeaderLabels(["Probability of the next step, after", *found.header])
        steps = [f"{number}.  {library.step(goal, token).text}" for number, token in enumerate(found.actions, 1)]
        strong = QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)
        for name, cells, values in zip(["The start", *steps], found.cells(), found.probabilities, strict=True):
            line = table_row([name, *cells])
            for place, probability in enumerate(values, 1):
                line.setFont(place, strong if probability == max(values) > 0.005 else self.font())
                line.setTextAlignment(place, Qt.AlignmentFlag.AlignCenter)
            matrix.addTopLevelItem(line)
        for place in range(1, matrix.columnCount()):
            matrix.headerItem().setTextAlignment(place, Qt.AlignmentFlag.AlignCenter)
            matrix.header().setSectionResizeMode(place, QHeaderView.ResizeMode.ResizeToContents)
