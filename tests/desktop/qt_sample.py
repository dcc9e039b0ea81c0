"""An ordinary Qt application for capture to observe."""

from PySide6 import QtWidgets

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
form.addRow(rows := QtWidgets.QListWidget(accessibleName="Inbox"))
rows.addItems([f"Invoice {number}" for number in range(1000, 6000)])
form.addRow(QtWidgets.QPushButton("Send"))
form.addRow(group := QtWidgets.QGroupBox("Margins"))
grid = QtWidgets.QGridLayout(group)
for line, side in enumerate(("Top:", "Bottom:")):
    grid.addWidget(QtWidgets.QLabel(side), line, 0)
    grid.addWidget(QtWidgets.QLineEdit(), line, 1)
window.setCentralWidget(form.parentWidget())
window.resize(400, 520)
window.show()
application.exec()
