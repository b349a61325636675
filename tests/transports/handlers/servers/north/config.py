import os

NAME = "north"
SITE = os.environ.get("HANDLER_SITE")
