"""Tasks as documents for people who do not run Foretask. The PDF needs Qt, so it is written by `ui.documents`."""
