"""An ordinary Qt application with a toolbar, a menu and a dialog."""

from PySide6 import QtWidgets

application = QtWidgets.QApplication(["orders"])
application.setApplicationName("Orders")
window = QtWidgets.QMainWindow()
dialog = QtWidgets.QDialog(window, windowTitle="Add fruit")
form = QtWidgets.QFormLayout(dialog)
form.addRow("Name", name := QtWidgets.QLineEdit())
form.addRow(QtWidgets.QCheckBox("Gift"))
form.addRow(QtWidgets.QDialogButtonBox(QtWidgets.QDialogButtonBox.StandardButton.Ok, accepted=dialog.accept))
menu = window.menuBar().addMenu("&Order")
menu.addAction("Vegetables")
menu.addAction("Fruit…", dialog.open)
toolbar = window.addToolBar("Basket")
toolbar.addAction("Clear basket", name.clear)
toolbar.addAction("Send order", lambda: print("Ordered", name.text(), flush=True))
window.setCentralWidget(QtWidgets.QTextEdit(accessibleName="Notes"))
window.resize(480, 320)
window.show()
application.exec()
