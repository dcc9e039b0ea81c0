"""CSV, Excel and XES files as people save them. Nothing here touches a store."""
