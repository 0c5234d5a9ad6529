"""The records that stages exchange and files store. No I/O happens here."""
