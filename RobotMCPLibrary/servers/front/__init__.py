"""What a client meets: the transports, the record of its traffic, the judging of it, and faults.

`core.Front` holds the record and the faults, and `backend.py` says what may stand behind it. Nothing here knows of the
fake, which is a `Backend`, or of the proxy, which is a `RawBackend`.
"""
