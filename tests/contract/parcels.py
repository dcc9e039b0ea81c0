"""A Qt application with the kinds of control that Practice Mail lacks."""

from PySide6 import QtWidgets as Qt

application = Qt.QApplication([])
application.setStyle("Fusion")  # The Windows style makes a hidden window, to which Wine gives the focus.
window = Qt.QMainWindow(windowTitle="Parcels")

dialog = Qt.QDialog(window, windowTitle="Send a parcel")
form, size, send = Qt.QFormLayout(dialog), Qt.QComboBox(), Qt.QPushButton("Send")
size.addItems(["Small", "Large"])
form.addRow("&Town:", Qt.QLineEdit())
form.addRow("&Key:", Qt.QLineEdit(echoMode=Qt.QLineEdit.EchoMode.Password))
form.addRow("&Size:", size)
form.addRow(send)
send.clicked.connect(dialog.accept)
window.menuBar().addMenu("&File").addMenu("New").addAction("Parcel abroad", dialog.open)

table, tabs = Qt.QTableWidget(1, 1, accessibleName="Sent"), Qt.QTabWidget()
table.setHorizontalHeaderLabels(["Client"])
table.setItem(0, 0, Qt.QTableWidgetItem("Ada"))
tabs.addTab(Qt.QLabel("Nothing is waiting."), "Waiting")
tabs.addTab(table, "History")
window.setCentralWidget(tabs)
window.setGeometry(60, 80, 500, 300)
window.show()
application.exec()
