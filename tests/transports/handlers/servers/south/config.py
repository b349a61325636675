import os

NAME = "south"
SITE = os.environ.get("HANDLER_SITE")
