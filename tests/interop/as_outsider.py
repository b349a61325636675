"""A Robot variable file that has a proxy take our own client for an outside one, and so judge both sides."""

from RobotMCPLibrary.runtime import own_client


def get_variables():
    own_client.sender_of = lambda *_: own_client.Sender.OUTSIDE
    return {}
