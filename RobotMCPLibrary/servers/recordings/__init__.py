"""Recordings of the traffic with a real server. docs/recordings.md describes the file.

`recorder.Recorder` writes one, and `reading.read` reads it. Only the recorder needs a front, or loads the SDK.
"""
