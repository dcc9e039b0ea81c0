"""An ordinary Qt application for capture to observe."""

from PySide6 import QtWidgets
from PySide6.QtCore import Qt

application = QtWidgets.QApplication(["sample"])
application.setApplicationName("Sample")
window = QtWidgets.QMainWindow()
menu = window.menuBar().addMenu("&Message")
menu.addAction("Attach report")
menu.addMenu("Mark as").addAction("Unread")
form = QtWidgets.QFormLayout(QtWidgets.QWidget(window))
form.addRow("Name", QtWidgets.QLineEdit())
form.addRow("Key", QtWidgets.QLineEdit(echoMode=QtWidgets.QLineEdit.EchoMode.Password))
form.addRow("Size", choice := QtWidgets.QComboBox())
choice.addItems(["Small", "Large"])
form.addRow("Zoom", zoom := QtWidgets.QComboBox(editable=True))
zoom.addItems(["Fit page", "Fit width"])
for label in ("Address:", "Notes:"):
    form.addRow(line := QtWidgets.QHBoxLayout())
    line.addWidget(QtWidgets.QLabel(label))
    line.addWidget(QtWidgets.QPlainTextEdit(maximumHeight=50))
form.addRow(rows := QtWidgets.QListWidget(accessibleName="Inbox"))
rows.addItems([f"Invoice {number}" for number in range(1000, 6000)])
form.addRow(send := QtWidgets.QPushButton("Send", contextMenuPolicy=Qt.ContextMenuPolicy.CustomContextMenu))
context = QtWidgets.QMenu(send)
context.addAction("Send now")
context.addMenu("Send later").addAction("Tomorrow morning", lambda: print("sent tomorrow", flush=True))
send.customContextMenuRequested.connect(lambda point: context.popup(send.mapToGlobal(point)))
form.addRow(group := QtWidgets.QGroupBox("Margins"))
grid = QtWidgets.QGridLayout(group)
for line, side in enumerate(("Top:", "Bottom:")):
    grid.addWidget(QtWidgets.QLabel(side), line, 0)
    grid.addWidget(QtWidgets.QLineEdit(), line, 1)
window.setCentralWidget(form.parentWidget())
window.resize(400, 520)
window.show()
application.exec()
