import os

import config


def later():
    import lazy

    return f"{lazy.NAME} {os.environ.get('HANDLER_SITE')}"


tools = {"early": lambda: f"{config.NAME} {config.SITE}", "later": later}
