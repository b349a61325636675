"""What a client meets: the transports, the record of its traffic, the judging of it, and faults.

`core.Front` holds the record and the faults, and `backend.Backend` is what may stand behind it. Nothing here knows of
the fake, which is one such backend.
"""
