"""What a study is before anyone takes part: its protocol, allocation, checks and ethics sheet."""
