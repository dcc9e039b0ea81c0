"""The Windows back end under Wine, where Qt's own UI Automation provider answers it. `make wine` runs this."""
